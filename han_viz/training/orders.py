"""What the Train page and its worker tell each other: an order one way, statuses the other."""

import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from han_viz.workers import Channel

MODEL, EPOCHS, WORK = "model.safetensors", "epochs", "work"  # in the run's folder


@dataclass(frozen=True)
class Order:
    rows: list[tuple[str, str]]  # a text and its label
    keywords: Mapping[str, Any]  # of han_viz.train
    description: str
    page_language: str


class EpochScores(NamedTuple):
    epoch: int
    loss: float | None
    validation_loss: float
    validation_accuracy: float


@dataclass
class Status:
    stage: str = ""  # before the epochs
    share: float = 0  # of that stage, or of all the epochs
    seconds_left: float | None = None
    epochs: int = 0
    reason: str = ""  # for an automatic start
    history: list[EpochScores] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    problem: str = ""


def carry_out(channel: Channel, order: Order, folder: Path) -> None:
    """The worker's job. It sends a `Status` now and then, and any message to it means Stop."""
    if hasattr(os, "nice"):
        os.nice(5)  # the other visitors go first
    from han_viz.training.reporter import train_and_report  # torch loads only in the worker

    try:
        train_and_report(channel, order, folder)
    except (EOFError, ConnectionError):  # the server has gone, and cannot clear up
        shutil.rmtree(folder, ignore_errors=True)
