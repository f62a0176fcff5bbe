"""Figures about one explanation: its top tokens, its hops' overlap, and how faithful it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from han_viz.results.explanation import Explanation, shares

Hops = Sequence[Sequence[float]]


def hop_overlap(hops: Hops) -> float | None:
    """The mean cosine between different hops: 0 for no shared token, 1 for identical hops."""
    if len(hops) < 2:
        return None
    matrix = np.array(hops)
    unit = matrix / np.linalg.norm(matrix, axis=1, keepdims=True).clip(min=1e-30)
    return float((unit @ unit.T)[~np.eye(len(hops), dtype=bool)].mean())


def top_tokens(weights: Sequence[float], count: int) -> list[int]:
    """Indices of the heaviest tokens, heaviest first."""
    return [int(index) for index in np.argsort(-np.array(weights), kind="stable")[:count]]


def peak_tokens(hops: Hops, among: range, count: int) -> list[int]:
    """The tokens to which some hop gives most, in the text's order."""
    peaks = np.array(hops)[:, among.start : among.stop].max(0)
    return sorted(among[index] for index in top_tokens(peaks.tolist(), count))


SHARES = (0.01, 0.05, 0.1, 0.2, 0.5)
"""The shares of a text's tokens over which a fall in probability is averaged."""

_FLAT = 1.3  # the largest weight, as a multiple of an even one
_MOST_NAMED = 5


def top_count(share: float, tokens: int) -> int:
    return max(1, round(share * tokens))


@dataclass(frozen=True)
class DeletionCurves:
    """The verdict's probability as the top tokens of each ranking are deleted."""

    tokens: int
    deleted: tuple[int, ...]
    attention: tuple[float, ...]
    evidence: tuple[float, ...]
    random: tuple[float, ...]

    def comprehensiveness(self, curve: Sequence[float]) -> float:
        at = dict(zip(self.deleted, curve, strict=True))
        return curve[0] - fmean(at[top_count(share, self.tokens)] for share in SHARES)


def kendall_tau(first: Sequence[float], second: Sequence[float]) -> float | None:
    """The rank correlation of two lists; None where either gives every token the same value."""
    from scipy.stats import kendalltau  # slow to import, and the page starts without it

    return float(kendalltau(first, second).statistic) if np.ptp(first) and np.ptp(second) else None


def attention_and_effect(explanation: Explanation) -> tuple[list[int], list[float], list[float]]:
    """The tokens that were read, their shares of attention, and the sizes of their evidence."""
    read, weights = (
        [i for i, token in enumerate(explanation.tokens) if token.read],
        shares(explanation),
    )
    return (
        read,
        [weights[i] for i in read],
        [abs(explanation.tokens[i].evidence or 0) for i in read],
    )


def mismatches(explanation: Explanation) -> tuple[list[int], list[int]]:
    """Tokens with much attention and next to no effect, and those with the reverse.

    A token that shares its phrase is never called idle: "hate" acts in "don't hate", even if the
    two together come to little.
    """
    read, attention, effect = attention_and_effect(explanation)
    even, largest = 1 / len(read), max(effect)
    idle = [
        read[i]
        for i in top_tokens(attention, _MOST_NAMED)
        if attention[i] > 1.5 * even
        and effect[i] < 0.1 * largest
        and not _shares_a_phrase(explanation, read[i])
    ]
    overlooked = [
        read[i]
        for i in top_tokens(effect, _MOST_NAMED)
        if effect[i] > 0.25 * largest and attention[i] < even
    ]
    return idle, overlooked


def _shares_a_phrase(explanation: Explanation, index: int) -> bool:
    token = explanation.tokens[index]
    return any(
        phrase.start <= token.start < phrase.end
        and phrase.end - phrase.start > token.end - token.start
        for phrase in explanation.phrases or ()
    )


def is_flat(weights: Sequence[float]) -> bool:
    """Whether no weight stands out from the others."""
    return len(weights) > 2 and max(weights) < _FLAT * fmean(weights)
