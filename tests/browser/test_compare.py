import json

import pytest
from playwright.sync_api import expect

import han_viz
from tests.browser.actions import (
    assert_verdict,
    choose,
    drop,
    export,
    go_to,
    panel,
    part,
    press,
    shades,
    submit,
    text_box,
    toggle_models,
)
from tests.samples import FROZEN

TEXT = "We loved it. The film is not bad, it is good."
HAN, SASE = "han-en-everyday", "sase-en-everyday"
FILE = FROZEN / "checkpoint-1-han.safetensors"


def scaled(values, darkest):
    return pytest.approx([value / darkest for value in values], abs=0.011)


def test_an_upload_is_compared_and_stays_with_its_visitor(visit, browser, bundled, tmp_path):
    page, other = visit(), visit()
    text_box(page).fill(TEXT)  # not sent, and still not to be lost
    go_to(page, "Your models")
    drop(page, "checkpoint", "_mine_.safetensors", FILE.read_bytes())
    press(part(page, "upload-0"), "Compare")
    expected = han_viz.compare(han_viz.load(FILE, "cpu").explain(TEXT), bundled(HAN).explain(TEXT))
    assert_verdict(panel(page, "_mine_"), expected.first)
    assert_verdict(panel(page, HAN), expected.second)
    expect(page.locator(".hv-figures")).to_contain_text(f"{expected.jensen_shannon:.2f}")
    first, second = expected.many.attention.values
    assert shades(page) == scaled(first + second, max(first + second))
    panel(page, "_mine_").locator(".hv-word").nth(1).hover()
    expect(panel(page, HAN).locator(".hv-twin")).to_have_text("loved")
    press(page, "Difference")
    gaps = expected.many.attention.difference
    assert shades(page) == scaled(gaps, max(map(abs, gaps)))

    fields = json.loads(export(page, "as shown: JSON", tmp_path).read_bytes())
    assert fields["rank_correlation"] == pytest.approx(expected.rank_correlation)
    with browser.new_context(offline=True) as context:
        file = context.new_page()
        file.goto(export(page, "HTML", tmp_path).as_uri())
        expect(file.locator(".hv-word")).to_have_count(len(gaps))
        assert shades(file) == shades(page)

    go_to(other, "Compare")
    other.locator("[popovertarget=models]").click()
    expect(other.get_by_role("checkbox", name=HAN)).to_be_checked()
    expect(other.get_by_role("checkbox", name="mine")).to_have_count(0)
    go_to(page, "Inspect")
    expect(page.locator(".hv-name")).to_have_text([HAN, SASE])  # the upload changed nothing here
    expect(text_box(page)).to_have_value(TEXT)


def test_the_old_address_of_many_models_and_their_slider(visit, address, bundled):
    names = HAN, SASE, "han-en"
    many = han_viz.compare_many([bundled(name).explain(TEXT) for name in names])
    darkest = max(map(max, many.attention.values))
    page = visit()
    page.goto(f"{address}/many")
    expect(page).to_have_url(f"{address}/compare")
    submit(page, TEXT)
    toggle_models(page, "han-en")
    expect(page.locator(".hv-figures")).to_contain_text("uniform attention")
    assert shades(page) == scaled(many.attention.mean, darkest)

    def assert_at(index):
        expect(page.locator(".hv-panel")).to_have_attribute("data-model", names[index])
        assert shades(page) == scaled(many.attention.values[index], darkest)

    choose(page, "Order", "In order (epochs)")
    assert_at(2)
    page.get_by_role("slider").press("ArrowLeft")
    assert_at(1)
    press(page, "Play")
    assert_at(2)
