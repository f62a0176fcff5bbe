"""One model's reading of one text, and its JSON. docs/formats.md describes each field."""

import json
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter, ValidationError

from han_viz.errors import HanVizError
from han_viz.validation import describe

FORMAT_VERSION = 1
MOST_UNEXPLAINED = 0.05

Method = Literal["attention", "occlusion", "gradients"]

_Index = Annotated[int, Field(ge=0)]
_Number = Annotated[float, Field(allow_inf_nan=False)]
_Weight = Annotated[float, Field(ge=0, le=1.001)]  # a writer may have rounded upward


@dataclass(frozen=True, slots=True)
class ModelInfo:
    name: str = "model"
    architecture: str | None = None
    language: str | None = None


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


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """The verdict on a text, and the attention behind it. A notebook shows it as a heatmap."""

    text: str
    model: ModelInfo = ModelInfo()
    label: str | None = None
    probabilities: dict[str, _Weight] = field(default_factory=dict)
    method: str = "attention"
    target: str | None = None
    unexplained: _Number | None = None  # by what share the gradients' sum misses their change
    outside_attention: _Weight = 0.0
    sentences: tuple[Sentence, ...] = field(repr=False)
    tokens: tuple[Token, ...] = field(repr=False)
    hops: tuple[tuple[_Weight, ...], ...] | None = field(default=None, repr=False)

    def to_json(self) -> str:
        fields = {"format_version": FORMAT_VERSION, **_adapter().dump_python(self)}
        if self.unexplained is None:
            del fields["unexplained"]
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
            seen = _adapter().validate_python({k: v for k, v in fields.items() if v is not None})
            seen.to_json().encode()  # a lone surrogate could not be written anywhere
        except ValidationError as error:
            raise _invalid(describe(error)) from error
        except (ValueError, RecursionError) as error:
            raise _invalid(error) from error
        _check_spans(seen)
        tokens = (replace(t, form=t.form or seen.text[t.start : t.end]) for t in seen.tokens)
        return replace(seen, tokens=tuple(tokens))

    def _repr_html_(self) -> str:
        from han_viz.render.export import to_fragment

        return to_fragment(self)


def shares(seen: Explanation) -> list[float]:
    """Each token's share of the whole text's attention."""
    return [token.attention * seen.sentences[token.sentence].attention for token in seen.tokens]


def has_evidence(seen: Explanation) -> bool:
    return any(token.evidence is not None for token in seen.tokens)


@cache
def _adapter() -> TypeAdapter[Explanation]:
    return TypeAdapter(Explanation)


def _invalid(cause: object) -> HanVizError:
    return HanVizError(
        f"This is not a han-viz explanation ({cause}). docs/formats.md describes the JSON."
    )


def _check_spans(seen: Explanation) -> None:
    if not seen.tokens:
        raise _invalid("it has no tokens")
    end = 0
    for index, sentence in enumerate(seen.sentences):
        if not end <= sentence.start <= sentence.end <= len(seen.text):
            raise _invalid(f"sentence {index} is out of order or outside the text")
        end = sentence.end
    start = 0
    for index, token in enumerate(seen.tokens):
        if token.sentence >= len(seen.sentences):
            raise _invalid(f"token {index} names a sentence that is not there")
        sentence = seen.sentences[token.sentence]
        if not max(start, sentence.start) <= token.start < token.end <= sentence.end:
            raise _invalid(f"token {index} is out of order or outside its sentence")
        start = token.start
    if seen.hops is not None and {len(hop) for hop in seen.hops} != {len(seen.tokens)}:
        raise _invalid("each hop must have one weight for each token")
