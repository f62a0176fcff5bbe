"""Every speed target, each beside its yardstick: python -m benchmarks.speed IMDB_FILE

Run it from the checkout, with nothing else running. IMDB_FILE is IMDb's test split.
"""

import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

import torch
from playwright.sync_api import Browser, sync_playwright
from torch.nn.functional import one_hot

import han_viz
from benchmarks import paint
from benchmarks.timing import COMMAND, STREAMLIT, Pair, medians, report
from han_viz.corpus.table import open_corpus
from han_viz.model import _TEXTS_AT_ONCE
from han_viz.networks import han
from han_viz.networks.batches import Encoded, class_scores
from han_viz.networks.layers import BiLSTM, packed_states
from han_viz.progress import Progress
from han_viz.training.examples import Examples, Lesson
from han_viz.training.loop import Trainer
from han_viz.training.recipe import Recipe
from han_viz.training.setup import untrained
from tests.browser.chromium import launch
from tests.browser.server import serving

_QUIET = Progress(shown=False)
_run = partial(subprocess.run, check=True, capture_output=True)


@contextmanager
def packed() -> Iterator[None]:
    """As the reference code runs it: all the rows of a batch in one packed sequence."""
    with patch.object(BiLSTM, "states", packed_states), patch.object(han, "_GROUP_PADDING", 10**9):
        yield


def networks(name: str, texts: Sequence[Encoded]) -> Iterator[Pair]:
    """Both sides get the same batches, of like length."""
    model = han_viz.load(name, "cpu")
    recipe, held = Recipe(arch=model.architecture), Examples([], torch.empty(0))
    lessons = [*map(Lesson, texts[:128], one_hot(torch.arange(128) % 2).float())]
    trainer = Trainer(untrained(model._metadata, recipe), lessons, held, recipe, _QUIET)
    train = partial(trainer._train_epoch, 1, trainer._optimizers())
    predict = partial(class_scores, model._network, texts[:_TEXTS_AT_ONCE])
    for title, job, least in (("training", train, 3), ("prediction", predict, 1.7)):
        times = medians(job, packed()(job), rounds=7)
        yield Pair(f"{title}, {model.architecture.upper()}; packed sequences", *times, least=least)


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
    apps = ([COMMAND, "app", "--port"], ".hm image"), (plain, "text=Started with torch")
    with sync_playwright() as playwright:
        browser = launch(playwright)
        rounds = [[first_paint(browser, *app) for app in apps] for _ in range(3)]
    ours, beside = map(median, zip(*rounds, strict=True))
    return Pair("start to the painted example; an app that imports torch", ours, beside, most=1.5)


def pairs(path: str) -> Iterator[Pair]:
    with open_corpus(path, None, None, _QUIET) as corpus:
        texts = [row.text for row in corpus]
    random.Random(0).shuffle(texts)
    model = han_viz.load("han-en", "cpu")
    encoded = [text for text in model._encode_each(texts) if isinstance(text, Encoded)]
    yield from networks("han-en", encoded)
    yield from networks("sase-en", encoded)
    whole = partial(_run, [COMMAND, "evaluate", path, "--model", "han-en", "--device=cpu"])
    times = medians(whole, partial(class_scores, model._network, encoded), rounds=3)
    yield Pair("`evaluate` on IMDb; its network alone", *times, most=1.5)

    yield from paint.clicks()
    yield start_up()
    commands = [COMMAND, "--help"], [sys.executable, "-c", "import torch"]
    times = medians(partial(_run, commands[0]), partial(_run, commands[1]), rounds=3)
    yield Pair("`--help`; `import torch`", *times, most=0.2)

    prose = "\n\n".join(texts[:200])
    for each in (model, han_viz.load("sase-en", "cpu")):
        long, short = (partial(each.explain, prose[:size]) for size in (100_000, 10_000))
        yield Pair(f"100,000 characters, {each.name}; 10,000", *medians(long, short, 7), most=12)


if __name__ == "__main__":
    report(pairs(sys.argv[1]))
