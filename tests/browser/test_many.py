import pytest
from playwright.sync_api import expect

import han_viz
from tests.browser.actions import download, go_to, part, settle, submit

TEXT = "We loved it. The film is not bad, it is good."
NAMES = "han-en", "sase-en"
SHADES = "words => words.map(word => +word.style.getPropertyValue('--shade'))"


def test_the_slider_plays_on_the_page_and_offline(visit, browser, bundled, tmp_path):
    many = han_viz.compare_many([bundled(name).explain(TEXT) for name in NAMES])
    darkest = max(map(max, many.attention.values))

    def assert_at(frame, index):
        expect(frame.locator(".hv-player b")).to_have_text(NAMES[index])
        expected = [value / darkest for value in many.attention.values[index]]
        assert frame.locator(".hv-word").evaluate_all(SHADES) == pytest.approx(expected, abs=0.006)

    page = visit()
    submit(page, TEXT)
    go_to(page, "Many")
    expect(part(page, "many-pictures")).to_contain_text("from uniform attention")
    settle(page)
    part(page, "many-models").get_by_role("button", name="Clear all").click()
    for name in NAMES:
        settle(page)
        part(page, "many-models").get_by_role("combobox").fill(name)
        page.get_by_role("option", name=name, exact=True).click()
    page.keyboard.press("Escape")
    settle(page)
    page.get_by_role("radio", name="In order").click()
    assert_at(page, 1)
    settle(page)
    saved = download(page, "All as HTML", tmp_path)

    with browser.new_context(offline=True) as context:
        export = context.new_page()
        export.goto(saved.as_uri())
        for frame in (page, export):
            frame.get_by_role("slider").press("ArrowLeft")
            assert_at(frame, 0)
            frame.get_by_role("button", name="Play").click()
            assert_at(frame, 1)

    page.set_viewport_size({"width": 390, "height": 600})
    main = page.get_by_test_id("stMain")
    main.evaluate("main => main.scrollTo(0, 600)")
    page.get_by_role("link", name="Compare").dispatch_event("click")
    expect(part(page, "pairs")).to_contain_text("We loved it.")
    assert main.evaluate("main => main.scrollTop") == 0
