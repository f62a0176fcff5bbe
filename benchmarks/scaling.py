"""predict and evaluate on 25,000 rows and on 250,000: time and peak memory of the whole command.

Run from the checkout, on Linux, with nothing else running: .venv/bin/python -m benchmarks.scaling
With the argument `page`: the server's time for a click on the Dataset page, at 500 rows and 50,000.
"""

import csv
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.timing import COMMAND
from han_viz.checkpoints.catalogue import find_model, metadata_of

SIZES = 25_000, 250_000


def write_rows(path: Path, count: int) -> None:
    """Each with a word of its own, so that no cache can level off by luck."""
    chance, words = random.Random(0), metadata_of(find_model("han-en")).vocabulary[1:5_000]
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["text", "label"])
        for row in range(count):
            text = " ".join([*chance.choices(words, k=chance.randint(4, 16)), f"word{row}."])
            writer.writerow([text, chance.choice(["negative", "positive"])])


def cost(*arguments: str | Path) -> tuple[float, float]:
    """Seconds and megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen([COMMAND, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{arguments} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def _page() -> None:
    from han_viz.ui.views.dataset.page import dataset_page

    dataset_page()


def click_seconds(path: Path) -> dict[str, float]:
    """The medians of the processor's time, without a browser."""
    from streamlit.testing.v1 import AppTest

    from han_viz.ui.views.dataset.study import Study

    page = AppTest.from_function(_page, default_timeout=600).run()
    page.file_uploader[0].set_value((path.name, path.read_bytes(), "text/csv")).run()
    study = page.session_state["session"].part(Study)
    clicks: dict[str, Callable[[int], object]] = {
        "a row": lambda turn: setattr(study, "chosen", turn),
        "a tick": study.ticked.add,
        "a sort": lambda turn: setattr(study, "sort", ("confidence-0", turn % 2 == 1)),
        "a kind of text": lambda turn: setattr(study, "kind", ("all", "errors")[turn % 2]),
        "a search": lambda turn: study.narrow(search=f"word{turn}"),
    }

    def seconds(name: str, turn: int) -> float:
        clicks[name](turn)
        start = time.process_time()
        assert not page.run().exception
        return time.process_time() - start

    return {name: statistics.median(seconds(name, turn) for turn in range(7)) for name in clicks}


def page_main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        files = {size: Path(folder, f"{size}.csv") for size in (500, 50_000)}
        for size, path in files.items():
            write_rows(path, size)
        short, long = map(click_seconds, files.values())
    for name in short:
        print(
            f"{name}: {1000 * short[name]:.0f} ms to {1000 * long[name]:.0f} ms, ratio "
            f"{long[name] / short[name]:.2f}"
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{size}.csv") for size in SIZES]
        for path, size in zip(files, SIZES, strict=True):
            write_rows(path, size)
        for command in ("predict", "evaluate"):
            (short, small), (long, large) = (cost(command, f, "--model", "han-en") for f in files)
            print(
                f"{command}: {short:.1f} s to {long:.1f} s, ratio {long / short:.1f}; "
                f"{small:.0f} MB to {large:.0f} MB, ratio {large / small:.2f}",
                flush=True,
            )


if __name__ == "__main__":
    (page_main if sys.argv[1:] == ["page"] else main)()
