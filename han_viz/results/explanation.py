"""One model's reading of one text, and its JSON. docs/formats.md describes each field."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field, TypeAdapter, ValidationError

from han_viz.errors import HanVizError, describe
from han_viz.results.notebook import Displayed
from han_viz.results.notices import notices

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1

Method = Literal["attention", "phrases", "contribution", "occlusion", "gradients"]

_Index = Annotated[int, Field(ge=0)]
_Number = Annotated[float, Field(allow_inf_nan=False)]
_Weight = Annotated[float, Field(ge=0, le=1.001)]  # a writer may have rounded upward


@dataclass(frozen=True, slots=True)
class ModelInfo:
    name: str = "model"
    architecture: str | None = None
    language: str | None = None
    caution: str | None = None  # a reason to doubt every number of this model


@dataclass(frozen=True, slots=True)
class Sentence:
    start: _Index
    end: _Index
    attention: _Weight  # sums to 1 over the text
    evidence: _Number | None = None


@dataclass(frozen=True, slots=True)
class Token:
    start: _Index  # code points into the text, end exclusive
    end: _Index
    sentence: _Index
    attention: _Weight  # sums to 1 over its sentence
    evidence: _Number | None = None
    form: str = ""  # what the model saw
    known: bool = True
    read: bool = True
    corrected: bool = False  # it was taken for a typo, and read as `form`


@dataclass(frozen=True, slots=True)
class Phrase:
    """One word, or several that act together. Its tokens share its evidence equally."""

    start: _Index
    end: _Index
    evidence: _Number


@dataclass(frozen=True, slots=True)
class WhatIf:
    """The numbers are those of a shorter text, laid over the one that words were struck from."""

    text: str  # what the model was given
    probabilities: dict[str, _Weight]  # with nothing struck out
    struck: tuple[tuple[_Index, _Index], ...]  # spans of the explanation's text


@dataclass(frozen=True, kw_only=True)
class Explanation(Displayed):
    """The verdict on a text, and the attention behind it. A notebook shows it as a heatmap."""

    text: str
    model: ModelInfo = ModelInfo()
    label: str | None = None
    probabilities: dict[str, _Weight] = field(default_factory=dict)
    method: str = "attention"
    target: str | None = None
    against: str | None = None  # the label that the target is weighed against; by default, all
    unexplained: _Number | None = None  # by what share the evidence's sum misses its change
    base_log_odds: _Number | None = None  # the baseline: the log-odds before any contribution
    outside_evidence: _Number | None = None  # the contribution of padding and special tokens
    what_if: WhatIf | None = field(default=None, repr=False)
    outside_attention: _Weight = 0.0
    sentences: tuple[Sentence, ...] = field(repr=False)
    tokens: tuple[Token, ...] = field(repr=False)
    phrases: tuple[Phrase, ...] | None = field(default=None, repr=False)  # in the text's order
    hops: tuple[tuple[_Weight, ...], ...] | None = field(default=None, repr=False)
    hop_evidence: tuple[tuple[_Number, ...], ...] | None = field(default=None, repr=False)

    @property
    def notices(self) -> list[str]:
        """Reasons to distrust this explanation, as plain text. Every picture repeats them."""
        return notices(self)

    def to_json(self) -> str:
        """The explanation as JSON, which `from_json` reads back."""
        fields = {
            "format_version": FORMAT_VERSION,
            **_adapter().dump_python(self),
            "notices": self.notices,
        }
        return json.dumps(fields, ensure_ascii=False)

    @classmethod
    def from_json(cls, source: str | bytes) -> "Explanation":
        """Read what `to_json`, or another program, wrote. Unknown keys are ignored."""
        try:
            fields = json.loads(
                source.removeprefix("\ufeff") if isinstance(source, str) else source
            )
            version = fields.get("format_version") if isinstance(fields, dict) else None
            if not isinstance(version, int) or version < 1:
                raise _invalid("it has no format_version")
            if version > FORMAT_VERSION:
                raise HanVizError(
                    f"The explanation has format {version}, and this release reads up to "
                    f"{FORMAT_VERSION}. Upgrade han-viz."
                )
            explanation = _adapter().validate_python(
                {k: v for k, v in fields.items() if v is not None}
            )
            # A lone surrogate could not be written anywhere.
            json.dumps(_adapter().dump_python(explanation), ensure_ascii=False).encode("utf-8")
        except ValidationError as error:
            raise _invalid(describe(error)) from error
        except (ValueError, RecursionError) as error:
            raise _invalid(error) from error
        _check_spans(explanation)
        tokens = (
            replace(t, form=t.form or explanation.text[t.start : t.end]) for t in explanation.tokens
        )
        return replace(explanation, tokens=tuple(tokens))

    def to_frame(self) -> "pd.DataFrame":
        """A row for each token, with the columns of the CSV export."""
        import pandas as pd

        header, *rows = token_rows(self)
        return pd.DataFrame(rows, columns=[*header])


def shares(explanation: Explanation) -> list[float]:
    """Each token's share of the whole text's attention."""
    return [
        token.attention * explanation.sentences[token.sentence].attention
        for token in explanation.tokens
    ]


def token_rows(explanation: Explanation) -> Iterator[Sequence[object]]:
    hops, signed = explanation.hops or (), explanation.hop_evidence or ()
    yield [
        *("sentence", "start", "end", "token", "form", "known", "read"),
        *("attention", "sentence_attention", "share", "evidence", "sentence_evidence"),
        *(f"hop_{number}" for number in range(1, len(hops) + 1)),
        *(f"hop_evidence_{number}" for number in range(1, len(signed) + 1)),
    ]
    for index, (token, share) in enumerate(
        zip(explanation.tokens, shares(explanation), strict=True)
    ):
        sentence = explanation.sentences[token.sentence]
        yield [
            *(token.sentence, token.start, token.end, explanation.text[token.start : token.end]),
            *(token.form, token.known, token.read, token.attention, sentence.attention, share),
            *(token.evidence, sentence.evidence, *(hop[index] for hop in (*hops, *signed))),
        ]


def has_evidence(explanation: Explanation) -> bool:
    return any(token.evidence is not None for token in explanation.tokens)


@cache
def _adapter() -> TypeAdapter[Explanation]:
    return TypeAdapter(Explanation)


def _invalid(cause: object) -> HanVizError:
    return HanVizError(
        f"This is not a han-viz explanation ({cause}). docs/formats.md describes the JSON."
    )


def _check_spans(explanation: Explanation) -> None:
    if not explanation.tokens:
        raise _invalid("it has no tokens")
    end = 0
    for index, sentence in enumerate(explanation.sentences):
        if not end <= sentence.start <= sentence.end <= len(explanation.text):
            raise _invalid(f"sentence {index} is out of order or outside the text")
        end = sentence.end
    start = 0
    for index, token in enumerate(explanation.tokens):
        if token.sentence >= len(explanation.sentences):
            raise _invalid(f"token {index} names a sentence that is not there")
        sentence = explanation.sentences[token.sentence]
        if not max(start, sentence.start) <= token.start < token.end <= sentence.end:
            raise _invalid(f"token {index} is out of order or outside its sentence")
        start = token.start
    end = 0
    for index, phrase in enumerate(explanation.phrases or ()):
        if not end <= phrase.start < phrase.end <= len(explanation.text):
            raise _invalid(f"phrase {index} is out of order or outside the text")
        end = phrase.end
    if not any(shares(explanation)):
        raise _invalid("all its attention is 0")
    for hops in explanation.hops, explanation.hop_evidence:
        if hops is not None and {*map(len, hops)} != {len(explanation.tokens)}:
            raise _invalid("each hop must have one weight for each token")
    if explanation.hop_evidence and len(explanation.hop_evidence) != len(explanation.hops or ()):
        raise _invalid("hop_evidence must have a row for each hop")
