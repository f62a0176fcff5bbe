import json
import signal
import sys
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from han_viz.render.wording import percent
from han_viz.results.explanation import shares
from han_viz.text.cleaning import clean
from han_viz.ui.examples import EXAMPLES
from tests.browser.actions import (
    assert_shaded,
    assert_verdict,
    choose,
    choose_example,
    choose_task,
    explain,
    export,
    panel,
    press,
    submit,
    text_box,
    toggle_models,
    wait_for,
)
from tests.browser.server import serving
from tests.samples import AWKWARD, ENGLISH, FROZEN, KOREAN

HAN, SASE = "han-en-everyday", "sase-en-everyday"
CONTROLS = "button, a, input, select, textarea, summary"


def balanced(seen):
    peaks = [
        max(token.attention for token in seen.tokens if token.sentence == index)
        for index in range(len(seen.sentences))
    ]
    return [share / peaks[t.sentence] for share, t in zip(shares(seen), seen.tokens, strict=True)]


@pytest.mark.parametrize(("locale", "example"), [("en-GB", "Delivery"), ("ko-KR", "배달")])
def test_the_first_screen_has_the_text_both_verdicts_and_shaded_words(visit, locale, example):
    page = visit(locale=locale, viewport={"width": 1366, "height": 650})
    expect(text_box(page)).to_have_value(EXAMPLES["Everyday"][example])
    expect(text_box(page)).to_be_in_viewport(ratio=1)
    panels = [panel(page, f"{arch}-{locale[:2]}-everyday") for arch in ("han", "sase")]
    for each in panels:
        expect(each.locator(".hv-label")).to_be_in_viewport(ratio=1)
        expect(each.locator(".hv-row").nth(2)).to_be_in_viewport(ratio=1)
        expect(each.locator('.hv-word[style="--shade:1"]').first).to_be_in_viewport(ratio=1)
    assert panels[0].bounding_box()["y"] == panels[1].bounding_box()["y"]
    controls = page.get_by_role("main").or_(page.get_by_test_id("stMain")).locator(CONTROLS)
    in_view = controls.evaluate_all(
        """all => all.filter(each => each.checkVisibility() && !each.closest("nav")
             && each.getBoundingClientRect().top < innerHeight).map(each => each.outerHTML)"""
    )
    assert 5 < len(in_view) <= 12, in_view


@pytest.mark.parametrize(("language", "text"), [("en", ENGLISH), ("ko", KOREAN)], ids=["en", "ko"])
def test_the_pictures_hold_the_librarys_numbers(visit, bundled, tmp_path, language, text):
    names = [f"{arch}-{language}-everyday" for arch in ("han", "sase")]
    han, sase = (bundled(name).explain(text) for name in names)
    page = visit()
    explain(page, text)
    first, second = (panel(page, name) for name in names)
    assert_verdict(first, han)
    assert_verdict(second, sase)
    assert_shaded(first, han, balanced(han))
    assert_shaded(second, sase, shares(sase))
    expect(first.locator(".hv-bar")).to_have_text([percent(s.attention) for s in han.sentences])
    cells = page.locator("[data-name=matrix] .hv-cell")
    expect(cells).to_have_text([percent(weight) for hop in sase.hops for weight in hop])

    choose(page, "Hop", "3")
    assert_shaded(second, sase, sase.hops[2])
    fields = json.loads(export(page, f"{names[1]}: JSON", tmp_path).read_bytes())
    np.testing.assert_allclose(fields["hops"], sase.hops, atol=1e-4)
    expect(text_box(page)).to_have_value(text)


def test_the_keyboard_reaches_every_control_and_every_words_numbers(visit, bundled):
    text, page = "It’s zxqvly here. A second sentence.", visit()
    page.get_by_role("button", name="한국어").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.insert_text(text)
    page.keyboard.press("Control+Enter")
    wait_for(page, text)
    for name in ("Examples", "Models: Everyday"):
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        page.keyboard.press("Tab")
        expect(page.locator(".menu:popover-open :focus")).to_be_in_viewport(ratio=1)
        page.keyboard.press("Escape")
        expect(page.get_by_role("button", name=name)).to_be_focused()
    walk = "Edit and compare", "Explain", "Attention", "For and against", "More", "Export", HAN
    for name in walk:
        page.keyboard.press("Tab")
        expect(page.get_by_role("button", name=name, exact=True)).to_be_focused()
    for key, shown in [
        ("Tab", f"{percent(bundled(HAN).explain(text).tokens[0].attention)} of its sentence"),
        ("End", "."),
        ("ArrowLeft", "sentence"),
        ("ArrowUp", "It"),
    ]:
        page.keyboard.press(key)
        expect(page.locator(".hv-tip")).to_contain_text(shown)
    expect(panel(page, HAN).locator(".hv-word.hv-unknown")).to_have_text(["zxqvly"])
    page.keyboard.press("Enter")
    expect(panel(page, SASE).locator(".hv-without")).to_contain_text("It")
    page.locator(".hv-term", has_text="hop").first.focus()
    expect(page.locator(".hv-tip")).to_contain_text("A hop is")
    press(page, HAN)
    expect(page.locator(".hv-card")).to_contain_text("guided")


