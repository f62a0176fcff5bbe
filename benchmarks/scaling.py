"""predict and evaluate on 25,000 rows and on 250,000: time and peak memory of the whole command.

Run from the checkout, on Linux, with nothing else running: .venv/bin/python -m benchmarks.scaling
"""

import csv
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.timing import COMMAND
from han_viz.checkpoints.catalogue import find_model, metadata_of

SIZES, MOST_TIME, MOST_MEMORY = (25_000, 250_000), 11, 1.3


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


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{size}.csv") for size in SIZES]
        for path, size in zip(files, SIZES, strict=True):
            write_rows(path, size)
        for command in ("predict", "evaluate"):
            (short, small), (long, large) = (cost(command, f, "--model", "han-en") for f in files)
            print(
                f"{command}: {short:.1f} s to {long:.1f} s, ratio {long / short:.1f} (target: at "
                f"most {MOST_TIME}); {small:.0f} MB to {large:.0f} MB, ratio {large / small:.2f} "
                f"(target: at most {MOST_MEMORY})",
                flush=True,
            )


if __name__ == "__main__":
    main()
