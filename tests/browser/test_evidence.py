import pytest
from playwright.sync_api import expect

from han_viz.model import explainer_of
from han_viz.render.wording import percent
from han_viz.ui.examples import EXAMPLES
from tests.browser.actions import download, explain, go_to, part, pick, plot, settle, switch
from tests.samples import ENGLISH

TEXT = "This film is not good."
SIGNED = """words => words.map(
  word => word.style.getPropertyValue('--shade') * (word.matches('.hv-minus') ? -1 : 1))"""
LEGEND_FITS = """p => {
  const frame = p.parentElement.getBoundingClientRect();
  const names = [...p.querySelectorAll(".legendtext")].map(name => name.getBoundingClientRect());
  return p.layout.width === p.parentElement.clientWidth && names.length === 3 && names.every(
    (name, i) => name.top >= (names[i - 1]?.bottom ?? frame.top) - 1 && name.right <= frame.right);
}"""


def scaled(*explanations):
    values = [token.evidence for seen in explanations for token in seen.tokens]
    return pytest.approx([value / max(map(abs, values)) for value in values], abs=0.006)


def test_striking_out_moves_the_probability_to_the_librarys_value(visit, bundled):
    page = visit()
    explain(page, TEXT)
    heatmap, line = part(page, "heatmap-han"), part(page, "heatmap-han").locator(".hv-what-if")

    def shows(text, before=TEXT):
        for key in ("han", "sase"):
            then, now = (p["positive"] for p in bundled(f"{key}-en").predict([before, text]))
            figures = percent(now) if text == before else f"{percent(then)} → {percent(now)}"
            row = part(page, f"verdict-{key}").locator(".hv-probability").last
            expect(row).to_have_text(f"positive{figures}")
        settle(page)

    heatmap.locator(".hv-word", has_text="not").click()
    shows("This film is good.")
    expect(heatmap.locator(".hv-word.hv-unread")).to_have_text(["not"])
    expect(line).to_contain_text("The verdict flips to positive")
    expect(line.get_by_role("textbox")).to_have_value("This film is good.")
    page.keyboard.press("ArrowLeft")  # the focus is still on "not"
    page.keyboard.press("Enter")
    shows("This film good.")
    line.get_by_role("button", name="Undo").click()
    shows("This film is good.")
    line.get_by_role("button", name="Reset").click()
    shows(TEXT)
    heatmap.locator(".hv-number").click()
    expect(line).to_contain_text("needs at least one word")
    settle(page)
    line.get_by_role("button", name="Flip the verdict").click()
    shows("This film is good.")
    switch(page, "han", "For and against")  # for the new verdict, as the trust panel is
    expect(heatmap.locator(".hv-legend")).to_contain_text("Evidence for positive")
    settle(page)
    trust = page.get_by_text("Can I trust this picture?").first
    trust.click()
    expect(part(page, "curve-han").locator(".ytitle")).to_have_text("Probability of positive")
    page.set_viewport_size({"width": 820, "height": 900})
    page.wait_for_function(LEGEND_FITS, arg=plot(page, "curve-han").element_handle())
    trust.click()
    settle(page)

    explain(page, "Superb! Wonderful brilliant excellent perfect")
    line.get_by_role("button", name="Flip the verdict").click()
    expect(line).to_contain_text("found no set")
    settle(page)
    heatmap.locator(".hv-number").first.click()
    shows(
        "Wonderful brilliant excellent perfect",
        before="Superb! Wonderful brilliant excellent perfect",
    )


