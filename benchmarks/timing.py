"""Timing two things side by side."""

import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median
from typing import NamedTuple

COMMAND = str(Path(sys.executable).with_name("han-viz"))
STREAMLIT = [
    *(sys.executable, "-m", "streamlit", "run", "--server.address=127.0.0.1"),
    "--browser.gatherUsageStats=false",
]


class Pair(NamedTuple):
    """The seconds that a job takes, and those of its yardstick."""

    title: str
    ours: float
    beside: float


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def medians(
    ours: Callable[[], object], beside: Callable[[], object], rounds: int
) -> tuple[float, float]:
    """Each job's median time. They run in turns, so that both meet the same disturbances."""
    first, second = zip(*((seconds(ours), seconds(beside)) for _ in range(rounds)), strict=True)
    return median(first), median(second)


def report(pairs: Iterable[Pair]) -> None:
    print("| What; beside what | Ours | Beside | Ratio |\n|---|---|---|---|")
    for title, ours, beside in pairs:
        print(f"| {title} | {ours:.3g} s | {beside:.3g} s | {ours / beside:.2f} |", flush=True)
