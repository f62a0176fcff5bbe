"""What a visitor does on the page, and what they see.

No action waits for the page to be idle, since a visitor would not: a lost click must fail a test.
"""

import pytest
from playwright.sync_api import expect

from han_viz.render.wording import percent
from han_viz.text.cleaning import clean

_SIGNED_SHADES = """words => words.map(word => word.style.getPropertyValue("--shade")
  * (word.matches(".hv-negative, .hv-against, .hv-second") ? -1 : 1))"""


def text_box(page):
    return page.locator(".editor textarea")


def press(page, name):
    """`page` may be a part of one."""
    page.get_by_role("button", name=name, exact=True).click()


def submit(page, text):
    text_box(page).fill(text)
    page.locator(".editor .explain").click()


def explain(page, text):
    submit(page, text)
    wait_for(page, text)


def wait_for(page, text):
    """Until the last heatmap is of this text, which must fit on one of its pages."""
    rows = page.locator(".hv-rows").last.locator(".hv-text")
    wanted = "".join(clean(text).split())
    for _ in range(1_200):
        if "".join("".join(rows.all_text_contents()).split()) == wanted:
            return
        page.wait_for_timeout(50)
    raise AssertionError(f"The heatmap shows {rows.all_text_contents()}, and not {text!r}")


def settle(page):
    """Only for a test that looks at the whole page, and never before a click."""
    expect(page.locator(".explain[aria-busy=true]:visible")).to_have_count(0)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def go_to(page, title):
    link = page.get_by_role("navigation").get_by_role("link", name=title, exact=True)
    link.click()
    expect(link).to_have_attribute("aria-current", "page")


def pick(page, label, option):
    """From one of Streamlit's lists."""
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def choose_task(page, task):
    page.locator("[popovertarget=models]").click()
    page.get_by_role("radio", name=task).check()
    page.keyboard.press("Escape")


def toggle_models(page, *names):
    page.locator("[popovertarget=models]").click()
    for name in names:
        page.get_by_role("checkbox", name=name, exact=True).click()
    page.keyboard.press("Escape")


def choose_example(page, title, group="In English"):
    page.locator("[popovertarget=examples]").click()
    press(page.get_by_role("group", name=group), title)


def open_drawer(viewer, name):
    opener = viewer.get_by_role("button", name=name, exact=True)
    if opener.get_attribute("aria-expanded") == "false":
        opener.click()


def choose(viewer, setting, option):
    """From a menu under the viewer's More."""
    open_drawer(viewer, "More")
    viewer.get_by_role("combobox", name=setting).select_option(label=option)


def part(page, key):
    return page.locator(f".st-key-{key}")


def panel(page, name):
    """One model's verdict and heatmap."""
    return page.locator(f'.hv-panel[data-model="{name}"]')


def plot(page, key):
    return part(page, key).locator(".js-plotly-plot")


def download(page, label, folder):
    """`page` may be a part of one."""
    with getattr(page, "page", page).expect_download() as started:
        page.get_by_role("button", name=label).first.click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def export(viewer, label, folder):
    open_drawer(viewer, "Export")
    return download(viewer, label, folder)


def shades(heatmap):
    """From -1 to 1, for each word or phrase."""
    return heatmap.locator(".hv-word").evaluate_all(_SIGNED_SHADES)


def assert_shaded(heatmap, seen, values, darkest=None):
    """Each token is drawn, as dark as its value is large."""
    words = [seen.text[token.start : token.end] for token in seen.tokens]
    expect(heatmap.locator(".hv-word")).to_have_text(words)
    darkest = darkest or max(map(abs, values))
    assert shades(heatmap) == pytest.approx([value / darkest for value in values], abs=0.011)


def assert_verdict(card, seen):
    expect(card.locator(".hv-label")).to_have_text(seen.label)
    pairs = [*seen.probabilities.items()]
    shown = sorted(pairs, key=lambda pair: -pair[1])[:3] if len(pairs) > 3 else pairs
    expected = [f"{label}{percent(probability)}" for label, probability in shown]
    expect(card.locator(".hv-heading .hv-probability")).to_have_text(expected)


def drop(page, zone, name, data):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    part(page, f"drop-{zone}").locator("input[type=file]").set_input_files(file)
