"""What the user's own code answers for a few texts, and the lines that print it."""

import json
import random
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import torch
from torch import Tensor

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.importing.fitting import Fitted

MAX_EXAMPLES, MAX_EXAMPLE_WORDS, MAX_EXAMPLE_BYTES = 20, 2_000, 2_000_000

Text = list[list[str]]

_NOISE = 2e-5  # of float32, in logits of size 1, between two machines' orders of summing
_FEWEST_DECIMALS = 4
_SHAPES = {
    True: ((5, 2, 4), (3, 7), (2, 6, 3, 4)),  # the lengths of sentences
    False: ((6,), (9,), (13,)),
}
_FORM = '[{"sentences": [["a", "fine", "film"], ["yes"]], "probabilities": [0.1834, 0.8166]}]'


class Example(NamedTuple):
    sentences: Text
    values: Tensor  # [classes]
    rounding: Tensor  # the most that printing may have changed each
    are_logits: bool

    def errors(self, logits: Tensor) -> Tensor:
        """[..., classes] -> [...], in units of what rounding and float32 can account for."""
        logits = logits.double()
        noise = _NOISE * (logits.amax(-1, True) - logits.amin(-1, True)).clamp(min=1)
        if self.are_logits:  # which a log-softmax shifts
            gaps, allowed = logits - self.values, 2 * self.rounding.max() + noise
            gaps = gaps - gaps.mean(-1, True)
        else:
            ours = logits.softmax(-1)
            gaps = ours - self.values
            allowed = self.rounding + noise * ours * (1 - ours) + 2e-7 * ours
        return (gaps.abs() / allowed).amax(-1).nan_to_num(torch.inf)

    @property
    def doubt(self) -> float:
        """High for a verdict that is unsure, which tells readings apart best."""
        return 1.0 if self.are_logits else 1 - float(self.values.max())


def looks_like_examples(text: str) -> bool:
    start = r'\s*\[?\s*\{\s*"(?:sentences"\s*:\s*\[\s*[\["]|(?:probabilities|logits)"\s*:\s*\[)'
    return bool(re.match(start, text))


def read_examples(text: str, name: str) -> list[Example]:
    try:
        if len(text) > MAX_EXAMPLE_BYTES:
            raise _too_many()
        given = json.loads(text, parse_float=Decimal, parse_int=Decimal)
        listed = [*map(_fields, given if isinstance(given, list) and given else [given])]
        if len(listed) > MAX_EXAMPLES:
            raise _too_many()
        if len({len(numbers) for _text, numbers, _kind in listed}) > 1:
            raise ValueError(_("the answers have different counts of numbers"))
        return _with_rounding(listed)
    except (ValueError, RecursionError, ArithmeticError) as error:
        raise HanVizError(
            _(
                "{name} cannot be read as examples: {cause}. The form is {form}",
                name=name,
                cause=error,
                form=_FORM,
            )
        ) from error


def _too_many() -> ValueError:
    return ValueError(
        _(
            "the limit is {texts} texts of {words:,} words",
            texts=MAX_EXAMPLES,
            words=MAX_EXAMPLE_WORDS,
        )
    )


def _fields(given: Any) -> tuple[Text, list[Decimal], bool]:
    if not isinstance(given, dict):
        raise ValueError(_("each needs sentences, and probabilities or logits"))
    text, numbers = given.get("sentences"), given.get("probabilities", given.get("logits"))
    if isinstance(text, list) and all(isinstance(word, str) for word in text):
        text = [text]
    while isinstance(numbers, list) and len(numbers) == 1:  # a batch of one
        numbers = numbers[0]
    numbers = numbers if isinstance(numbers, list) else [numbers]
    if not (
        isinstance(text, list)
        and all(isinstance(s, list) and all(isinstance(word, str) for word in s) for s in text)
        and any(text)
        and numbers
        and all(isinstance(number, Decimal) and number.adjusted() < 30 for number in numbers)
    ):
        raise ValueError(_("each needs sentences, and probabilities or logits"))
    if sum(map(len, text)) > MAX_EXAMPLE_WORDS:
        raise _too_many()
    return text, numbers, "probabilities" not in given


def _with_rounding(listed: Sequence[tuple[Text, list[Decimal], bool]]) -> list[Example]:
    """Numbers are printed to so many decimals or to so many digits, and may lose last zeros."""
    every = [number for _text, numbers, _kind in listed for number in numbers]
    decimals = min(30, max(-int(number.as_tuple().exponent) for number in every))
    digits = max(len(number.as_tuple().digits) for number in every)
    if decimals < _FEWEST_DECIMALS:
        raise ValueError(
            _("its numbers are too round to check a model by; give 4 decimals or more")
        )
    are_shares = all(0 <= number <= 1 for number in every)
    if len(listed[0][1]) == 1:
        are_logits = not are_shares or any(kind for _text, _numbers, kind in listed)
    else:  # whatever they are called, only probabilities sum to 1
        are_logits = not (
            are_shares and all(abs(float(sum(n)) - 1) < 0.002 for _text, n, _kind in listed)
        )
        if are_shares and are_logits and not listed[0][2]:
            raise ValueError(_("its probabilities do not sum to 1; give the logits instead"))
    examples = []
    for text, numbers, _kind in listed:
        places = [max(-decimals, n.adjusted() + 1 - digits if n else -decimals) for n in numbers]
        values, rounding = [*map(float, numbers)], [0.5 * 10.0**place for place in places]
        if len(values) == 1:
            values, rounding = [0 if are_logits else 1 - values[0], values[0]], rounding * 2
        pair = (torch.tensor(part, dtype=torch.float64) for part in (values, rounding))
        examples.append(Example(text, next(pair), next(pair), are_logits))
    return examples


def texts_to_run(words: Fitted, has_sentences: bool, seed: int = 0) -> list[Text]:
    """Of the model's own words, in sentences of unequal length, which show how it pads."""
    plain = [form for form in words.forms[:300] if re.fullmatch(r"\w+(?:/\w+)?", form)]
    plain = [form for form in plain if not re.fullmatch(r"_.*|[A-Z]{3}", form)]
    plain = plain or [*filter(str.strip, words.forms)][:300] or ["a"]
    chance = random.Random(seed)
    return [
        [chance.choices(plain, k=length + seed) for length in shape]
        for shape in _SHAPES[has_sentences]
    ]


def lines_to_run(texts: Sequence[Text]) -> str:
    listed = "".join(f"    {json.dumps(text, ensure_ascii=False)},\n" for text in texts)
    prepare = _("as in training: the words' ids, any padding, a batch of one")
    answer = _('call it "probabilities" after a sigmoid')
    return (
        f"import json\n\ntexts = [\n{listed}]\nmodel.cpu().eval()\nexamples = []\n"
        f"for sentences in texts:\n    # {prepare}\n    scores = model(prepare(sentences))\n"
        f"    # {answer}\n"
        '    examples.append({"sentences": sentences, "logits": scores.flatten().tolist()})\n'
        "print(json.dumps(examples))"
    )
