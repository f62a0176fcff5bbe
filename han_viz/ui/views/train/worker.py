"""One run of the Train page, in a process of its own: python -m … FOLDER"""

import os
import shutil
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence, Sized
from pathlib import Path
from typing import TypeVar

import pandas as pd
import torch

from han_viz.errors import HanVizError
from han_viz.i18n import page_language
from han_viz.outputs import write_whole
from han_viz.training.loop import Epoch, Stop
from han_viz.training.pipeline import train
from han_viz.training.watcher import Watcher
from han_viz.ui.views.train.status import EPOCHS, MODEL, ORDER, STATUS, STOP, Line, Order, Status

_Item = TypeVar("_Item")
_SECONDS_A_REPORT = 0.5


class _Reporter(Watcher):
    def __init__(self, folder: Path) -> None:
        super().__init__(shown=True)
        self.folder, self.status, self.due, self.began = folder, Status(), 0.0, 0.0

    def say(self, message: str) -> None:
        """Nothing of a visitor's goes into the host's log."""

    def planned(self, epochs: int, reason: str) -> None:
        self.status.epochs, self.status.reason = epochs, reason
        self.report()

    def epoch_done(self, history: Sequence[Epoch]) -> None:
        if len(history) == 1:
            self.status.share, self.began = 0, time.monotonic()
        self.status.history = [Line(**line) for line in history]
        self.report()

    def track(
        self, items: Iterable[_Item], title: str, total: int | None = None
    ) -> Iterator[_Item]:
        status, count = self.status, len(items) if isinstance(items, Sized) else total or 1
        for index, item in enumerate(items):
            if len(status.history) > 1 and (self.folder / STOP).exists():
                raise Stop
            if time.monotonic() > self.due:
                self._advance(title, min(1, index / count))
            yield item

    def _advance(self, title: str, share: float) -> None:
        status = self.status
        if status.history:
            share = (len(status.history) - 1 + share) / status.epochs
            if share > 0.02:
                status.seconds_left = (time.monotonic() - self.began) * (1 - share) / share
        status.stage, status.share = title, share
        self.report()

    def report(self) -> None:
        write_whole(self.folder / STATUS, self.status.model_dump_json().encode())
        self.due = time.monotonic() + _SECONDS_A_REPORT


def work(folder: Path) -> None:
    order, reporter = Order.model_validate_json((folder / ORDER).read_bytes()), _Reporter(folder)
    page_language.set(order.page_language)
    try:
        train(
            pd.DataFrame(order.rows, columns=["text", "label"]),
            folder / MODEL,
            arch=order.arch,
            language=order.language,
            start_from=order.start_from,
            recipe={"description": order.description},
            keep_epochs=folder / EPOCHS,
            text_column="text",
            label_column="label",
            device="cpu",
            progress=reporter,
        )
    except HanVizError as error:
        reporter.status.problem = str(error)
        reporter.report()


def _end_with_the_server(folder: Path) -> None:
    os.read(0, 1)  # nothing is written to the pipe, which closes when the server ends
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_server, args=[Path(sys.argv[1])], daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(5)  # the other visitors go first
    torch.set_num_threads(1)
    work(Path(sys.argv[1]))
    os._exit(0)  # unloading torch and the JVM takes seconds
