"""From a click to painted pictures, beside a click in a one-button app.

Run from the checkout, with nothing else running: .venv/bin/python -m benchmarks.paint
"""

import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from playwright.sync_api import Locator, Page, sync_playwright

from benchmarks.timing import STREAMLIT, Pair, report
from han_viz.text.language import Language, detect_language
from han_viz.ui.examples import EXAMPLES
from tests.browser.chromium import launch
from tests.browser.server import serving

WORDS, WARM_UP, ROUNDS = 300, 3, 11
HERE = Path(__file__).parent

# Timed in the browser: from the click's own time stamp to the end of the first frame in which the
# condition holds.
_STOPWATCH = """(() => { (window.elapsed ??= []).push(new Promise(resolve =>
  addEventListener("click", click => {
    const look = () => requestAnimationFrame(() =>
      (CONDITION) ? setTimeout(() => resolve(performance.now() - click.timeStamp)) : look());
    look();
  }, { once: true, capture: true }))); })()"""

# The verdicts are sent before it, so they are up by then.
_FIRST = """[...document.querySelectorAll(".st-key-heatmap-han *")]
  .some(host => host.shadowRoot?.querySelector(".hv-word")?.textContent === "MARK")"""

# Both heatmaps, the bars and the matrix's image must show the text that starts with MARK.
_PAINTED = """document.querySelector(".st-key-matrix-sase .xtick text")?.textContent === "MARK"
  && document.querySelector(".st-key-matrix-sase .hm image")
  && document.querySelector(".st-key-bars-han .js-plotly-plot")
    ?.data?.[0].hovertext[0].includes("MARK")
  && document.querySelector(".st-key-bars-han .bars .point")
  && ["han", "sase"].every(key => [...document.querySelectorAll(`.st-key-heatmap-${key} *`)]
    .some(host => host.shadowRoot?.querySelector(".hv-word")?.textContent === "MARK"))"""


def texts(language: Language) -> Iterator[tuple[str, str]]:
    """A new text for every click, each starting with a number to know it by."""
    words = " ".join(
        t for t in EXAMPLES["Films"].values() if detect_language(t) == language
    ).split()
    for index in range(WARM_UP + ROUNDS):
        mark = str({"en": 70_000, "ko": 80_000}[language] + index)
        yield mark, " ".join([mark, *islice(cycle(words), index, index + WORDS - 1)])


def timed_click(page: Page, button: Locator, *conditions: str) -> list[float]:
    page.bring_to_front()
    page.wait_for_timeout(700)  # let the last click's work end
    for condition in conditions:
        page.evaluate(_STOPWATCH.replace("CONDITION", condition))
    button.click()
    return [time / 1e3 for time in page.evaluate("Promise.all(window.elapsed.splice(0))")]


def compare(ours: Page, plain: Page, language: Language) -> list[Pair]:
    plain.reload()
    pairs = []
    for count, (mark, text) in enumerate(texts(language), 1):
        counted = f'document.body.textContent.includes("Clicks: {count}.")'
        baseline = timed_click(plain, plain.get_by_role("button", name="Count"), counted)
        ours.get_by_role("textbox", name="Text").fill(text)
        explain = ours.get_by_role("button", name="Explain")
        conditions = (condition.replace("MARK", mark) for condition in (_FIRST, _PAINTED))
        pairs.append([*timed_click(ours, explain, *conditions), *baseline])
    first, whole, button = (median(times) for times in zip(*pairs[WARM_UP:], strict=True))
    return [
        Pair(f"click to the first heatmap, {language}; one button", first, button, most=2),
        Pair(f"click to all pictures, {language}; one button", whole, button, most=3),
    ]


def clicks() -> list[Pair]:
    with (
        tempfile.TemporaryDirectory() as elsewhere,
        serving([*STREAMLIT, "app.py", "--server.port"], HERE.parent) as (our_url, _),
        serving([*STREAMLIT, str(HERE / "one_button.py"), "--server.port"], Path(elsewhere)) as (
            url,
            _,
        ),
        sync_playwright() as playwright,
    ):
        browser = launch(playwright)
        ours, plain = (browser.new_page(viewport={"width": 1280, "height": 900}) for _ in range(2))
        ours.goto(our_url)
        plain.goto(url)
        ours.locator(".hm image").first.wait_for(state="attached")
        ours.wait_for_timeout(15_000)  # the Korean analysers start in the background
        return [*compare(ours, plain, "en"), *compare(ours, plain, "ko")]


if __name__ == "__main__":
    report(clicks())
