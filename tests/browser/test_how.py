import re

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from han_viz.i18n import page_language
from han_viz.ui.views.how import lesson
from tests.browser.actions import go_to, press

TEXT = "A dull start. The <b ending & its songs are superb!"
TEMPERATURE, NOTCH = 3, "10"


def numbers(page, selector):
    texts = page.locator(selector).all_text_contents()
    return np.array([float(text.replace("−", "-").strip("%<>")) for text in texts])


def assert_shows(page, steps):
    """The diagram's numbers and the verdict's card, as far as they are rounded."""
    shape = np.atleast_2d(steps["scores"]).T.shape
    for name, factor, rounding in (("scores", 1, 0.51), ("attention", 100, 0.51)):
        shown = numbers(page, f".how-column[data-step={name}] .how-shaded").reshape(shape)
        assert shown == pytest.approx(factor * np.atleast_2d(steps[name]).T, abs=rounding)
    exponentials = np.exp(steps["logits"])
    expected = 100 * exponentials / exponentials.sum()
    assert numbers(page, ".how-probability") == pytest.approx(expected, abs=0.101)
    assert numbers(page, ".how-logit") == pytest.approx(steps["logits"], abs=0.0051)


def open_step(page, name):
    page.locator(f".how-column[data-step={name}] .how-heading").click()


def test_the_page_shows_the_traces_numbers_and_exports_them(visit, bundled, browser, tmp_path):
    page = visit(viewport={"width": 1366, "height": 650})
    go_to(page, "How it works")
    expect(page.locator(".how-word").nth(1)).to_have_text("plot")
    page.locator(".how-form input").fill(TEXT)
    page.keyboard.press("Enter")
    han, sase = bundled("han-en-textbook"), bundled("sase-en-textbook")
    expect(page.locator(".how-word")).to_have_text(han.trace(TEXT).tokens)

    open_step(page, "verdict")
    assert_shows(page, han.trace(TEXT))
    page.locator(".how-temperature input").fill(NOTCH)
    steps = han.trace(TEXT, TEMPERATURE)
    assert_shows(page, steps)
    shown = numbers(page, ".how-column[data-step=sentences] .how-shaded")
    assert shown == pytest.approx(100 * steps["sentence_attention"], abs=0.51)

    press(page, "SASE")
    press(page, "Switch hop 2 on or off")
    steps = sase.trace(TEXT, TEMPERATURE, without_hops=[1])
    assert_shows(page, steps)
    page.locator(".how-column[data-step=scores] [data-word='1'] [data-hop='2']").click()
    for name, expected, rounding in (
        ("scores", steps["scores"][2, 1], 0.0051),
        ("attention", 100 * steps["attention"][2, 1], 0.051),
        ("pooled", steps["pooled"][2, 0], 0.006),
    ):
        open_step(page, name)
        assert numbers(page, ".how-result") == pytest.approx([expected], abs=rounding)
    press(page, "Reset")
    for _ in range(2):
        press(page, "Next")
    penalties = [
        model.trace(TEXT)["penalty"] for model in (sase, bundled(f"{sase.name}-no-penalty"))
    ]
    assert numbers(page, ".how-distance") == pytest.approx(np.array(penalties), abs=0.0051)

    page.locator(".how-models select").select_option("sase-en-everyday")
    expect(page.locator(".how-switches button")).to_have_count(8)
    press(page, "SASE")
    with page.expect_download() as download:
        press(page, "Save as HTML")
    download.value.save_as(tmp_path / "lesson.html")
    with browser.new_context(offline=True) as context:
        file = context.new_page()
        file.goto((tmp_path / "lesson.html").as_uri())
        open_step(file, "verdict")
        press(file, "Switch hop 1 on or off")
        assert_shows(file, sase.trace(TEXT, without_hops=[0]))


@pytest.mark.parametrize(
    ("language", "width", "scheme"), [("en", 1366, "light"), ("ko", 360, "dark")]
)
def test_the_keys_walk_through_every_step_which_fits_and_passes_axe(
    browser, bundled, tmp_path, language, width, scheme
):
    before = page_language.set(language)
    try:
        titles = lesson.textbook_titles(language)
        text = lesson.LessonText(lesson.EXAMPLES[language], "")
        found = lesson.lesson_json({name: bundled(name) for name in titles}, titles, text)
        html = lesson.lesson_page(found, f"han-{language}-textbook")
    finally:
        page_language.reset(before)
    (tmp_path / "lesson.html").write_text(html, "utf-8")
    options = {"color_scheme": scheme, "reduced_motion": "reduce", "bypass_csp": True}  # for axe
    with browser.new_context(viewport={"width": width, "height": 650}, **options) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        for network in ("han", "sase"):
            page.goto((tmp_path / "lesson.html").as_uri())
            press(page, network.upper())
            assert not page.locator(".how").evaluate("e => e.getRootNode().getAnimations().length")
            for step in found["steps"][network]:
                expect(page.locator(".how-card h2")).to_have_text(step["title"])
                expect(page.locator(".how")).not_to_contain_text(re.compile("{|NaN|undefined"))
                assert page.evaluate("document.documentElement.scrollWidth") <= width
                if network == "sase" and step["name"] in ("overview", "verdict", "penalty"):
                    assert Axe().run(page).response["violations"] == []
                page.keyboard.press("ArrowRight")
        assert not faults
