"""Progress and remarks, on standard error."""

import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from tqdm import tqdm

_Item = TypeVar("_Item")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

OnProgress = Callable[[float], object]
"""A function that is told what share of a long job is done. It may raise, to stop it."""


def unreported(_share: float) -> None:
    pass


def printable(text: str) -> str:
    """The text without control characters, which a terminal would obey."""
    return _CONTROLS.sub("\ufffd", text)


@dataclass(frozen=True)
class Progress:
    shown: bool

    def say(self, message: str) -> None:
        if self.shown:
            tqdm.write(printable(message), file=sys.stderr)

    def notify(self, message: str) -> None:
        """Gives a notice whatever `shown` is: with the progress, or else as a warning."""
        if self.shown:
            self.say(message)
        else:
            warnings.warn(printable(message), stacklevel=3)

    def track(
        self, items: Iterable[_Item], title: str, total: int | None = None
    ) -> Iterable[_Item]:
        return tqdm(items, total=total, **self._options(title))

    @contextmanager
    def shares(self, title: str) -> Iterator[OnProgress]:
        """A bar for a job that reports what share of it is done."""
        with tqdm(total=1, bar_format="{l_bar}{bar}| {remaining}", **self._options(title)) as bar:
            yield lambda share: bar.update(share - bar.n)

    def _options(self, title: str) -> dict[str, Any]:
        """A bar on a terminal; in a log, a line every half minute."""
        on_terminal = sys.stderr.isatty()
        return {
            "desc": title,
            "disable": not self.shown,
            "leave": False,
            "mininterval": 0.2 if on_terminal else 30,
            "delay": 0.5 if on_terminal else 30,
        }
