"""From a click to painted pictures, beside a click in a one-button app; and what a click sends.

Run from the checkout, with nothing else running: .venv/bin/python -m benchmarks.paint
"""

import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from playwright.sync_api import Locator, Page, WebSocket, sync_playwright

from benchmarks.timing import STREAMLIT, Pair, report
from han_viz.text.language import Language, detect_language
from han_viz.ui.examples import EXAMPLES
from tests.browser.actions import choose, explain, press, text_box
from tests.browser.chromium import launch
from tests.browser.server import serving

WORDS, WARM_UP, ROUNDS = 300, 2, 7
MOST_BYTES = 150_000
HERE = Path(__file__).parent

# Timed in the browser: from the click's own time stamp to the end of the first frame in which the
# condition holds.
_STOPWATCH = """(() => { (window.elapsed ??= []).push(new Promise(resolve =>
  addEventListener("click", click => {
    const look = () => requestAnimationFrame(() =>
      (CONDITION) ? setTimeout(() => resolve(performance.now() - click.timeStamp)) : look());
    look();
  }, { once: true, capture: true }))); })()"""

_VIEWER = (
    """[...document.querySelectorAll(".st-key-inspect *")].find(e => e.shadowRoot).shadowRoot"""
)
_FIRST = f"""{_VIEWER}.querySelector(".hv-word").textContent === "MARK\""""

# Both heatmaps show the text that starts with MARK, with their bars, and the matrix is there.
_PAINTED = f"""(root => root.querySelector("[data-name=matrix] .hv-cell")
  && [...root.querySelectorAll(".hv-rows")].filter(rows => rows.querySelector(".hv-bar")
    && rows.querySelector(".hv-word").textContent === "MARK").length === 2)({_VIEWER})"""

# The phrases have come too, so For and against needs no server.
_DONE = f"""{_PAINTED} && document.querySelector("[data-test-script-state=notRunning]")"""


class Traffic:
    """The messages between a page and its server, before the connection compresses them."""

    def __init__(self, page: Page) -> None:
        self.received: list[int] = []  # the size of each
        self.sent: list[int] = []
        page.on("websocket", self._listen)

    def _listen(self, socket: WebSocket) -> None:
        socket.on("framereceived", lambda payload: self.received.append(len(payload)))
        socket.on("framesent", lambda payload: self.sent.append(len(payload)))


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
    page.wait_for_timeout(400)  # let the last click's work end
    for condition in conditions:
        page.evaluate(_STOPWATCH.replace("CONDITION", condition))
    button.click()
    return [time / 1e3 for time in page.evaluate("Promise.all(window.elapsed.splice(0))")]


def compare(ours: Page, traffic: Traffic, plain: Page, language: Language) -> list[Pair]:
    plain.reload()
    times, sizes = [], []
    for count, (mark, text) in enumerate(texts(language), 1):
        counted = f'document.body.textContent.includes("Clicks: {count}.")'
        baseline = timed_click(plain, plain.get_by_role("button", name="Count"), counted)
        text_box(ours).fill(text)
        traffic.received.clear()
        conditions = (each.replace("MARK", mark) for each in (_FIRST, _PAINTED, _DONE))
        times.append([*timed_click(ours, ours.locator(".explain"), *conditions), *baseline])
        sizes.append(sum(traffic.received))
    first, whole, done, button = (median(each) for each in zip(*times[WARM_UP:], strict=True))
    asked = messages_of_switches(ours, traffic)
    print(
        f"{language}: a click is sent at most {max(sizes) / 1e3:.0f} KB, and has its phrases after "
        f"{done:.2f} s. Switching the side, hop and scale sends {asked} messages."
    )
    assert max(sizes) <= MOST_BYTES
    assert asked == 0
    return [
        Pair(f"click to the first heatmap, {language}; one button", first, button),
        Pair(f"click to all pictures, {language}; one button", whole, button),
    ]


def messages_of_switches(page: Page, traffic: Traffic) -> int:
    """The server runs its script only when it gets a message."""
    traffic.sent.clear()
    press(page, "For and against")
    for setting, option in [
        ("Hop", "2"),
        ("Scale", "Share of text"),
        ("Hop", "Mean of the hops"),
        ("Scale", "Balanced"),
    ]:
        choose(page, setting, option)
    press(page, "More")
    page.wait_for_timeout(400)
    return len(traffic.sent)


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
        traffic = Traffic(ours)
        ours.goto(our_url)
        plain.goto(url)
        ours.locator(".hv-word").first.wait_for(timeout=120_000)
        explain(ours, EXAMPLES["Everyday"]["배달"])  # so that the Korean analysers have started
        return [*compare(ours, traffic, plain, "en"), *compare(ours, traffic, plain, "ko")]


if __name__ == "__main__":
    report(clicks())
