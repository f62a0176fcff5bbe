"""Which numbers shade one explanation's words, in which colours, and what the legend says."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace

from han_viz.i18n import N_, _, label_title
from han_viz.labels import sentiment
from han_viz.render.drawing import Detail, Layer, Mark, Reason, Row, Scale, Word
from han_viz.render.reasons import PHRASES_ADD_UP, reason_parts
from han_viz.render.wording import method_name, percent, shorten, signed, target_name
from han_viz.results.explanation import Explanation, Token, has_evidence, shares
from han_viz.results.phrases import is_idle_noise, noise_floor

_EVIDENCE_NOTES = {
    "phrases": PHRASES_ADD_UP,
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
_OPPOSITES = {"positive": "negative", "negative": "positive"}
_STRONG_PHRASE = 1.0  # in log-odds: if every phrase is weaker, none gets the full colour


class Words:
    """An explanation's tokens as the words and rows that are drawn."""

    def __init__(self, explanation: Explanation) -> None:
        self.explanation = explanation
        self.tokens: list[range] = []  # of each word: morphemes that share a syllable are one
        end = 0
        for index, token in enumerate(explanation.tokens):
            if token.start < end:
                self.tokens[-1] = range(self.tokens[-1].start, index + 1)
            else:
                self.tokens.append(range(index, index + 1))
            end = max(end, token.end)
        self.words = [self._word(explanation.tokens[t.start : t.stop]) for t in self.tokens]
        self.rows = self._rows()

    def by_word(self, values: Sequence[float]) -> Sequence[float]:
        """One value for each token becomes one for each word."""
        if len(self.tokens) == len(values):
            return values
        return [sum(values[each.start : each.stop]) for each in self.tokens]

    def by_row(self, values: Sequence[float]) -> list[float]:
        """One value for each word becomes one for each row."""
        return [sum(values[row.words.start : row.words.stop]) for row in self.rows]

    def within(self, start: int, end: int) -> range:
        """The words that overlap this stretch of the text."""
        first = bisect_right(self.words, start, key=lambda word: word.end)
        return range(first, bisect_left(self.words, end, key=lambda word: word.start))

    def label(self, index: int) -> str:
        """A word, short enough to head a column."""
        word = self.words[index]
        return shorten(self.explanation.text[word.start : word.end], 16)

    def _word(self, tokens: Sequence[Token]) -> Word:
        start, end = tokens[0].start, max(token.end for token in tokens)
        mark, form = _mark(tokens), " + ".join(token.form for token in tokens)
        if not mark and form.lower() in ("", self.explanation.text[start:end].lower()):
            return Word(start, end)
        return Word(start, end, mark, _reading(tokens, mark, shorten(form, 60)))

    def _rows(self) -> list[Row]:
        """Each sentence with what follows it, so that nothing but space is left out."""
        text, sentences = self.explanation.text, self.explanation.sentences
        ends = [*(sentence.start for sentence in sentences[1:]), len(text)]
        rows = []
        for start, end in zip([0, *ends], ends, strict=False):
            piece = text[start:end]
            first = end - len(piece.lstrip())
            rows.append(Row(first, first + len(piece.strip()), self.within(start, end)))
        return rows


def _mark(tokens: Sequence[Token]) -> Mark:
    if not any(token.read for token in tokens):
        return "unread"
    if not all(token.known for token in tokens):
        return "unknown"
    return "corrected" if any(token.corrected for token in tokens) else ""


def _reading(tokens: Sequence[Token], mark: Mark, form: str) -> str:
    if mark == "unknown":
        return _("{form}: unknown to the model", form=form)
    if mark == "corrected":
        return _("Taken for a typo, and read as {form}", form=form)
    if mark != "unread":
        return _("Read as {form}", form=form)
    if all(token.known for token in tokens):
        return _("{form}: not read", form=form)
    return _("{form}: unknown to the model, and not read", form=form)


def largest(values: Iterable[float]) -> float:
    return max(map(abs, values), default=0.0)


def attention_scale(darkest: float) -> Scale:
    return Scale(darkest, percent, ("0%", percent(darkest)), "attention")


def evidence_scale(explanation: Explanation, darkest: float) -> Scale:
    """Red is negative and blue positive, whichever is the target. Other labels get other hues."""
    target, rival = _target(explanation), _rival(explanation)
    plus, minus = "for", "against"
    opposite = _OPPOSITES.get(sentiment(target) or "")
    rivals = explanation.probabilities if rival is None else [rival]
    if opposite and opposite in map(sentiment, rivals):
        plus, minus = _OPPOSITES[opposite], opposite
    if explanation.method == "phrases":
        darkest = max(darkest, _STRONG_PHRASE)
    low = _("against") if rival is None else _short(rival)
    ends = f"{low} {signed(-darkest)}", f"{signed(darkest)} {_short(target) or _('for')}"
    return Scale(darkest, signed, ends, plus, minus, floor=noise_floor(explanation))


def _target(explanation: Explanation) -> str:
    return explanation.target or explanation.label or ""


def _rival(explanation: Explanation) -> str | None:
    """The one label that evidence below zero speaks for, if there is one."""
    others = [label for label in explanation.probabilities if label != _target(explanation)]
    return explanation.against or (others[0] if len(others) == 1 else None)


def _short(label: str) -> str:
    return shorten(label_title(label), 30)


def all_layers(words: Words) -> dict[str, Layer]:
    """Every shading that this explanation has. The first is its usual attention."""
    explanation = words.explanation
    if explanation.hops:
        layers = {"text": text_layer(words), "sentence": _sentence_layer(words)}
        for number, weights in enumerate(explanation.hops, 1):
            layers[f"hop-{number}"] = _hop_layer(words, number, weights)
    else:
        layers = {
            "balanced": _balanced_layer(words),
            "sentence": _sentence_layer(words),
            "text": text_layer(words),
        }
    if has_evidence(explanation):
        layers["evidence"] = evidence_layer(words)
    return layers


