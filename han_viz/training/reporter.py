"""Trains in the Train page's worker, and reports the progress through its pipe."""

import time
from collections.abc import Iterable, Iterator, Sequence, Sized
from pathlib import Path
from typing import TypeVar

import pandas as pd

from han_viz.errors import HanVizError
from han_viz.i18n import page_language
from han_viz.training.loop import Epoch, Stop
from han_viz.training.orders import EPOCHS, MODEL, WORK, EpochScores, Order, Status
from han_viz.training.pipeline import train
from han_viz.training.watcher import Watcher
from han_viz.workers import Channel

_Item = TypeVar("_Item")
_SECONDS_A_REPORT = 0.5


def train_and_report(channel: Channel, order: Order, folder: Path) -> None:
    reporter = _Reporter(channel)
    page_language.set(order.page_language)
    try:
        train(
            pd.DataFrame(order.rows, columns=["text", "label"]),
            folder / MODEL,
            recipe={"description": order.description},
            keep_epochs=folder / EPOCHS,
            work_dir=folder / WORK,
            text_column="text",
            label_column="label",
            device="cpu",
            progress=reporter,
            **order.keywords,
        )
    except HanVizError as error:
        reporter.status.problem = str(error)
    reporter.report()


class _Reporter(Watcher):
    def __init__(self, channel: Channel) -> None:
        super().__init__(shown=True)
        self.channel, self.status = channel, Status()
        self.next_report = self.first_epoch_began = 0.0

    def say(self, message: str) -> None:
        """Says nothing: nothing of a visitor's goes into the host's log."""

    def notify(self, message: str) -> None:
        self.status.notices.append(message)

    def planned(self, epochs: int, reason: str) -> None:
        self.status.epochs, self.status.reason = epochs, reason
        self.report()

    def epoch_done(self, history: Sequence[Epoch]) -> None:
        if len(history) == 1:  # the scores before the first step
            self.status.share, self.first_epoch_began = 0, time.monotonic()
        self.status.history = [
            EpochScores(
                line["epoch"], line["loss"], line["validation_loss"], line["validation_accuracy"]
            )
            for line in history
        ]
        self.report()

    def track(
        self, items: Iterable[_Item], title: str, total: int | None = None
    ) -> Iterator[_Item]:
        count = len(items) if isinstance(items, Sized) else total or 1
        for index, item in enumerate(items):
            has_an_epoch = len(self.status.history) > 1
            if has_an_epoch and self.channel.poll():
                raise Stop
            if time.monotonic() > self.next_report:
                self._advance(title, min(1, index / count))
            yield item

    def _advance(self, title: str, share: float) -> None:
        status = self.status
        if status.history:
            share = (len(status.history) - 1 + share) / status.epochs
            if share > 0.02:
                spent = time.monotonic() - self.first_epoch_began
                status.seconds_left = spent * (1 - share) / share
        status.stage, status.share = title, share
        self.report()

    def report(self) -> None:
        self.channel.send(self.status)
        self.next_report = time.monotonic() + _SECONDS_A_REPORT
