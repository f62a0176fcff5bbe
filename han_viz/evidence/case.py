"""One network on one text, to be asked what it would say with some tokens gone."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import torch
from torch import Tensor

from han_viz.errors import HanVizError
from han_viz.networks.batches import Encoded, Network, class_scores, run
from han_viz.networks.han import HanOutput
from han_viz.networks.reach import LEFT_OUT, Numbered, Reach
from han_viz.networks.sase import SaseOutput

Report = Callable[[float], object]
"""Is told what share of a long job is done."""

_TOKENS_AT_ONCE = 64_000


def unreported(_: float) -> None:
    pass


def calibrated(scores: Tensor, temperature: float) -> Tensor:
    if not scores.isfinite().all():
        raise HanVizError(
            "The model's weights are so large that its scores overflow. "
            "Use a checkpoint from before its training diverged."
        )
    return scores.cpu().double() / temperature


def log_odds(scores: Tensor, target: int) -> Tensor:
    """log(p / (1 - p)) from calibrated scores [..., classes], exact even where p rounds to 1."""
    others = torch.cat([scores[..., :target], scores[..., target + 1 :]], -1)
    return scores[..., target] - others.logsumexp(-1)


@dataclass(frozen=True)
class Case:
    network: Network
    reach: Reach
    temperature: float
    text: Numbered

    @cached_property
    def is_read(self) -> Tensor:
        return self.reach.reads(self.text)

    @cached_property
    def encoded(self) -> Encoded:
        return self.text.encoded(self.is_read)

    @cached_property
    def output(self) -> HanOutput | SaseOutput:
        with torch.no_grad():
            return run(self.network, [self.encoded])

    @cached_property
    def scores(self) -> Tensor:
        """[classes], calibrated."""
        return self.calibrated(self.output.scores)[0]

    @cached_property
    def read_count(self) -> int:
        return int(self.is_read.sum())

    @property
    def steps(self) -> int:
        """The words that one run encodes, with any padding that the network attends to."""
        grid = self.network.config.grid
        return grid[0] * grid[1] if grid else len(self.encoded.ids)

    def calibrated(self, scores: Tensor) -> Tensor:
        return calibrated(scores, self.temperature)

    def without(self, tokens: Tensor) -> "Case":
        """By their indices. The rest close up, so a network that stops at a length reads on."""
        ids = self.text.ids.index_fill(0, tokens.long(), LEFT_OUT)
        return replace(self, text=self.text._replace(ids=ids))

    def scores_without(
        self, deletions: Iterable[Tensor], count: int, report: Report = unreported
    ) -> Tensor:
        """[count, classes], calibrated. With no word left, every label is equally likely."""
        scores = torch.zeros(count, self.network.config.classes, dtype=torch.float64)
        remaining = enumerate(self.without(tokens).encoded for tokens in deletions)
        while chunk := [*islice(remaining, max(1, _TOKENS_AT_ONCE // self.steps))]:
            if texts := {row: text for row, text in chunk if len(text.ids)}:
                scores[[*texts]] = self.calibrated(class_scores(self.network, [*texts.values()]))
            report((chunk[-1][0] + 1) / count)
        return scores
