import pytest
from playwright.sync_api import expect

from han_viz.model import explainer_of
from han_viz.render.wording import percent
from tests.browser.actions import (
    assert_shaded,
    assert_verdict,
    choose,
    download,
    explain,
    go_to,
    open_drawer,
    panel,
    part,
    plot,
    press,
    settle,
    shades,
    submit,
)
from tests.samples import ENGLISH

HAN, SASE = NAMES = "han-en-everyday", "sase-en-everyday"
TEXT = "The food was not good."
MIXED = "The soup was delicious. The waiter was very rude."


def test_striking_out_moves_the_verdict_to_the_librarys(visit, bundled):
    page = visit()
    explain(page, TEXT)
    heatmap, copy = panel(page, HAN), page.get_by_role("textbox", name="What the model read")

    def shows(text):
        for name in NAMES:
            assert_verdict(panel(page, name), bundled(name).explain(text))

    heatmap.locator(".hv-word", has_text="not").click()
    shows("The food was good.")
    expect(heatmap.locator(".hv-word.hv-unread")).to_have_text(["not"])
    before = bundled(HAN).explain(TEXT)
    expect(heatmap.locator(".hv-shift")).to_contain_text(
        f"{before.label} {percent(before.probabilities[before.label])} →"
    )
    expect(copy).to_have_value("The food was good.")
    page.keyboard.press("ArrowLeft")  # the focus is still on "not"
    page.keyboard.press("Enter")
    shows("The food good.")
    press(page, "Undo")
    shows("The food was good.")
    press(page, "Reset")
    shows(TEXT)

    open_drawer(page, "More")
    press(page, f"Flip the verdict: {HAN}")
    expect(page.locator(".hv-edited")).to_contain_text("greedy search")
    assert bundled(HAN).explain(copy.input_value()).label != before.label
    shows(copy.input_value())
    explain(page, "Superb")
    heatmap.locator(".hv-word").click()
    expect(page.locator(".hv-edited")).to_contain_text("needs at least one word")
    expect(heatmap.locator(".hv-word.hv-unread")).to_have_count(0)


def test_for_and_against_shows_phrases_and_a_click_strikes_one_out(visit, bundled):
    page = visit()
    press(page, "For and against")
    submit(page, MIXED)
    seen = bundled(HAN).explain(MIXED, method="phrases")
    for phrase, side in (
        (max(seen.phrases, key=lambda each: each.evidence), "positive"),
        (min(seen.phrases, key=lambda each: each.evidence), "negative"),
    ):
        drawn = panel(page, HAN).locator(f'.hv-word[data-at="{phrase.start} {phrase.end}"]')
        expect(drawn).to_have_text(MIXED[phrase.start : phrase.end])
        expect(drawn).to_contain_class(f"hv-{side}")
    expect(panel(page, HAN).locator(".hv-reasons")).to_contain_text("because of")
    drawn.click()
    copy = page.get_by_role("textbox", name="What the model read")
    assert "".join(copy.input_value().split()) == "".join(
        (MIXED[: phrase.start] + MIXED[phrase.end :]).split()
    )


def test_another_method_and_the_trust_check_hold_the_librarys_numbers(visit, bundled, tmp_path):
    page, text = visit(), " ".join([ENGLISH] * 2)
    explain(page, text)
    choose(page, "For and against by", "Occlusion")
    page.get_by_text("Can I trust this picture?").click()  # while the page is at work
    choose(page, "Evidence for", "negative")
    expect(page.get_by_role("combobox", name="Weigh it against")).to_be_visible()
    both = [bundled(name).explain(text, method="occlusion", target="negative") for name in NAMES]
    # Red counts as below zero, and here it is the target's colour.
    values = [[-token.evidence for token in seen.tokens] for seen in both]
    expect(part(page, "curve-1").locator(".scatterlayer .trace")).to_have_count(3)
    settle(page)
    for name, seen, own in zip(NAMES, both, values, strict=True):
        assert_shaded(panel(page, name), seen, own)

    trust = explainer_of(bundled(HAN), text).curves("occlusion")
    curves = plot(page, "curve-0").evaluate("p => p.data.flatMap(line => [...line.y])")
    assert curves == pytest.approx([*trust.attention, *trust.evidence, *trust.random], abs=1e-3)
    expect(part(page, "findings-0")).to_contain_text("τ")
    for form, start in (("SVG", b"<svg"), ("PNG", b"\x89PNG"), ("PDF", b"%PDF")):
        assert download(part(page, "curve-0"), form, tmp_path).read_bytes().startswith(start)

    go_to(page, "Compare")
    expect(part(page, "compare")).to_contain_text("Jensen-Shannon")
    press(page, "For and against")
    expect(part(page, "compare").locator(".hv-measure").first).to_contain_text("occlusion")
    joined = values[0] + values[1]
    darkest = max(map(abs, joined))
    assert shades(page) == pytest.approx([value / darkest for value in joined], abs=0.011)


def test_the_switches_need_no_server_and_quick_clicks_all_count(visit):
    page = visit()
    explain(page, ENGLISH)
    settle(page)
    page.evaluate(
        """() => {
          const send = WebSocket.prototype.send;
          window.sent = 0;
          WebSocket.prototype.send = function (data) { window.sent++; send.call(this, data); };
        }"""
    )
    press(page, "For and against")
    expect(panel(page, SASE).locator(".hv-reasons")).not_to_contain_class("hv-working")
    choose(page, "Hop", "2")
    choose(page, "Scale", "Share of text")
    expect(panel(page, SASE).locator(".hv-legend")).to_contain_text("Hop 2")
    assert page.evaluate("window.sent") == 0

    words = panel(page, HAN).locator(".hv-word")
    for index, pause in zip((1, 3, 5, 8, 10, 13), (0, 100, 200, 300, 400, 0), strict=True):
        words.nth(index).dispatch_event("click")
        page.wait_for_timeout(pause)
    expect(panel(page, SASE).locator(".hv-word.hv-unread")).to_have_count(6)
    assert page.evaluate("window.sent") >= 6