def test_bad_input_is_explained_and_loses_nothing(visit):
    page = visit()
    chooser = page.locator(".editor input[type=file]")
    submit(page, "  ")
    expect(page.get_by_text("Paste a text, drop a file")).to_be_visible()
    submit(page, "word " * 20_001)
    expect(page.get_by_role("alert")).to_contain_text("100,005 characters and the limit is 100,000")
    assert len(text_box(page).input_value()) == 100_005
    submit(page, "Этот фильм очень хороший")
    expect(page.get_by_role("alert")).to_contain_text("neither Korean nor English")

    explain(page, AWKWARD)
    assert page.locator(".hv-rows").first.locator("i, b").count() == 0
    text_box(page).fill("Not sent yet")
    name = "**a** <b>b :smile:.txt"
    chooser.set_input_files({"name": name, "mimeType": "text/plain", "buffer": b"\x89\0\0\1\0"})
    expect(page.get_by_role("alert")).to_contain_text(f"{name} is not a text file")
    chooser.set_input_files({"name": "big.txt", "mimeType": "", "buffer": b"a " * 2_000_000})
    expect(page.get_by_role("alert")).to_contain_text("big.txt is too long")
    expect(text_box(page)).to_have_value("Not sent yet")
    page.locator("[popovertarget=examples]").click()
    page.get_by_role("group", name="Earlier texts").get_by_text("a<b").click()
    wait_for(page, clean(AWKWARD))


def test_a_dropped_file_examples_tasks_and_chosen_models(visit, bundled):
    page = visit()
    dropped = page.evaluate_handle(
        """bytes => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([new Uint8Array(bytes)], "후기.txt"));
          return transfer;
        }""",
        [*KOREAN.encode("cp949")],
    )
    text_box(page).dispatch_event("drop", {"dataTransfer": dropped})
    wait_for(page, KOREAN)
    choose_task(page, "Films")  # a typed text stays
    assert_verdict(panel(page, "han-ko"), bundled("han-ko").explain(KOREAN))
    choose_example(page, "Bad review", "In Korean")
    wait_for(page, EXAMPLES["Films"]["혹평"])
    choose_task(page, "Topic")  # an example gives way to one of the task
    text = EXAMPLES["Topic"]["교통"]
    assert_verdict(panel(page, "sase-ko-topic"), bundled("sase-ko-topic").explain(text))

    toggle_models(page, "sase-ko-topic")
    expect(page.locator(".hv-panel")).to_have_count(1)
    submit(page, ENGLISH)
    expect(page.get_by_role("alert")).to_contain_text("han-ko-topic cannot read this text")
    page.get_by_role("button", name="Use han-en-topic").click()
    wait_for(page, ENGLISH)


def test_a_long_text_keeps_its_page_over_a_reload_and_its_evidence_can_be_stopped(visit):
    text, page = ((ENGLISH + " ") * 1000)[:39_995] + " last", visit()
    submit(page, text)
    turn = page.get_by_role("button", name="Next sentences").first
    while turn.get_attribute("aria-disabled") == "false":
        turn.click()
    expect(panel(page, HAN).locator(".hv-word").last).to_have_text("last")
    page.reload()
    expect(panel(page, SASE).locator(".hv-word").last).to_have_text("last")
    press(page, "For and against")
    expect(page.get_by_role("button", name="Stop")).to_be_in_viewport()
    press(page, "Stop")
    attention = page.get_by_role("button", name="Attention", exact=True)
    expect(attention).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_role("progressbar")).to_have_count(0)


CONTRAST = """word => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  const luminance = colour => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data]
      .map(c => ((c / 255 + .055) / 1.055) ** 2.4);
    return .2126 * r + .7152 * g + .0722 * b + .05;
  };
  const style = getComputedStyle(word);
  return luminance(style.color) / luminance(style.backgroundColor);
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_phone_in_either_theme_is_legible_and_does_not_scroll_sideways(visit, scheme):
    page = visit(color_scheme=scheme, viewport={"width": 375, "height": 800})
    ratio = page.locator('.hv-word[style="--shade:1"]').first.evaluate(CONTRAST)
    assert (ratio if scheme == "dark" else 1 / ratio) >= 4.5
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    expect(panel(page, HAN).locator(".hv-row").first).to_be_in_viewport(ratio=1)
    page.locator("[popovertarget=models]").click()
    expect(page.locator("#models")).to_be_in_viewport(ratio=1)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send SIGINT to one process")
def test_the_command_serves_a_users_model_from_any_folder_and_stops_on_ctrl_c(visit, tmp_path):
    model = tmp_path / "my _own_.safetensors"
    model.write_bytes((FROZEN / "checkpoint-1-han.safetensors").read_bytes())
    command = [str(Path(sys.executable).parent / "han-viz"), "app", "--model", model.name, "--port"]
    with serving(command, tmp_path) as (url, process):
        page = visit(url)
        expect(page.get_by_test_id("stApp")).to_have_css("color", "rgb(29, 35, 48)")  # our theme
        expect(page.locator(".hv-name")).to_have_text(["my _own_", HAN, SASE])
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 0
