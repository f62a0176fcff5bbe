"""Everything in a checkpoint but the weights. Reading it does not import torch."""

import json
from typing import Annotated, BinaryIO, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, model_validator

from han_viz.errors import HanVizError, describe
from han_viz.limits import (
    MAX_BERT_LAYERS,
    MAX_BERT_WINDOW,
    MAX_GRID,
    MAX_HOPS,
    MAX_LAYERS,
    MAX_PARAMETERS,
)
from han_viz.text.document import TokenizerName
from han_viz.text.language import Language

FORMAT_VERSION = 2  # the defaults of the keys that version 2 added are version 1's networks
METADATA_KEY = "han_viz"  # one key: with several, the file's bytes differ from run to run
_LONGEST_HEADER = 100_000_000  # the safetensors format's own limit

Architecture = Literal["han", "sase"]
_Size = Annotated[int, Field(gt=0, le=MAX_PARAMETERS)]
_Layers = Annotated[int, Field(gt=0, le=MAX_LAYERS)]


class Sizes(BaseModel):
    """As in NetworkConfig."""

    model_config = ConfigDict(frozen=True)

    embedding: _Size
    hidden: _Size
    attention: _Size
    classifier: Annotated[int, Field(ge=0, le=MAX_PARAMETERS)]
    hops: Annotated[int, Field(gt=0, le=MAX_HOPS)] = 1
    layers: _Layers | None = None
    sentence_layers: _Layers = 1
    sentence_hidden: _Size | None = None
    sentence_attention: _Size | None = None


class Encoder(BaseModel):
    """A BERT, as in BertSizes, with its tokenizer in the JSON of Hugging Face's tokenizers."""

    model_config = ConfigDict(frozen=True)

    layers: Annotated[int, Field(gt=0, le=MAX_BERT_LAYERS)]
    heads: _Size
    intermediate: _Size
    positions: Annotated[int, Field(gt=2, le=MAX_BERT_WINDOW)]
    token_types: _Size
    activation: Literal["gelu", "gelu_new", "relu", "silu", "swish"]
    epsilon: Annotated[float, Field(gt=0, lt=1)]
    first_id: Annotated[int, Field(ge=0)]
    last_id: Annotated[int, Field(ge=0)]
    tokenizer: str


class Metadata(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format_version: int = FORMAT_VERSION
    architecture: Architecture
    sizes: Sizes
    cell: Literal["lstm", "gru"] = "lstm"
    activation: Literal["relu", "tanh"] = "relu"
    max_sentences: _Size | None = None  # HAN reads no further
    max_words: _Size | None = None  # of each sentence for HAN, of the text for SASE
    padded: bool = False  # a HAN that pads every text to those two lengths, and masks nothing
    language: Language
    tokenizer: TokenizerName
    forgives_typos: bool = False  # an unknown word may be read as a known one that is a slip away
    stands_in: bool = False  # the tokenizer is not the one that it was trained with
    labels: Annotated[list[str], Field(min_length=2)]
    temperature: Annotated[float, Field(ge=1e-3)] = 1.0  # the class scores are divided by it
    description: str = ""  # one line on what the model was trained for
    caution: str = ""  # goes with every explanation
    training: dict[str, JsonValue] = {}  # the data and the recipe
    figures: dict[str, float] = {}  # measured on the saved weights
    unknown_id: Annotated[int, Field(ge=0)] | None = 0  # None: unknown words are left out
    vocabulary: list[str]
    encoder: Encoder | None = None

    @property
    def grid(self) -> tuple[int, int] | None:
        return (self.max_sentences or 0, self.max_words or 0) if self.padded else None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if (self.unknown_id or 0) >= len(self.vocabulary):
            raise ValueError("unknown_id is not in the vocabulary")
        if len(set(self.labels)) < len(self.labels):
            raise ValueError("two labels are the same")
        if self.grid and not 0 < self.grid[0] * self.grid[1] <= MAX_GRID:
            raise ValueError(
                f"it pads every text, so its sentences times its words must be 1 to {MAX_GRID:,}"
            )
        if bert := self.encoder:
            if self.architecture != "han" or self.padded:
                raise ValueError("only a HAN that masks its padding can have a BERT")
            if self.sizes.embedding % bert.heads:
                raise ValueError(f"the heads must divide the BERT's width, {self.sizes.embedding}")
            if max(bert.first_id, bert.last_id) >= len(self.vocabulary):
                raise ValueError("a special token is not in the vocabulary")
        return self


def damaged(name: str, cause: object) -> HanVizError:
    return HanVizError(
        f"{name} is not a usable han-viz checkpoint ({cause}). Use a whole file written by "
        "han-viz train or han-viz import, which converts the checkpoints of other code."
    )


def is_safetensors(start: bytes) -> bool:
    """A file of that format starts with its header's length, in 8 bytes, and then the header."""
    return start[8:9] == b"{" and int.from_bytes(start[:8], "little") <= _LONGEST_HEADER


def _stored_metadata(stream: BinaryIO, name: str) -> str | None:
    """None for another program's weights. The library reads a header only from a file on disk."""
    stream.seek(0)
    start = stream.read(9)
    if not is_safetensors(start):
        raise damaged(name, "it is not a .safetensors file")
    stream.seek(8)
    try:
        header = json.loads(stream.read(int.from_bytes(start[:8], "little")))
        stored = (header.get("__metadata__") or {}).get(METADATA_KEY)
    except (ValueError, RecursionError, AttributeError) as error:
        raise damaged(name, "it is cut short or damaged") from error
    return stored if isinstance(stored, str) else None


def is_our_checkpoint(stream: BinaryIO, name: str) -> bool:
    stream.seek(0)
    return is_safetensors(stream.read(9)) and _stored_metadata(stream, name) is not None


def read_metadata(stream: BinaryIO, name: str) -> Metadata:
    text = _stored_metadata(stream, name)
    if text is None:
        raise damaged(name, "it has weights, but no vocabulary or labels")
    try:
        fields = json.loads(text)
        version = fields.get("format_version") if isinstance(fields, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise HanVizError(
                f"{name} has checkpoint format {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade han-viz."
            )
        metadata = Metadata.model_validate(fields)
        metadata.model_dump_json()  # a lone surrogate could not be written anywhere
    except ValidationError as error:
        raise damaged(name, describe(error)) from error
    except (ValueError, RecursionError) as error:
        raise damaged(name, error) from error
    return metadata