def attention_details(words: Words) -> list[Detail]:
    """The tooltip's lines on a word's attention."""
    explanation = words.explanation
    pattern = _("{share} of the text's attention", share="{}")
    details = [Detail(pattern, words.by_word(shares(explanation)), percent)]
    if not explanation.hops and len(words.rows) > 1:
        weights = words.by_word([token.attention for token in explanation.tokens])
        details.append(Detail(_("{share} of its sentence", share="{}"), weights, percent))
    return details


def _attention_layer(words: Words, weights: Sequence[float], title: str, note: str) -> Layer:
    values = words.by_word(weights)
    bars = [sentence.attention for sentence in words.explanation.sentences]
    return Layer(
        values=values,
        bars=bars,
        longest=largest(bars),
        scale=attention_scale(largest(values)),
        title=title,
        note=note if len(bars) > 1 else "",
        bar_title=_("Sum of the words") if words.explanation.hops else _("Sentence attention"),
    )


def text_layer(words: Words) -> Layer:
    """Each word's share of the whole text's attention."""
    if words.explanation.hops:
        title = _("Attention, as the mean of the hops")
        note = _("It reads the text as one sequence: a sentence's bar is the sum over its words.")
    else:
        title = _("Share of the whole text")
        note = _("Word weight times sentence weight. The whole text sums to 100%.")
    return _attention_layer(words, shares(words.explanation), title, note)


def _sentence_layer(words: Words) -> Layer:
    weights = [token.attention for token in words.explanation.tokens]
    note = _("Each row sums to 100%, so the words of a short sentence stand out.")
    return _attention_layer(words, weights, _("Weight within the sentence"), note)


def _balanced_layer(words: Words) -> Layer:
    """Attention that does not favour short sentences.

    Under even attention a share is 1 / (sentences * words in the sentence), which is large in a
    short sentence. Measured against its sentence's top word, it is the same at every length.
    """
    if len(words.rows) == 1:
        return _attention_layer(words, shares(words.explanation), _("Word attention"), "")
    tokens, peaks = words.explanation.tokens, [0.0] * len(words.rows)
    for token in tokens:
        peaks[token.sentence] = max(peaks[token.sentence], token.attention)
    weights = [
        share / (peaks[token.sentence] or 1)
        for share, token in zip(shares(words.explanation), tokens, strict=True)
    ]
    note = _(
        "A sentence's top word is shaded as strongly as its bar is long; the rest in proportion."
    )
    return _attention_layer(words, weights, _("Word attention, scaled by sentence"), note)


def _hop_layer(words: Words, number: int, weights: Sequence[float]) -> Layer:
    note = _("A hop sums to 100% over the text. A sentence's bar is the sum over its words.")
    layer = _attention_layer(words, weights, _("Hop {number}", number=number), note)
    bars, tip = words.by_row(layer.values), _("{share} of this hop", share="{}")
    return replace(layer, bars=bars, longest=largest(bars), tips=(tip, tip))


def evidence_layer(words: Words) -> Layer:
    """The For and against layer: each phrase's evidence, or each word's without phrases."""
    explanation = words.explanation
    values = words.by_word([token.evidence or 0.0 for token in explanation.tokens])
    bars = [
        total if sentence.evidence is None else sentence.evidence
        for sentence, total in zip(explanation.sentences, words.by_row(values), strict=True)
    ]
    phrases: list[range] = []
    unshaded: set[int] = set()
    for phrase in explanation.phrases or ():
        run = words.within(phrase.start, phrase.end)
        if phrases:  # another model's tokens may have joined two phrases' words
            run = range(max(run.start, phrases[-1].stop), run.stop)
        if len(run) > 1:
            phrases.append(run)
        if is_idle_noise(explanation.text, phrase):
            unshaded.update(run)
    values = phrase_totals(values, phrases)
    scale = evidence_scale(explanation, largest(values))
    return Layer(
        values=values,
        bars=bars,
        longest=max(largest(bars), _STRONG_PHRASE if explanation.method == "phrases" else 0),
        scale=scale,
        title=_(
            "Evidence for {label}, in log-odds, by {method}",
            label=target_name(explanation),
            method=method_name(explanation.method),
        ),
        note=_(_EVIDENCE_NOTES.get(explanation.method, "")),
        bar_title=_("Sentence evidence"),
        tips=_evidence_tips(explanation),
        phrases=phrases,
        unshaded=frozenset(unshaded),
        reasons=[
            Reason(text, scale.colour(phrase.evidence) if phrase else "")
            for text, phrase in reason_parts(explanation)
        ],
    )


def phrase_totals(values: Sequence[float], phrases: Iterable[range]) -> list[float]:
    """The words' values, with each word of a phrase given the whole phrase's."""
    totals = [*values]
    for run in phrases:
        totals[run.start : run.stop] = [sum(values[run.start : run.stop])] * len(run)
    return totals


def evidence_amount(explanation: Explanation, value: float) -> str:
    """A number with its meaning, such as "+0.42 toward positive"."""
    above, below = _evidence_tips(explanation)
    return (below if value < 0 else above).replace("{}", signed(value), 1)


def _evidence_tips(explanation: Explanation) -> tuple[str, str]:
    """What a number above zero means, and what one below."""
    target, rival = _short(_target(explanation)) or _("the verdict"), _rival(explanation)
    above = _("{amount} toward {label}", amount="{}", label=target)
    if rival is None:
        return above, _("{amount} against {label}", amount="{}", label=target)
    return above, _("{amount} toward {label}", amount="{}", label=_short(rival))
