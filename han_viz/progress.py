"""Progress and remarks, on standard error."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from tqdm import tqdm

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Progress:
    shown: bool

    def say(self, message: str) -> None:
        if self.shown:
            tqdm.write(message, file=sys.stderr)

    def track(self, items: Iterable[_Item], title: str) -> Iterable[_Item]:
        """A bar on a terminal; in a log, a line every half minute."""
        on_terminal = sys.stderr.isatty()
        return tqdm(
            items,
            desc=title,
            disable=not self.shown,
            leave=False,
            mininterval=0.2 if on_terminal else 30,
            delay=0.5 if on_terminal else 30,
        )
