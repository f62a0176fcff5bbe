import pytest

import han_viz
from han_viz.render.shading import shade
from han_viz.render.wording import percent
from han_viz.ui.old_place import Place, packed
from tests.browser.firefox import firefox
from tests.samples import FROZEN, KOREAN

TEXT, SHORT = "We sat down. This film is not good.", "We sat down. This film is good."
SHADE = "e.style.getPropertyValue('--shade') * (e.matches('.hv-minus') ? -1 : 1)"


def shades(values):
    return pytest.approx([value / max(map(abs, values)) for value in values], abs=0.006)


def explain(tab, text):
    box = tab.element("text", "textarea")
    box.send_keys("\ue009a")  # Ctrl+A
    box.send_keys(text)
    tab.click("explain", "button")
    tab.wait(lambda: "".join(tab.each("heatmap-sase", ".hv-text")), text)


def shows_verdict(tab, key, seen):
    expected = [f"{label}{percent(p)}" for label, p in seen.probabilities.items()]
    tab.shows(key, ".hv-probability", expected)


@pytest.mark.slow
def test_the_main_walk(address, bundled, tmp_path):
    han, sase = (bundled(f"{k}-en").explain(TEXT, method="contribution") for k in ("han", "sase"))
    with firefox(tmp_path) as tab:
        tab.driver.get(f"{address}?at={packed(Place(task='Films'))}")
        tab.element("matrix-sase", ".hm image")
        explain(tab, KOREAN)
        shows_verdict(tab, "verdict-han", bundled("han-ko").explain(KOREAN))
        explain(tab, TEXT)
        shows_verdict(tab, "verdict-han", han)
        shows_verdict(tab, "verdict-sase", sase)
        tab.shows("heatmap-han", ".hv-word", shades(shade(han, "balanced").values), SHADE)
        colours = tab.each("heatmap-han", ".hv-word", "getComputedStyle(e).backgroundColor")
        assert len({*colours}) > 2
        tab.shows("matrix-sase", ".xtick text", [TEXT[t.start : t.end] for t in sase.tokens])
        tab.click("heatmap-sase", "[data-shading]", "3")
        tab.shows("heatmap-sase", ".hv-word", shades(sase.hops[2]), SHADE)
        tab.click("heatmap-han", "button", "For and against")
        tab.shows("heatmap-han", ".hv-word", shades([t.evidence for t in han.tokens]), SHADE)

        tab.click("heatmap-han", ".hv-word", "not")
        tab.shows("heatmap-han", ".hv-shortened textarea", [SHORT], "e.value")
        now = percent(bundled("han-en").explain(SHORT).probabilities["positive"])
        tab.element("verdict-han", ".hv-probability:last-child", f"→ {now}")
        tab.click("heatmap-han", "button", "Copy this text")
        tab.element("heatmap-han", "button", "Copied")
        tab.click("link", "button")
        link = tab.element("link-address", "textarea, input").get_property("value")
        tab.driver.refresh()
        tab.shows("heatmap-han", ".hv-word.hv-unread", ["not"])
        tab.click("heatmap-han", "button", "Reset")
        shows_verdict(tab, "verdict-han", han)
        saved = tab.download("html", "attention.html")

        tab.click("links", "a", "Dataset")
        tab.click("", "button", "English example")
        tab.click("confusion", "[title*='negative, predicted positive']")
        tab.element("row-title", "h2", "labelled negative")
        tab.shows("row-verdict-0", ".hv-label", ["positive"])
        tab.click("links", "a", "Your models")
        model = FROZEN / "checkpoint-1-han.safetensors"
        tab.element("drop-checkpoint", "input[type=file]").send_keys(str(model))
        tab.click("upload-0", "button", "Compare")
        shows_verdict(tab, "verdict-A", han_viz.load(model, "cpu").explain(TEXT))
        tab.click("model-B-en-Films", "input")
        tab.click("", "[role=option]", "sase-en-topic")
        tab.element("verdict-B", ".hv-model", "sase-en-topic")
        tab.element("paired-bars", ".bars .point")
        tab.click("links", "a", "Many")
        tab.element("many-pictures", ".hv-grid")

        tab.driver.switch_to.new_window("tab")
        tab.driver.get(link)
        tab.shows("heatmap-han", ".hv-word.hv-unread", ["not"])
        tab.driver.get(saved.as_uri())
        tab.click("", ".hv-word", "good")
        tab.element("", ".hv-tip", "good")
        tab.shows("", ".hv-label", [han.label, sase.label])
