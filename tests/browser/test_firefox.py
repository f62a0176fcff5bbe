import pytest

import han_viz
from han_viz.render.wording import percent
from tests.browser.firefox import PROGRAMS, firefox
from tests.samples import FROZEN, KOREAN

HAN, SASE = "han-en-everyday", "sase-en-everyday"
TEXT, SHORT = "We sat down. This film is not good.", "We sat down. This film is good."
SHADE = "+e.style.getPropertyValue('--shade')"


def explain(tab, text):
    box = tab.element("frame", "textarea")
    box.clear()
    box.send_keys(text)
    tab.click("frame", ".explain")


def shows_verdict(tab, key, seen):
    expected = [f"{label}{percent(p)}" for label, p in seen.probabilities.items()]
    tab.shows(key, f'[data-model="{seen.model.name}"] .hv-probability', expected)


@pytest.mark.skipif(not all(PROGRAMS), reason="Firefox or geckodriver is not on the PATH")
def test_the_main_walk(address, bundled, tmp_path):
    han, sase = (bundled(name).explain(TEXT) for name in (HAN, SASE))
    with firefox(tmp_path) as tab:
        tab.driver.get(address)
        tab.element("inspect", ".hv-cell")
        explain(tab, KOREAN)
        shows_verdict(tab, "inspect", bundled("han-ko-everyday").explain(KOREAN))
        explain(tab, TEXT)
        shows_verdict(tab, "inspect", han)
        shows_verdict(tab, "inspect", sase)
        colours = tab.each("inspect", ".hv-word", "getComputedStyle(e).backgroundColor")
        assert len({*colours}) > 2
        tab.click("inspect", ".hv-choosable th", "Hop 3")
        shades = pytest.approx([weight / max(sase.hops[2]) for weight in sase.hops[2]], abs=0.011)
        tab.shows("inspect", f'[data-model="{SASE}"] .hv-word', shades, SHADE)

        tab.click("inspect", ".hv-word", "not")
        tab.shows("inspect", ".hv-edited textarea", [SHORT], "e.value")
        shows_verdict(tab, "inspect", bundled(HAN).explain(SHORT))
        tab.click("inspect", "button", "Copy this text")
        tab.element("inspect", "button", "Copied")
        tab.click("inspect", "button", "Export")
        link = tab.wait(lambda: tab.each("inspect", ".hv-exports input", "e.value")[0])
        tab.driver.refresh()
        tab.shows("inspect", ".hv-word.hv-unread", ["not"] * 2)
        tab.click("inspect", "button", "Reset")
        shows_verdict(tab, "inspect", han)
        tab.click("inspect", "button", "For and against")
        tab.element("inspect", ".hv-reasons q")
        tab.click("inspect", "button", "Export")
        tab.click("inspect", "button", "HTML")
        saved = tab.downloaded("attention.html")

        tab.click("frame", "a", "Dataset")
        tab.click("", "button", "English example")
        tab.element("subject", "blockquote")
        tab.click("frame", "a", "Your models")
        model = FROZEN / "checkpoint-1-han.safetensors"
        tab.element("drop-checkpoint", "input[type=file]").send_keys(str(model))
        tab.click("upload-0", "button", "Compare")
        shows_verdict(tab, "compare", han_viz.load(model, "cpu").explain(TEXT))
        tab.click("frame", "[popovertarget=models]")
        tab.click("frame", "label", "sase-en-topic")
        tab.element("compare", "[data-name=agreement]")

        tab.driver.switch_to.new_window("tab")
        tab.driver.get(link)
        tab.shows("inspect", ".hv-word.hv-unread", ["not"] * 2)
        tab.driver.get(saved.as_uri())
        tab.click("", ".hv-word", "good")
        tab.element("", ".hv-tip", "good")
        tab.shows("", ".hv-label", [han.label, sase.label])
