"""Finding the reading of a file's weights that gives the user's own numbers.

Readings are tried in rounds, the usual ones first. A round settles it if some reading matches, and
all those that match, or nearly do, agree on other texts.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.importing.conversion import Answers, convert
from han_viz.importing.examples import Example, Text, texts_to_run
from han_viz.importing.fitting import Fitted, padding_ids
from han_viz.importing.readings import (
    QUESTIONS,
    Lengths,
    Reading,
    check_lengths,
    known_reading,
    open_choices,
)
from han_viz.importing.recognition import Recognised, other_routes
from han_viz.importing.wiring import Wiring
from han_viz.limits import MAX_GRID
from han_viz.model import StoredModel, encode
from han_viz.models.assembled.classifier import AssembledClassifier
from han_viz.models.assembled.layout import Choices, Padding
from han_viz.models.assembled.network import Assembled, Batch, Extent, lay_out
from han_viz.models.base import look_up
from han_viz.progress import OnProgress, unreported
from han_viz.text.document import from_forms
from han_viz.text.vocabulary import Vocabulary

MAX_SEARCH_SECONDS = 90

# A reading that matches by chance has others nearly as close. So none that differs may lie in a
# region this many times as large as the one that holds the closest.
_ODDS = 100
_AGREEMENT = 5e-5
_STEPS_AT_ONCE, _MOST_LATER_WIRINGS, _MOST_RIVALS = 12_000, 48, 200
_ATTENTION, _HEAD = ("norm", "activation", "query", "scores"), ("hops", "pooled", "head")
_POWERS = (16, 32, 64, 128, 256, 512)
_TEXT_LENGTHS = sorted({*range(3, 65), *range(70, 300, 10), *range(300, 1001, 50), 75, *_POWERS})
_SENTENCE_LENGTHS = sorted({*range(5, 55, 5), 60, 70, 75, 80, 100, 120, 150, 200, *_POWERS[:4]})
_SENTENCE_COUNTS = (5, 8, 10, 12, 15, 16, 20, 25, 30, 32, 40, 50)

_Reach = Literal["no lengths", "lengths", "rare grids"]  # what a round looks for


class Unsettled(HanVizError):
    """More examples would settle it."""

    def __init__(self, message: str, texts: list[Text]) -> None:
        super().__init__(message)
        self.texts = texts


class _Match(NamedTuple):
    error: float
    reading: Reading
    network: Assembled


@torch.no_grad()
def settle(
    found: Recognised,
    words: Fitted,
    given: Lengths,
    examples: Sequence[Example],
    on_progress: OnProgress = unreported,
    heads: int | None = None,
) -> Reading:
    check_lengths(given, found.architecture == "han")
    classes = len(examples[0].values)
    if found.is_known and not found.family.is_generic and classes == found.classes:
        reading = known_reading(found, words, given)
        answers = Answers([*map(str, range(classes))], "en", "whitespace", heads)
        model = StoredModel(found.file_name, *convert(found, words, answers, reading))
        texts = [encode(model, from_forms(example.sentences)) for example in examples]
        if _error(examples, model.classifier.logits(texts)) <= 1:
            return reading._replace(basis="examples")
    wirings = [wiring for wiring in found.wirings if wiring.classes == classes]
    if classes != found.classes and not wirings:
        raise HanVizError(
            _(
                "The examples have {given:,} numbers each, and {name} has {classes:,} classes. "
                "Give the model's whole output for each text.",
                given=classes,
                name=found.file_name,
                classes=found.classes,
            )
        )
    search = _Search(found, words, given, examples, on_progress)
    for some, reach in _rounds(wirings):
        matches = search.matches(some, reach)
        if any(match.error <= 1 for match in matches):
            return search.agreed(matches)
    raise HanVizError(
        _(
            "None of {count:,} readings of {name} gives those numbers. Check that they come from "
            "this file and this vocabulary, after model.eval(), one text at a time. If the model "
            "pads or cuts a text to a length, give that length. If it has no attention, there is "
            "nothing to draw.",
            count=search.tried + found.is_known,
            name=found.file_name,
        )
        + f" {other_routes()}"
    )


def _rounds(wirings: Sequence[Wiring]) -> Iterator[tuple[list[Wiring], _Reach]]:
    least = min((wiring.oddness for wiring in wirings), default=0)
    usual, odd, odder = (
        [wiring for wiring in wirings if wiring.oddness - least in band]
        for band in ((0,), (1, 2), (3, 4, 5))
    )
    odd, odder = odd[:_MOST_LATER_WIRINGS], odder[:_MOST_LATER_WIRINGS]
    yield from ((usual, "no lengths"), (odd, "no lengths"), (usual, "lengths"))
    yield from ((odder, "no lengths"), (odd[:8], "lengths"), (usual[:8], "rare grids"))


def _error(examples: Sequence[Example], logits: Tensor) -> float:
    return max(float(example.errors(row)) for example, row in zip(examples, logits, strict=True))


class _Search:
    def __init__(
        self,
        found: Recognised,
        words: Fitted,
        given: Lengths,
        examples: Sequence[Example],
        on_progress: OnProgress,
    ) -> None:
        self.found, self.words, self.given, self.on_progress = found, words, given, on_progress
        self.look_up = partial(look_up, Vocabulary(words.forms, words.unknown_id))
        self.examples = sorted(examples, key=lambda example: -example.doubt)
        self.texts = [self._ids(example.sentences) for example in self.examples]
        self.pad_ids = padding_ids(words)
        numbers = len({*map(str, self.texts)}) * (len(examples[0].values) - 1)
        self.nearly = max(2.0, _ODDS ** (1 / numbers))
        self.tried, self.started = 0, time.monotonic()

    def _ids(self, sentences: Text) -> list[list[int]]:
        text = self.look_up(from_forms(sentences))
        if self.words.unknown_id is None and None in text.forms:
            unknown = [word for words in sentences for word in words][text.forms.index(None)]
            raise HanVizError(
                _(
                    "The vocabulary has neither '{word}' nor a row such as <unk>. "
                    "Make the examples of its own words.",
                    word=unknown[:40],
                )
            )
        return [part.tolist() for part in text.ids.split(text.sentence_lengths.tolist())]

    def matches(self, wirings: Sequence[Wiring], reach: _Reach) -> list[_Match]:
        """With those that nearly match. The likeliest come first."""
        found = []
        for has_sentences in (True, False):
            alike = [w for w in wirings if bool(w.parts.sentences) == has_sentences]
            if not alike or (self.given.sentences and not has_sentences):
                continue
            networks = [wiring.network(self.found.theirs) for wiring in alike]
            options = open_choices(alike[0].parts)
            for start in _varied(Choices(), options, ("state", "mask")):
                for extents in self._chunks(has_sentences, start, reach):
                    batch = lay_out([(self.texts[0], e) for e in extents], alike[0].parts, start)
                    states: dict[tuple[str, ...], Tensor] = {}
                    for wiring, network in zip(alike, networks, strict=True):
                        below = ("embedding", "words.encoder")
                        key = tuple(r.theirs for r in wiring.roles if r.ours.startswith(below))
                        if key not in states:
                            states[key] = network.states(batch, start)
                        for choices, row in self._screened(network, batch, states[key], start):
                            reading = Reading(wiring, choices, extents[row], "examples")
                            found.append(_Match(self._error(network, reading), reading, network))
        return [match for match in found if match.error <= self.nearly]

    def _screened(
        self, network: Assembled, batch: Batch, states: Tensor, start: Choices
    ) -> Iterator[tuple[Choices, int]]:
        """On one example, under each extent at once. Each stage runs once for all above it."""
        options = open_choices(network.parts)
        for attending in _varied(start, options, _ATTENTION):
            self._keep_time()
            vectors = network.words.attend(states, batch.words, attending).vectors
            pooled, _bars = network.pool_sentences(vectors[batch.rows], batch.sentences, attending)
            heads = _varied(attending, options, _HEAD)
            logits = torch.stack([network.classify(pooled, choices) for choices in heads])
            errors = self.examples[0].errors(logits)
            self.tried += errors.numel()
            yield from ((heads[h], row) for h, row in (errors <= self.nearly).nonzero().tolist())

    def _error(self, network: Assembled, reading: Reading) -> float:
        self._keep_time()
        texts = [(text, reading.extent) for text in self.texts]
        batch = lay_out(texts, network.parts, reading.choices)
        return _error(self.examples, network(batch, reading.choices).logits)

    def _keep_time(self) -> None:
        share = (time.monotonic() - self.started) / MAX_SEARCH_SECONDS
        if share > 1:
            raise HanVizError(
                _(
                    "No reading of {name} was settled in {seconds} seconds, which is the limit. "
                    "Give the lengths that it reads, or 0 for none, and short examples.",
                    name=self.found.file_name,
                    seconds=MAX_SEARCH_SECONDS,
                )
                + f" {other_routes()}"
            )
        self.on_progress(share**0.5)

    def _chunks(
        self, has_sentences: bool, choices: Choices, reach: _Reach
    ) -> Iterator[list[Extent]]:
        chunk, rows = list[Extent](), 0
        for extent in dict.fromkeys(self._extents(has_sentences, choices, reach)):
            height = len(self.texts[0]) if has_sentences else 1
            if choices.state == "carried":
                height = extent.max_sentences or height
            if chunk and (rows + height) * (extent.max_words or 1) > _STEPS_AT_ONCE:
                yield chunk
                chunk, rows = [], 0
            chunk.append(extent)
            rows += height
        yield from filter(None, [chunk])

    def _extents(self, has_sentences: bool, choices: Choices, reach: _Reach) -> Iterator[Extent]:
        """All that can differ under this mask, the narrowest first."""
        mask, given, finds = choices.mask, self.given, reach != "no lengths"
        is_carried = choices.state == "carried"
        if finds and is_carried and (mask, reach) != ("none", "rare grids"):
            return  # too slow for how rare it is
        lengths = [[*map(len, t)] if has_sentences else [sum(map(len, t))] for t in self.texts]
        longest, most = max(map(max, lengths)), max(map(len, lengths))
        usual = _SENTENCE_LENGTHS if has_sentences else _TEXT_LENGTHS
        widths = _lengths(given.words, usual if finds else (), longest)
        heights = _lengths(given.sentences, _SENTENCE_COUNTS if finds * has_sentences else (), most)
        sides = ("right", "left") if mask in ("none", "attention") else ("right",)
        for (words, to_words), (sentences, to_sentences) in product(widths, heights):
            is_new = (words or 0, sentences or 0) != (given.words or 0, given.sentences or 0)
            is_fixed = to_words or to_sentences
            if is_new != finds or (is_fixed if mask == "both" else not (is_fixed or has_sentences)):
                continue
            if is_fixed and (words or 1) * (sentences or 1) > MAX_GRID:
                continue
            for side, row in product(sides, self.pad_ids[: 2 if len(sides) > 1 else 1]):
                oddities = has_sentences * (
                    is_carried + (side == "left") + (row != self.pad_ids[0])
                )
                if finds and oddities != (reach == "rare grids"):
                    continue
                ends = [side == "left" and not has_sentences]
                ends += [not ends[0]] * (not has_sentences and longest > (words or longest))
                fields = {"id": row, "side": side, "to_max_words": to_words}
                for end in ends:
                    rest = {"to_max_sentences": to_sentences, "keeps_end": end}
                    yield Extent(sentences, words, Padding.model_validate(fields | rest))

    def agreed(self, matches: Sequence[_Match]) -> Reading:
        best = next(match for match in matches if match.error <= 1)
        farthest = max(1.0, self.nearly * min(match.error for match in matches))
        matches = [match for match in matches if match.error <= farthest]
        has_sentences = bool(best.network.sentences)
        probes = texts_to_run(self.words, has_sentences, seed=1)
        if has_sentences and all(len({*map(len, text)}) == 1 for text in self.texts):
            raise Unsettled(
                _(
                    "The examples cannot show how {name} joins and pads its sentences. "
                    "Add a text whose sentences differ in length.",
                    name=self.found.file_name,
                ),
                probes,
            )
        ours, step = self._numbers(best, probes), len(matches) // _MOST_RIVALS + 1
        rivals = [
            match.reading
            for match in matches[::step]
            if match.reading.extent[:2] != best.reading.extent[:2]
            or (theirs := self._numbers(match, probes)).shape != ours.shape
            or not (theirs - ours).abs().max() <= _AGREEMENT
        ]
        if not rivals:
            return best.reading
        differing = {name: None for rival in rivals for name in _differences(best.reading, rival)}
        raise Unsettled(
            _(
                "The examples fit several readings of {name}, which differ on other texts. Still "
                "open: {choices}. Add more texts, with every decimal that your code prints, and "
                "give any length that it pads to.",
                name=self.found.file_name,
                choices="; ".join(differing),
            ),
            probes,
        )

    def _numbers(self, match: _Match, probes: Sequence[Text]) -> Tensor:
        """Every probability and attention weight."""
        _wiring, choices, extent, _basis = match.reading
        classifier = AssembledClassifier(match.network, self.look_up, choices, extent)
        texts = [classifier.encode(from_forms(text)) for text in probes]
        outputs = classifier.outputs([text for text in texts if len(text.ids)])
        parts = [part for o in outputs for part in (o.logits.softmax(0), o.attention.flatten())]
        return torch.cat([torch.zeros(1), *parts])


def _lengths(
    given: int | None, usual: Sequence[int], longest: int
) -> list[tuple[int | None, bool]]:
    """Each with whether a shorter text is padded to it."""
    if given is not None:
        return [(given, False), (given, True)] if given else [(None, False)]
    found = [(n, is_fixed) for n in usual for is_fixed in (False, True) if is_fixed or n < longest]
    return [(None, False), *found]


def _varied(
    choices: Choices, options: dict[str, tuple[str, ...]], names: Sequence[str]
) -> list[Choices]:
    names = [name for name in names if name in options]
    return [
        choices.model_copy(update=dict(zip(names, values, strict=True)))
        for values in product(*(options[name] for name in names))
    ]


def _differences(first: Reading, second: Reading) -> Iterator[str]:
    parts: dict[str, Callable[[Reading], Any]] = {
        _("The tensors' roles"): lambda reading: id(reading.wiring),
        _("Lengths"): lambda reading: reading.extent[:2],
        _("Padding"): lambda reading: reading.extent.padding,
    }
    yield from (title for title, part in parts.items() if part(first) != part(second))
    for name in QUESTIONS.keys() - {"side"}:
        if getattr(first.choices, name) != getattr(second.choices, name):
            yield _(QUESTIONS[name][0])
