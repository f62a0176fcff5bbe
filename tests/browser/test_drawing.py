import pytest
from playwright.sync_api import expect

from tests.browser.actions import assert_shaded, explain, part, plot
from tests.samples import ENGLISH

# With the socket's mouth shut, whatever changes was already in the browser.
UNPLUG = "() => { WebSocket.prototype.send = () => {} }"


def test_a_new_text_is_drawn_over_the_last_and_can_be_signed_without_the_server(visit, bundled):
    text, page = " ".join([ENGLISH] * 6), visit()
    matrix = plot(page, "matrix-sase")
    drawing = matrix.locator(".main-svg").first.element_handle()
    explain(page, text)
    strip = part(page, "matrix-sase").locator(".hv-strip")
    strip.click()
    assert drawing.evaluate("svg => svg.isConnected")
    first, last, columns = matrix.evaluate("p => [...p.layout.xaxis.range, p.data[0].x.length]")
    assert (last - first, (first + last) / 2) == (64, pytest.approx(columns / 2, abs=2))
    whole, in_view = strip.bounding_box(), strip.locator("div").bounding_box()
    assert (in_view["x"] - whole["x"]) / whole["width"] == pytest.approx(first / columns, abs=0.01)

    page.evaluate(UNPLUG)
    part(page, "heatmap-han").get_by_role("button", name="For and against").click()
    for key in ("han", "sase"):
        seen = bundled(f"{key}-en").explain(text, method="contribution")
        expect(part(page, f"heatmap-{key}").locator(".hv-reasons")).to_contain_text(seen.label)
        assert_shaded(part(page, f"heatmap-{key}"), seen, [abs(t.evidence) for t in seen.tokens])
    page.wait_for_function("p => p.data[0].zmin < 0", arg=matrix.element_handle())