def test_evidence_and_the_trust_check_hold_the_librarys_numbers(visit, browser, bundled, tmp_path):
    page, text = (
        visit(),
        " ".join([ENGLISH] * 8),
    )  # long enough for SASE's evidence to wait its turn
    explain(page, text)
    page.get_by_role("radio", name="Occlusion").click()
    pick(page, "Evidence for", "for negative")
    both = [
        bundled(f"{key}-en").explain(text, method="occlusion", target="negative")
        for key in ("han", "sase")
    ]
    for key, seen in zip(("han", "sase"), both, strict=True):
        expect(part(page, f"heatmap-{key}")).to_contain_text(
            "Evidence for negative, in log-odds, by occlusion"
        )
        expect(part(page, f"heatmap-{key}")).to_contain_text("with the rest cut as before")
        assert part(page, f"heatmap-{key}").locator(".hv-word").evaluate_all(SIGNED) == scaled(seen)

    settle(page)
    page.get_by_text("Can I trust this picture?").first.click()
    expect(part(page, "curve-han").locator(".scatterlayer .trace")).to_have_count(3)
    model = bundled("han-en")
    trust = explainer_of(model, text).curves("occlusion")
    curves = plot(page, "curve-han").evaluate("p => p.data.flatMap(line => [...line.y])")
    assert curves == pytest.approx([*trust.attention, *trust.evidence, *trust.random], abs=1e-3)
    expect(part(page, "findings-han")).to_contain_text("Kendall's τ")

    settle(page)
    with browser.new_context(offline=True) as context:
        export = context.new_page()
        export.goto(download(page, "Highlighted HTML", tmp_path).as_uri())
        section = export.locator(".hv-section").first
        assert section.locator(".hv-word:visible").evaluate_all(SIGNED) == scaled(both[0])
        section.get_by_label("Attention", exact=True).check()
        expect(section.locator(".hv-legend:visible")).to_contain_text("Word attention")

    go_to(page, "Compare")
    expect(part(page, "pairs")).to_contain_text("Occlusion, for negative")
    left, right = (part(page, "pairs").locator(f".hv-text:nth-child({n}) .hv-word") for n in (3, 4))
    expect(right).to_have_count(len(both[1].tokens))
    assert left.evaluate_all(SIGNED) + right.evaluate_all(SIGNED) == scaled(*both)


def test_the_switches_need_no_server_and_quick_clicks_all_count(visit, bundled):
    page = visit()
    explain(page, ENGLISH)
    han, sase = (
        bundled(f"{k}-en").explain(ENGLISH, method="contribution") for k in ("han", "sase")
    )
    page.evaluate(
        "() => { window.send = WebSocket.prototype.send; WebSocket.prototype.send = () => {} }"
    )
    switch(page, "han", "For and against")
    for key, seen in (("han", han), ("sase", sase)):
        assert part(page, f"heatmap-{key}").locator(".hv-word").evaluate_all(SIGNED) == scaled(seen)
        expect(part(page, f"side-{key}").locator(".hv-step")).to_have_count(5)
    expect(part(page, "heatmap-han").locator(".hv-reasons")).to_contain_text(
        "Mostly positive because"
    )
    page.wait_for_function(
        "p => p.data[0].zmin < 0", arg=plot(page, "matrix-sase").element_handle()
    )
    bars = plot(page, "bars-han").evaluate("p => p.data[0].y")
    assert bars == pytest.approx([sentence.evidence for sentence in han.sentences], abs=1e-3)
    switch(page, "sase", "Attention")
    switch(page, "sase", "2")
    expect(part(page, "heatmap-sase").locator(".hv-legend")).to_contain_text("Hop 2")
    page.evaluate("() => { WebSocket.prototype.send = window.send }")

    words = part(page, "heatmap-han").locator(".hv-word")
    for index, pause in zip((1, 3, 5, 8, 10, 13), (0, 200, 250, 300, 400, 0), strict=True):
        words.nth(index).click()
        page.wait_for_timeout(pause)
    expect(words.and_(page.locator(".hv-unread"))).to_have_count(6)


def test_the_page_opens_on_an_everyday_example_with_three_labels(visit, bundled):
    page = visit(task=None)
    text = EXAMPLES["Everyday"]["Delivery"]
    expect(page.get_by_role("textbox", name="Text")).to_have_value(text)
    for key in ("han", "sase"):
        found = bundled(f"{key}-en-everyday").explain(text)
        rows = part(page, f"verdict-{key}").locator(".hv-probability")
        expect(rows).to_have_text([f"{k}{percent(p)}" for k, p in found.probabilities.items()])
    cards = page.locator(".hv-verdict").all()
    assert cards[0].bounding_box()["height"] == cards[1].bounding_box()["height"]
