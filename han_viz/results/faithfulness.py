"""Whether highlights are the words that decide: each text's figures, and their means."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from han_viz.results.intervals import Estimate, mean_of
from han_viz.results.measures import SHARES

if TYPE_CHECKING:
    import pandas as pd

RANKINGS = ("attention", "phrases", "contribution", "occlusion", "gradients", "random")
FIGURES = ("comprehensiveness", "sufficiency", "tau", "agreement")
WEIGHTINGS = ("even", "shuffled")


class RankedText(NamedTuple):
    """The figures of one ranking of one text's words. docs/dataset.md defines them."""

    row: Hashable  # its number in a file, or its index in a DataFrame
    ranking: str
    comprehensiveness: float
    sufficiency: float
    tau: float | None  # with the size of occlusion's evidence
    agreement: float | None  # average precision against the spans that people marked
    curve: tuple[float, ...]  # the verdict's probability: whole, then with each of SHARES deleted


class ReweighedText(NamedTuple):
    """What became of one text's verdict when its attention was made even, or shuffled."""

    row: Hashable
    weights: str
    shift: float  # the total variation distance of the probabilities: 0 to 1
    flipped: float  # the share of tries in which the label changed


@dataclass(frozen=True)
class Ranking:
    """One ranking's means over the texts. A figure that was not measured is None."""

    comprehensiveness: float | None = None
    sufficiency: float | None = None
    tau: float | None = None
    agreement: float | None = None
    intervals: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # by figure
    minus_random: Mapping[str, Estimate] = field(default_factory=dict)  # paired, by figure
    curve: tuple[float, ...] = ()


class Reweighing(NamedTuple):
    """The means over the texts, under one change of their attention."""

    shift: Estimate
    flipped: Estimate


@dataclass(frozen=True, kw_only=True)
class Faithfulness:
    """The figures of `evaluate(..., faithfulness=True)`, with an attribute for each ranking."""

    count: int
    rationale_count: int
    skipped_lines: tuple[int, ...]  # of the texts that a ranking could not be made for
    rankings: Mapping[str, Ranking] = field(hash=False)
    reweighings: Mapping[str, Reweighing] = field(hash=False)  # "even" and "shuffled"
    ranked_texts: Sequence[RankedText] = field(repr=False, compare=False)
    reweighed_texts: Sequence[ReweighedText] = field(repr=False, compare=False)

    def __getattr__(self, name: str) -> Ranking:
        if name not in RANKINGS:
            raise AttributeError(f"Faithfulness has no attribute '{name}'")
        return self.rankings.get(name, Ranking())

    def to_frame(self) -> "pd.DataFrame":
        """A row for each text and ranking: its figures, and the verdict's probability as more of
        it is deleted. Attention's rows also tell what even and shuffled weights did."""
        import pandas as pd

        curve = [f"probability_without_{share:.0%}" for share in (0, *SHARES)]
        frame = pd.DataFrame(
            [(*text[:-1], *text.curve) for text in self.ranked_texts],
            columns=[*RankedText._fields[:-1], *curve],
        ).astype(dict.fromkeys(FIGURES, float))
        for weights in self.reweighings:
            texts = [text for text in self.reweighed_texts if text.weights == weights]
            is_attention = frame["ranking"] == "attention"
            frame.loc[is_attention, f"{weights}_shift"] = [text.shift for text in texts]
            frame.loc[is_attention, f"{weights}_flipped"] = [text.flipped for text in texts]
        return frame

    def summary(self) -> dict[str, Any]:
        """The means and intervals, for JSON."""
        found: dict[str, Any] = {
            "count": self.count,
            "rationale_count": self.rationale_count,
            "skipped_lines": self.skipped_lines,
        }
        for name, ranking in self.rankings.items():
            differences = {key: each._asdict() for key, each in ranking.minus_random.items()}
            found[name] = vars(ranking) | {"minus_random": differences}
        for name, (shift, flipped) in self.reweighings.items():
            found[name] = {"shift": shift._asdict(), "flipped": flipped._asdict()}
        return found


def summarise(
    ranked: Sequence[RankedText], reweighed: Sequence[ReweighedText], skipped: Sequence[int]
) -> Faithfulness:
    """The means of the texts' figures. Every text has the same rankings, the random among them."""
    by_name = {name: [text for text in ranked if text.ranking == name] for name in RANKINGS}
    random = by_name["random"]
    reweighings = {
        weights: _reweighing([text for text in reweighed if text.weights == weights])
        for weights in WEIGHTINGS
    }
    return Faithfulness(
        count=len(random),
        rationale_count=sum(text.agreement is not None for text in random),
        skipped_lines=tuple(skipped),
        rankings={name: _ranking(texts, random) for name, texts in by_name.items() if texts},
        reweighings={weights: found for weights, found in reweighings.items() if found},
        ranked_texts=ranked,
        reweighed_texts=reweighed,
    )


def _ranking(texts: Sequence[RankedText], random: Sequence[RankedText]) -> Ranking:
    means, intervals, differences = {}, {}, {}
    for figure in FIGURES:
        pairs = [
            (getattr(text, figure), getattr(other, figure))
            for text, other in zip(texts, random, strict=True)
            if getattr(text, figure) is not None
        ]
        if pairs:
            means[figure] = fmean(ours for ours, _theirs in pairs)
        if estimate := mean_of([ours for ours, _theirs in pairs]):
            intervals[figure] = estimate.low, estimate.high
        gaps = [ours - theirs for ours, theirs in pairs if theirs is not None]
        if texts is not random and (difference := mean_of(gaps)):
            differences[figure] = difference
    curve = tuple(np.mean([text.curve for text in texts], axis=0).tolist())
    return Ranking(**means, intervals=intervals, minus_random=differences, curve=curve)


def _reweighing(texts: Sequence[ReweighedText]) -> Reweighing | None:
    shift = mean_of([text.shift for text in texts])
    flipped = mean_of([text.flipped for text in texts])
    return Reweighing(shift, flipped) if shift and flipped else None


def average_precision(is_marked: Sequence[bool]) -> float | None:
    """The average precision of a ranking, given from its top down. None if nothing is marked."""
    ranks = np.flatnonzero(is_marked) + 1
    return float(np.mean(np.arange(1, len(ranks) + 1) / ranks)) if len(ranks) else None
