"""Which number decides how dark a word is."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from han_viz.results.explanation import Explanation, shares

View = Literal["balanced", "sentence", "text"] | int
"""One of three readings of word attention, or the index of a hop."""


@dataclass(frozen=True)
class Shading:
    values: list[float]  # one for each token
    bars: list[float]  # one for each sentence
    title: str
    note: str  # how to read it
    bar_title: str = "Sentence attention"
    hop: int | None = None

    @cached_property
    def darkest(self) -> float:
        """The value at the top of the scale."""
        return max(self.values) or 1

    def strength(self, tokens: Iterable[int]) -> float:
        """From 0 to 1, for tokens that are drawn as one."""
        return min(1, sum(self.values[index] for index in tokens) / self.darkest)


def shade(seen: Explanation, view: View | None = None) -> Shading:
    """By default, the view in which the length of a sentence gives its words no advantage."""
    if isinstance(view, int):
        return _one_hop(seen, view)
    bars = [sentence.attention for sentence in seen.sentences]
    if view == "sentence":
        weights = [token.attention for token in seen.tokens]
        note = "Each row sums to 100%, so the words of a short sentence stand out."
        return Shading(weights, bars, "Weight within the sentence", note)

    whole = shares(seen)
    if seen.hops:
        note = "SASE reads the text as one sequence: a sentence's bar is the sum over its words."
        return Shading(whole, bars, "Mean of the hops", note, "Sum of the words")
    if view == "text":
        note = "Word weight times sentence weight. The whole text sums to 100%."
        return Shading(whole, bars, "Share of the whole text", note)

    # Under even attention a share is 1 / (sentences * words in the sentence), which is large in a
    # short sentence. Measured against its sentence's top word, it is the same at every length.
    peaks = [0.0] * len(bars)
    for token in seen.tokens:
        peaks[token.sentence] = max(peaks[token.sentence], token.attention)
    values = [share / (peaks[t.sentence] or 1) for share, t in zip(whole, seen.tokens, strict=True)]
    note = "A sentence's top word is shaded as strongly as its bar is long; the rest in proportion."
    return Shading(values, bars, "Word attention, scaled by sentence", note)


def _one_hop(seen: Explanation, hop: int) -> Shading:
    weights = list((seen.hops or ())[hop])
    bars = [0.0] * len(seen.sentences)
    for token, weight in zip(seen.tokens, weights, strict=True):
        bars[token.sentence] += weight
    note = "A hop sums to 100% over the text. A sentence's bar is the sum over its words."
    return Shading(weights, bars, f"Hop {hop + 1}", note, "Sum of the words", hop)
