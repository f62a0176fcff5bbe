import json

import pytest
from playwright.sync_api import expect

import han_viz
from han_viz.checkpoints.catalogue import bundled_models
from han_viz.render.wording import percent
from tests.browser.actions import (
    assert_verdict,
    download,
    drop,
    go_to,
    part,
    pick,
    plot,
    settle,
)
from tests.importing import families
from tests.importing.families import state_dict, vocabulary
from tests.importing.saving import saved

TEXT = "We loved it. The film is not bad, it is good."
SHADES = "words => words.map(word => +word.style.getPropertyValue('--shade'))"


def options(page, label):
    page.get_by_role("combobox", name=label).click()
    expect(page.get_by_role("option").first).to_be_visible()
    return page.get_by_role("option").all_text_contents()


def test_an_uploaded_state_dict_is_compared_and_stays_with_its_visitor(
    visit, browser, bundled, tmp_path
):
    page, other = visit(), visit()
    page.get_by_role("textbox", name="Text").fill(TEXT)  # not sent, and still not to be lost
    go_to(page, "Your models")
    drop(page, "checkpoint", "*mine*.pth.tar", saved({"model": state_dict("han")}))
    expect(part(page, "recognised")).to_contain_text("reference HAN")
    drop(page, "vocabulary", "short.txt", b"one\ntwo\n")
    expect(page.get_by_role("alert")).to_contain_text("short.txt has 2 words")
    drop(page, "vocabulary", "words.json", json.dumps(vocabulary("han")).encode())
    page.get_by_role("textbox", name="Labels").fill("negative\n<b>so-so</b>\npositive")
    page.get_by_role("button", name="Add model").click()
    expect(part(page, "upload-0")).to_contain_text("*mine*")
    mine = han_viz.load(download(page, "Converted file", tmp_path), "cpu").explain(TEXT)
    cut = [sentence.split() for sentence in ("we loved it .", "the film is not bad , it is good .")]
    own = families.han(state_dict("han"), cut)[0].softmax(0).tolist()
    assert [*mine.probabilities.values()] == pytest.approx(own, abs=1e-5)

    page.get_by_role("button", name="Compare").click()
    pick(page, "Model B", "han-en")
    expected = han_viz.compare(mine, bundled("han-en").explain(TEXT))
    assert_verdict(part(page, "verdict-A"), expected.first)
    assert_verdict(part(page, "verdict-B"), expected.second)
    expect(part(page, "verdict-A")).to_contain_text("stands in for its own")
    expect(part(page, "agreement")).to_contain_text(f"{expected.jensen_shannon:.2f}")
    darkest = max(max(unit.first, unit.second) for unit in expected.units)
    left, right = (part(page, "pairs").locator(f".hv-text:nth-child({n}) .hv-word") for n in (3, 4))
    for words, side in ((left, "first"), (right, "second")):
        shades = [getattr(unit, side) / darkest for unit in expected.units]
        expect(words).to_have_count(len(shades))
        assert words.evaluate_all(SHADES) == pytest.approx(shades, abs=0.006)
    left.nth(6).hover()
    expect(right.nth(6)).to_contain_class("hv-twin")
    expect(part(page, "pairs").locator(".hv-tip")).to_contain_text(
        f"B: {percent(expected.units[6].second)}"
    )
    expect(part(page, "paired-bars").locator(".bars .point")).to_have_count(4)
    bars = plot(page, "paired-bars").evaluate("p => p.data[1].y")
    assert bars == pytest.approx([row.second for row in expected.sentences], abs=1e-4)
    page.get_by_role("radio", name="Difference").click()
    fewer = sum(unit.first < unit.second for unit in expected.units)
    expect(part(page, "pairs").locator(".hv-minus")).to_have_count(fewer)

    settle(page)
    fields = json.loads(download(page, "Comparison as JSON", tmp_path).read_bytes())
    assert fields["rank_correlation"] == pytest.approx(expected.rank_correlation)
    with browser.new_context(offline=True) as context:
        export = context.new_page()
        export.goto(download(page, "Comparison as HTML", tmp_path).as_uri())
        assert_verdict(export.locator(".hv-verdict").first, expected.first)
        export.locator(".hv-word").nth(1).hover()
        expect(export.locator(".hv-twin")).to_have_text("loved")

    go_to(other, "Compare")
    assert {"han-en"} <= {*options(other, "Model A")} <= {*bundled_models()}
    go_to(page, "Inspect")
    expect(page.locator(".hv-model b").first).to_have_text("*mine*")
    go_to(page, "Your models")
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_role("heading", name="Yours: 0")).to_be_visible()
    go_to(page, "Compare")
    expect(part(page, "verdict-A").locator(".hv-model b")).to_contain_text("-en")
    expect(page.get_by_role("textbox", name="Text")).to_have_value(TEXT)
