"""How well each ranking of words finds those that decide, over a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from statistics import fmean

import numpy as np


@dataclass(frozen=True)
class Ranking:
    """Figures for one text, or their means. docs/evidence.md defines them."""

    comprehensiveness: float | None
    sufficiency: float | None
    tau: float | None  # with the size of leave-one-out evidence
    agreement: float | None  # average precision against the spans that people marked


@dataclass(frozen=True, kw_only=True)
class Faithfulness:
    count: int
    rationale_count: int
    skipped_lines: tuple[int, ...]  # of texts that are unreadable, or too long for occlusion
    attention: Ranking
    occlusion: Ranking
    gradients: Ranking
    random: Ranking


RANKINGS = ("attention", "occlusion", "gradients", "random")


def mean_ranking(texts: Sequence[Ranking]) -> Ranking:
    """Each figure over the texts that have it."""
    columns = ([getattr(text, field.name) for text in texts] for field in fields(Ranking))
    given = ([value for value in column if value is not None] for column in columns)
    return Ranking(*(fmean(values) if values else None for values in given))


def average_precision(is_marked: Sequence[bool]) -> float | None:
    """From the top of a ranking down."""
    ranks = np.flatnonzero(is_marked) + 1
    return float(np.mean(np.arange(1, len(ranks) + 1) / ranks)) if len(ranks) else None
