"""How a run tells of itself, beyond lines of text."""

from collections.abc import Sequence

from han_viz.progress import Progress
from han_viz.training.loop import Epoch


class Watcher(Progress):
    """Progress that also hears of the epochs. A subclass's `track` may raise Stop."""

    def planned(self, epochs: int, reason: str) -> None:
        """Is called once the count of epochs is known. `reason` explains an automatic start."""

    def epoch_done(self, history: Sequence[Epoch]) -> None:
        """Is called after each epoch. If epochs are kept, its checkpoint is written by then."""
