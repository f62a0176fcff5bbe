"""What a visitor does on the page, and what they see."""

import pytest
from playwright.sync_api import expect

from han_viz.render.wording import percent


def submit(page, text):
    page.get_by_role("textbox", name="Text").fill(text)
    page.get_by_role("button", name="Explain").click()


def explain(page, text):
    submit(page, text)
    wait_for(page, text)


def wait_for(page, text):
    for key in ("han", "sase"):
        page.wait_for_function(
            """([key, text]) => [...document.querySelectorAll(`.st-key-heatmap-${key} *`)].some(
                 host => host.shadowRoot && [...host.shadowRoot.querySelectorAll(".hv-text")]
                   .map(row => row.textContent).join("") === text)""",
            arg=[key, text],
            timeout=60_000,
        )
    settle(page)


def settle(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def go_to(page, title):
    settle(page)
    page.get_by_role("link", name=title).click()


def pick(page, label, option):
    settle(page)
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def set_option(page, name):
    settle(page)
    page.get_by_role("button", name="Options").click()
    page.get_by_test_id("stPopoverBody").get_by_text(name, exact=True).click()
    page.keyboard.press("Escape")


def switch(page, key, name):
    part(page, f"heatmap-{key}").get_by_role("button", name=name, exact=True).click()


def part(page, key):
    return page.locator(f".st-key-{key}")


def plot(page, key):
    return part(page, key).locator(".js-plotly-plot")


def download(page, label, folder):
    """`page` may be a part of one."""
    with getattr(page, "page", page).expect_download() as started:
        page.get_by_role("button", name=label).click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def assert_shaded(heatmap, seen, values):
    """Each token is drawn, as dark as its value is large."""
    words = heatmap.locator(".hv-word:visible")
    expect(words).to_have_count(len(seen.tokens))
    assert words.all_text_contents() == [seen.text[t.start : t.end] for t in seen.tokens]
    shades = words.evaluate_all("words => words.map(w => +w.style.getPropertyValue('--shade'))")
    assert shades == pytest.approx([value / max(values) for value in values], abs=0.006)


def assert_verdict(card, seen):
    expect(card.locator(".hv-label")).to_have_text(seen.label)
    pairs = [*seen.probabilities.items()]
    ranked = sorted(pairs, key=lambda pair: -pair[1]) if len(pairs) > 3 else pairs
    expected = [f"{label}{percent(p)}" for label, p in ranked]
    expect(card.locator(".hv-probability")).to_have_text(expected)


def drop(page, zone, name, data):
    settle(page)
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    part(page, f"drop-{zone}").locator("input[type=file]").set_input_files(file)
