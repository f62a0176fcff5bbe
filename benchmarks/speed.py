"""Timings, each beside its yardstick: python -m benchmarks.speed IMDB_FILE

Run it from the checkout, with nothing else running. IMDB_FILE is IMDb's test split.
"""

import gc
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import cast

from playwright.sync_api import Browser, sync_playwright

import han_viz
from benchmarks import paint
from benchmarks.networks import networks, shuffled_texts
from benchmarks.timing import COMMAND, STREAMLIT, Pair, medians, report
from han_viz.model import load_checkpoint
from han_viz.models.batches import Network, batch_logits
from tests.browser.chromium import launch
from tests.browser.server import serving

_run = partial(subprocess.run, check=True, capture_output=True)


def first_paint(browser: Browser, command: Sequence[str], painted: str) -> float:
    page = browser.new_page()
    with tempfile.TemporaryDirectory() as elsewhere:
        start = time.perf_counter()
        with serving(command, Path(elsewhere)) as (url, _):
            page.goto(url)
            page.locator(painted).first.wait_for(state="attached")
            elapsed = time.perf_counter() - start
    page.close()
    return elapsed


def start_up() -> Pair:
    plain = [*STREAMLIT, str(Path(__file__).with_name("only_torch.py")), "--server.port"]
    apps = ([COMMAND, "app", "--port"], ".hv-cell"), (plain, "text=Started with torch")
    with sync_playwright() as playwright:
        browser = launch(playwright)
        rounds = [[first_paint(browser, *app) for app in apps] for _ in range(3)]
    ours, beside = map(median, zip(*rounds, strict=True))
    return Pair("start to the painted example; an app that imports torch", ours, beside)


def pairs(path: str) -> Iterator[Pair]:
    texts, encoded = shuffled_texts(path)
    yield from networks(encoded)
    model = load_checkpoint("han-en", "cpu")
    whole = partial(_run, [COMMAND, "evaluate", path, "--model", "han-en", "--device=cpu"])
    times = medians(whole, partial(batch_logits, cast(Network, model.network), encoded), rounds=3)
    yield Pair("`evaluate` on IMDb; its network alone", *times)

    yield from paint.clicks()
    yield start_up()
    commands = [COMMAND, "--help"], [sys.executable, "-c", "import torch"]
    times = medians(partial(_run, commands[0]), partial(_run, commands[1]), rounds=3)
    yield Pair("`--help`; `import torch`", *times)

    prose = "\n\n".join(texts[:200])
    for each in (model, han_viz.load("sase-en", "cpu")):
        gc.freeze()  # as the page does; or a median depends on which calls meet a full collection
        long, short = (partial(each.explain, prose[:size]) for size in (100_000, 10_000))
        yield Pair(f"100,000 characters, {each.name}; 10,000", *medians(long, short, 7))


if __name__ == "__main__":
    report(pairs(sys.argv[1]))
