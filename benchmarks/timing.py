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
    """Ours should take at `most` so many times as long, or be at `least` so many times as fast."""

    title: str
    ours: float
    beside: float
    most: float = 0
    least: float = 0


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def medians(
    ours: Callable[[], object], beside: Callable[[], object], rounds: int
) -> tuple[float, float]:
    """In turns, so that both meet the same disturbances."""
    first, second = zip(*((seconds(ours), seconds(beside)) for _ in range(rounds)), strict=True)
    return median(first), median(second)


def report(pairs: Iterable[Pair]) -> None:
    print("| What; beside what | Ours | Beside | Ratio | Target |\n|---|---|---|---|---|")
    for title, ours, beside, most, least in pairs:
        ratio = f"{ours / beside:.2f}" if most else f"{beside / ours:.2f} as fast"
        target = f"at most {most:g}" if most else f"at least {least:g}"
        missed = ", missed" * (ours / beside > (most or 1 / least))
        print(
            f"| {title} | {ours:.3g} s | {beside:.3g} s | {ratio} | {target}{missed} |", flush=True
        )
