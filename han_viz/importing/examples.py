"""What the user's own code answers for a few texts."""

import json
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor

from han_viz.errors import HanVizError
from han_viz.i18n import _

MAX_EXAMPLES, MAX_EXAMPLE_WORDS, MAX_EXAMPLE_BYTES = 40, 2_000, 2_000_000

Sentences = tuple[tuple[str, ...], ...]
Kind = Literal["logits", "probabilities", "either"]

_NOISE = 2e-5  # of float32, in logits of size 1, between two machines' orders of summing
_FEWEST_DECIMALS = 4
_ANSWER_KEYS = ("probabilities", "logits", "scores")
_FORM = '[{"text": "A fine film. Yes!", "probabilities": [0.1834, 0.8166]}]'


class Example(NamedTuple):
    """A text as it was typed, or already cut into sentences of words, and the numbers for it."""

    text: str | Sentences
    values: Tensor  # [classes]; a single number is the second of two
    rounding: Tensor  # the most that printing may have changed each
    kind: Kind  # either: single numbers between 0 and 1, which were not given a name

    def errors(self, logits: Tensor) -> Tensor:
        """The error [...] of logits [..., classes], in units of what rounding can account for."""
        logits = logits.double()
        noise = _NOISE * (logits.amax(-1, True) - logits.amin(-1, True)).clamp(min=1)
        if self.kind == "logits":
            return self._logit_errors(logits, self.values, noise)
        ours = logits.softmax(-1)
        allowed = self.rounding + noise * ours * (1 - ours) + 2e-7 * ours
        errors = ((ours - self.values).abs() / allowed).amax(-1).nan_to_num(torch.inf)
        if self.kind == "either":
            as_logits = torch.tensor([0, self.values[1]], dtype=torch.float64)
            return errors.minimum(self._logit_errors(logits, as_logits, noise))
        return errors

    def _logit_errors(self, logits: Tensor, theirs: Tensor, noise: Tensor) -> Tensor:
        gaps = logits - theirs
        gaps = gaps - gaps.mean(-1, True)  # a log-softmax shifts them all
        return (gaps.abs() / (2 * self.rounding.max() + noise)).amax(-1).nan_to_num(torch.inf)

    @property
    def is_saturated(self) -> bool:
        """Whether the verdict is so sure that many networks would round to the same numbers."""
        return self.kind != "logits" and float(self.values.max()) > 0.995

    @property
    def as_typed(self) -> str:
        if isinstance(self.text, str):
            return self.text
        return " ".join(word for sentence in self.text for word in sentence)


def looks_like_examples(text: str) -> bool:
    """Whether JSON starts as examples do, and not as an explanation or a vocabulary."""
    answer = r'"(?:probabilities|logits|scores)"\s*:\s*'
    in_a_list = rf'\s*\[\s*\{{\s*(?:"text"\s*:\s*"|"sentences"\s*:\s*\[|{answer})'
    alone = rf'\s*\{{\s*(?:"text"\s*:\s*"(?:\\.|[^"\\])*+"\s*,\s*)?{answer}\['
    cut = r'\s*\{\s*"sentences"\s*:\s*\[\s*[\["]'
    return bool(re.match(f"{in_a_list}|{alone}|{cut}", text) and re.search(answer, text))


def read_examples(text: str, name: str) -> list[Example]:
    """The examples in JSON, as the lines to run print it."""
    try:
        if len(text) > MAX_EXAMPLE_BYTES:
            raise _too_many()
        given = json.loads(text, parse_float=Decimal, parse_int=Decimal)
        if not (isinstance(given, list) and given):
            given = [given]
        if len(given) > MAX_EXAMPLES:
            raise _too_many()
        entries = [_entry(each) for each in given]
        if len({len(entry.numbers) for entry in entries}) > 1:
            raise ValueError(_("the answers have different counts of numbers"))
        return _with_rounding(entries)
    except (ValueError, RecursionError, ArithmeticError) as error:
        raise HanVizError(
            _(
                "{name} cannot be read as examples: {cause}. The form is {form}",
                name=name,
                cause=error,
                form=_FORM,
            )
        ) from error


class _Entry(NamedTuple):
    text: str | Sentences
    numbers: list[Decimal]  # with the digits that were printed
    key: str  # one of _ANSWER_KEYS


def _too_many() -> ValueError:
    return ValueError(
        _(
            "the limit is {texts} texts of {words:,} words",
            texts=MAX_EXAMPLES,
            words=MAX_EXAMPLE_WORDS,
        )
    )


def _incomplete() -> ValueError:
    return ValueError(_("each needs a text, and probabilities or logits"))


def _entry(given: Any) -> _Entry:
    keys = [key for key in _ANSWER_KEYS if isinstance(given, dict) and key in given]
    if not keys:
        raise _incomplete()
    numbers = given[keys[0]]
    while isinstance(numbers, list) and len(numbers) == 1:  # a batch of one
        numbers = numbers[0]
    if not isinstance(numbers, list):
        numbers = [numbers]
    if not numbers or not all(isinstance(n, Decimal) and n.adjusted() < 30 for n in numbers):
        raise _incomplete()
    return _Entry(_text(given), numbers, keys[0])


def _text(given: dict[str, Any]) -> str | Sentences:
    if isinstance(text := given.get("text"), str) and text.strip():
        if len(text.split()) > MAX_EXAMPLE_WORDS or len(text) > 10 * MAX_EXAMPLE_WORDS:
            raise _too_many()
        return text
    sentences: Any = given.get("sentences")
    if _is_words(sentences):
        sentences = [sentences]
    if not (isinstance(sentences, list) and all(map(_is_words, sentences)) and any(sentences)):
        raise _incomplete()
    if sum(map(len, sentences)) > MAX_EXAMPLE_WORDS:
        raise _too_many()
    return tuple(tuple(words) for words in sentences)


def _is_words(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(word, str) for word in value)


def _kind(entries: Sequence[_Entry]) -> Kind:
    key = entries[0].key
    if not all(0 <= number <= 1 for entry in entries for number in entry.numbers):
        return "logits"
    if len(entries[0].numbers) == 1:
        kinds: dict[str, Kind] = {"logits": "logits", "probabilities": "probabilities"}
        return kinds.get(key, "either")
    if all(abs(float(sum(entry.numbers)) - 1) < 0.002 for entry in entries):
        return "probabilities"  # whatever they are called
    if key == "probabilities":
        raise ValueError(_("its probabilities do not sum to 1; give the logits instead"))
    return "logits"


def _with_rounding(entries: Sequence[_Entry]) -> list[Example]:
    """Numbers are printed to so many decimals or to so many digits, and may lose last zeros."""
    every = [number for entry in entries for number in entry.numbers]
    decimals = min(30, max(-int(number.as_tuple().exponent) for number in every))
    digits = max(len(number.as_tuple().digits) for number in every)
    if decimals < _FEWEST_DECIMALS:
        raise ValueError(
            _("its numbers are too round to check a model by; give 4 decimals or more")
        )

    def rounding_of(number: Decimal) -> float:
        last_place = max(-decimals, number.adjusted() + 1 - digits) if number else -decimals
        return 0.5 * 10.0**last_place

    kind, examples = _kind(entries), []
    for text, numbers, _key in entries:
        values = torch.tensor([*map(float, numbers)], dtype=torch.float64)
        rounding = torch.tensor([*map(rounding_of, numbers)], dtype=torch.float64)
        if len(values) == 1:
            first = torch.zeros_like(values) if kind == "logits" else 1 - values
            values, rounding = torch.cat([first, values]), rounding.repeat(2)
        examples.append(Example(text, values, rounding, kind))
    return examples
