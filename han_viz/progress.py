"""Progress and remarks, on standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from tqdm import tqdm

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Progress:
    shown: bool

    def say(self, message: str) -> None:
        if self.shown:
            tqdm.write(message, file=sys.stderr)

    def track(self, items: Iterable[_Item], title: str) -> Iterable[_Item]:
        return tqdm(items, **self._options(title))

    @contextmanager
    def shares(self, title: str) -> Iterator[Callable[[float], object]]:
        """For a job that reports what share of it is done."""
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
