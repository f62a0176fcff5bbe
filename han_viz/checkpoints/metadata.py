"""Everything in a checkpoint but the weights. Reading it does not import torch."""

import json
from typing import Annotated, BinaryIO, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, model_validator

from han_viz.checkpoints.migrations import upgraded_fields
from han_viz.errors import HanVizError, describe
from han_viz.i18n import _
from han_viz.limits import MAX_BERT_LAYERS, MAX_BERT_WINDOW, MAX_GRID, MAX_LAYERS
from han_viz.models.assembled.layout import Layout
from han_viz.models.sizes import Size
from han_viz.models.sizes import Sizes as Sizes
from han_viz.text.document import TokenizerName
from han_viz.text.language import Language
from han_viz.text.rules import TextRules

FORMAT_VERSION = 4  # migrations.py reads the earlier ones
METADATA_KEY = "han_viz"  # one key: with several, the file's bytes differ from run to run
_LONGEST_HEADER = 100_000_000  # the safetensors format's own limit

Architecture = Literal["han", "sase"]


class Encoder(BaseModel):
    """A BERT, as in BertSizes, with its tokenizer in the JSON of Hugging Face's tokenizers."""

    model_config = ConfigDict(frozen=True)

    layers: Annotated[int, Field(gt=0, le=MAX_BERT_LAYERS)]
    heads: Size
    intermediate: Size
    positions: Annotated[int, Field(gt=2, le=MAX_BERT_WINDOW)]
    token_types: Size
    activation: Literal["gelu", "gelu_new", "relu", "silu", "swish"]
    epsilon: Annotated[float, Field(gt=0, lt=1)]
    first_id: Annotated[int, Field(ge=0)]
    last_id: Annotated[int, Field(ge=0)]
    tokenizer: str
    word_attention: Size | None = None
    sentence_cell: Literal["lstm", "gru"] = "lstm"
    sentence_layers: Annotated[int, Field(gt=0, le=MAX_LAYERS)] = 1


class Metadata(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format_version: int = FORMAT_VERSION
    architecture: Architecture
    sizes: Sizes | None = None  # of a network without a layout
    max_sentences: Size | None = None  # HAN reads no further
    max_words: Size | None = None  # of each sentence for HAN, of the text for SASE
    language: Language
    tokenizer: TokenizerName
    text_rules: TextRules | None = None  # of an imported model, in place of `tokenizer`
    forgives_typos: bool = False  # an unknown word may be read as a known one that is a slip away
    stands_in: bool = False  # it was imported, so our code stands in for its own
    labels: Annotated[list[str], Field(min_length=2)]
    temperature: Annotated[float, Field(ge=1e-3)] = 1.0  # the class scores are divided by it
    description: str = ""  # one line on what the model was trained for
    caution: str = ""  # goes with every explanation
    training: dict[str, JsonValue] = {}  # the data and the recipe
    guided: bool = False  # training told its attention where to look, or told its start's
    learnt_from: str = Field(default="", repr=False)  # its training texts, as in fingerprints.py
    figures: dict[str, float] = {}  # measured on the saved weights
    unknown_id: Annotated[int, Field(ge=0)] | None = 0  # None: unknown words are left out
    vocabulary: list[str]
    encoder: Encoder | None = None
    layout: Layout | None = None  # of an imported network

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if (self.unknown_id or 0) >= len(self.vocabulary):
            raise ValueError("unknown_id is not in the vocabulary")
        if len(set(self.labels)) < len(self.labels):
            raise ValueError("two labels are the same")
        if self.layout:
            self._check_layout(self.layout)
        elif not self.sizes:
            raise ValueError("it has neither sizes nor a layout")
        elif bert := self.encoder:
            if self.architecture != "han":
                raise ValueError("only a HAN can have a BERT")
            if self.sizes.embedding % bert.heads:
                raise ValueError(f"the heads must divide the BERT's width, {self.sizes.embedding}")
            if max(bert.first_id, bert.last_id) >= len(self.vocabulary):
                raise ValueError("a special token is not in the vocabulary")
        return self

    def _check_layout(self, layout: Layout) -> None:
        parts, padding = layout.parts, layout.padding
        if self.encoder or bool(parts.sentences) != (self.architecture == "han"):
            raise ValueError("the layout does not suit the architecture")
        if parts.sentences and (
            padding.keeps_end or {parts.words.hops, parts.sentences.hops} - {1, None}
        ):
            raise ValueError("a HAN has one hop, and reads from the start")
        if any(
            not level.hops and level.projection not in (None, level.width) for level in parts.levels
        ):
            raise ValueError("a state that is the query needs keys of its own width")
        if padding.id >= len(self.vocabulary):
            raise ValueError("the padding's id is not in the vocabulary")
        if not parts.sentences and (self.max_sentences or padding.to_max_sentences):
            raise ValueError("it does not read by sentences")
        height = (self.max_sentences or 1) if padding.to_max_sentences else 1
        width = (self.max_words or 1) if padding.to_max_words else 1
        if height * width > MAX_GRID:
            raise ValueError(f"it pads every text, and may do so to at most {MAX_GRID:,} words")


def damaged(name: str, cause: object) -> HanVizError:
    return HanVizError(
        _(
            "{name} is not a usable han-viz checkpoint ({cause}). Use a whole file written by "
            "han-viz train or han-viz import, which converts the checkpoints of other code.",
            name=name,
            cause=cause,
        )
    )


def is_safetensors(start: bytes) -> bool:
    """A file of that format starts with its header's length, in 8 bytes, and then the header."""
    return start[8:9] == b"{" and int.from_bytes(start[:8], "little") <= _LONGEST_HEADER


def _stored_metadata(stream: BinaryIO, name: str) -> str | None:
    """Our metadata in a safetensors header, or None for another program's weights.

    The library reads a header only from a file on disk.
    """
    stream.seek(0)
    start = stream.read(9)
    if not is_safetensors(start):
        raise damaged(name, "it is not a .safetensors file")
    stream.seek(8)
    try:
        header = json.loads(stream.read(int.from_bytes(start[:8], "little")))
        stored = (header.get("__metadata__") or {}).get(METADATA_KEY)
    except (ValueError, RecursionError, AttributeError) as error:
        raise damaged(name, _("it is cut short or damaged")) from error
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
        if not isinstance(version, int):
            raise ValueError("it has no format_version")
        if version > FORMAT_VERSION:
            raise HanVizError(
                _(
                    "{name} has checkpoint format {version}, and this release reads up to "
                    "{newest}. Upgrade han-viz.",
                    name=name,
                    version=version,
                    newest=FORMAT_VERSION,
                )
            )
        if version < FORMAT_VERSION:
            fields = upgraded_fields(fields)
        metadata = Metadata.model_validate(fields)
        metadata.model_dump_json()  # a lone surrogate could not be written anywhere
    except ValidationError as error:
        raise damaged(name, describe(error)) from error
    except (ValueError, RecursionError) as error:
        raise damaged(name, error) from error
    return metadata
