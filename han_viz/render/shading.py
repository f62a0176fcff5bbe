"""Which number decides how dark a word is."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from han_viz.i18n import N_, _
from han_viz.render.wording import method_name, percent, shorten, signed, target_name
from han_viz.results.explanation import Explanation, has_evidence, shares
from han_viz.results.notices import gradients_notice

View = Literal["balanced", "sentence", "text", "evidence"] | int
"""One of three readings of word attention, the evidence, or the index of a hop."""

_EVIDENCE_NOTES = {
    "contribution": N_(
        "What each word's state adds, through its attention. A state has read its neighbours, so "
        "the effect of “not” may show on “good”."
    ),
    "occlusion": N_(
        "Each token, and each sentence, was deleted in turn, with the rest cut as before. The "
        "numbers need not add up."
    ),
    "gradients": N_("Integrated gradients from blank words. A sentence's bar is its words' sum."),
}


@dataclass(frozen=True)
class Shading:
    values: list[float]  # one for each token
    bars: list[float]  # one for each sentence
    title: str
    note: str  # how to read it
    bar_title: str
    hop: int | None = None
    target: str | None = None  # the label, if the values are evidence and so have a sign

    @cached_property
    def darkest(self) -> float:
        """The value at the top of the scale."""
        return max(map(abs, self.values)) or 1

    @cached_property
    def longest(self) -> float:
        return max(map(abs, self.bars)) or 1

    def number(self, value: float) -> str:
        return percent(value) if self.target is None else signed(value)

    def amount(self, value: float) -> str:
        if self.target is None:
            return _("{share} of the text", share=percent(value))
        named = {"amount": signed(value), "label": shorten(self.target, 40)}
        return (
            _("{amount} against {label}", **named)
            if value < 0
            else _("{amount} for {label}", **named)
        )

    def strength(self, tokens: Iterable[int]) -> float:
        """From -1 to 1, for tokens that are drawn as one."""
        return max(-1, min(1, sum(self.values[index] for index in tokens) / self.darkest))


def shade(explanation: Explanation, view: View | None = None) -> Shading:
    """By default: evidence if there is any, or else attention without favouring short sentences."""
    if view == "evidence" or (view is None and has_evidence(explanation)):
        return _evidence(explanation)
    if isinstance(view, int):
        return _one_hop(explanation, view)
    bars = [sentence.attention for sentence in explanation.sentences]
    bar_title = _("Sum of the words") if explanation.hops else _("Sentence attention")
    if view == "sentence":
        weights = [token.attention for token in explanation.tokens]
        note = _("Each row sums to 100%, so the words of a short sentence stand out.")
        return Shading(weights, bars, _("Weight within the sentence"), note, bar_title)

    whole = shares(explanation)
    if explanation.hops:
        note = _("It reads the text as one sequence: a sentence's bar is the sum over its words.")
        return Shading(whole, bars, _("Mean of the hops"), note, bar_title)
    if view == "text":
        note = _("Word weight times sentence weight. The whole text sums to 100%.")
        return Shading(whole, bars, _("Share of the whole text"), note, bar_title)

    # Under even attention a share is 1 / (sentences * words in the sentence), which is large in a
    # short sentence. Measured against its sentence's top word, it is the same at every length.
    peaks = [0.0] * len(bars)
    for token in explanation.tokens:
        peaks[token.sentence] = max(peaks[token.sentence], token.attention)
    values = [
        share / (peaks[t.sentence] or 1) for share, t in zip(whole, explanation.tokens, strict=True)
    ]
    note = _(
        "A sentence's top word is shaded as strongly as its bar is long; the rest in proportion."
    )
    return Shading(values, bars, _("Word attention, scaled by sentence"), note, bar_title)


def _evidence(explanation: Explanation) -> Shading:
    values, target = (
        [token.evidence or 0.0 for token in explanation.tokens],
        target_name(explanation),
    )
    bars = [
        total if sentence.evidence is None else sentence.evidence
        for sentence, total in zip(explanation.sentences, _sums(explanation, values), strict=True)
    ]
    note = (
        f"{_(_EVIDENCE_NOTES.get(explanation.method, ''))} {gradients_notice(explanation)}".strip()
    )
    title = _(
        "Evidence for {label}, in log-odds, by {method}",
        label=target,
        method=method_name(explanation.method),
    )
    return Shading(values, bars, title, note, _("Sentence evidence"), target=target)


def _sums(explanation: Explanation, values: Iterable[float]) -> list[float]:
    sums = [0.0] * len(explanation.sentences)
    for token, value in zip(explanation.tokens, values, strict=True):
        sums[token.sentence] += value
    return sums


def _one_hop(explanation: Explanation, hop: int) -> Shading:
    weights = list((explanation.hops or ())[hop])
    bars = _sums(explanation, weights)
    note = _("A hop sums to 100% over the text. A sentence's bar is the sum over its words.")
    return Shading(
        weights, bars, _("Hop {number}", number=hop + 1), note, _("Sum of the words"), hop
    )
