"""How a run tells of itself, beyond lines of text."""

import warnings
from collections.abc import Sequence

from han_viz.progress import Progress
from han_viz.training.loop import Epoch


class Watcher(Progress):
    """The Train page's worker has its own. Its `track` may raise Stop."""

    def caution(self, message: str) -> None:
        if self.shown:
            self.say(f"Warning: {message}")
        else:
            warnings.warn(message, stacklevel=4)

    def planned(self, epochs: int, reason: str) -> None:
        """`reason` says why an automatic start was chosen."""

    def epoch_done(self, history: Sequence[Epoch]) -> None:
        """If epochs are kept, its checkpoint is written by now."""
