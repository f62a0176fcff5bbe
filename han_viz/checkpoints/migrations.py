"""Older checkpoint formats, brought up to the present one as they are read. No torch.

Formats 1 and 2 are format 3 without some keys. Up to 3, every network without a layout was stored
under the reference code's tensor names, with settings for the ways in which an import departed
from ours. From 4 on, such an import has a layout, and all networks name their tensors alike.
"""

import re
from collections.abc import Mapping
from typing import Any, Literal, TypeVar

from pydantic import BaseModel

from han_viz.models.assembled.layout import Choices, Layout, LevelParts, Padding, Parts
from han_viz.models.sizes import own_sizes

_Tensor = TypeVar("_Tensor")

_LAYERS_BEFORE_4 = {
    "word_attention.embedding.": "embedding.",
    "word_attention.bert_model.": "words.bert_model.",
    "word_attention.encoder.": "words.encoder.",
    "word_attention.word_weight.": "words.projection.",
    "word_attention.context_weight.": "words.context.",
    "sentence_attention.encoder.": "sentences.encoder.",
    "sentence_attention.sentence_weight.": "sentences.projection.",
    "sentence_attention.sentence_context_weight.": "sentences.context.",
    "embedder.embedding.": "embedding.",
    "embedder.lstm.": "words.encoder.",
    "attention.att_score.0.": "words.projection.",
    "attention.att_score.2.": "words.context.",
    "mlp.0.": "head.0.",
    "fc.0.": "head.0.",
}
_OTHER_TOKENIZERS_BEFORE_4 = (
    *("treebank", "whitespace", "characters", "okt", "okt-stems"),
    *("kiwi", "mecab", "komoran", "kkma", "hannanum"),
)
_GUIDED_BEFORE_4 = re.compile(r"(han|sase)-(en|ko)(-everyday|-topic)?")  # every bundled model


class _SizesBefore4(BaseModel):
    embedding: int
    hidden: int
    attention: int
    classifier: int  # 0 for a head of one layer
    hops: int = 1
    layers: int | None = None  # of the words' encoder; by default 1 in HAN and 2 in SASE
    sentence_layers: int = 1
    sentence_hidden: int | None = None  # by default, as for the words
    sentence_attention: int | None = None


class _NetworkBefore4(BaseModel):
    architecture: Literal["han", "sase"]
    sizes: _SizesBefore4
    cell: Literal["lstm", "gru"] = "lstm"
    activation: Literal["relu", "tanh"] = "relu"
    padded: bool = False  # as uvipen's HAN: to a grid, with no mask, and the state carried on
    encoder: dict[str, Any] | None = None


def upgraded_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The metadata of format 1, 2 or 3 as format 4. Raises ValidationError if it is faulty."""
    new = {**fields, "format_version": 4}
    new.setdefault("guided", _was_guided(fields.get("training")))
    new |= _text_rules(fields.get("tokenizer"))
    if fields.get("layout"):
        return new | {"sizes": None}
    old = _NetworkBefore4.model_validate(fields)
    if old.encoder is not None:
        return new | _bert_fields(old.sizes, old.cell, old.encoder)
    layout = _layout(old)
    if sizes := own_sizes(layout):
        return new | {"sizes": sizes}
    return new | {"sizes": None, "layout": layout}


def upgraded_tensors(tensors: Mapping[str, _Tensor]) -> dict[str, _Tensor]:
    """Tensors under the names of format 4. No name of that format is an older one's."""
    has_hidden_layer = any(key.startswith(("mlp.0.", "fc.0.")) for key in tensors)
    last_layer = "head.1." if has_hidden_layer else "head.0."
    layers = _LAYERS_BEFORE_4 | {"mlp.3.": last_layer, "fc.2.": last_layer}

    def renamed(key: str) -> str:
        for old, new in layers.items():
            if key.startswith(old):
                return new + key.removeprefix(old)
        return key

    return {renamed(key): tensor for key, tensor in tensors.items()}


def _text_rules(tokenizer: object) -> dict[str, Any]:
    """The text rules for a tokenizer's name, which is all that formats up to 3 stored."""
    if tokenizer not in _OTHER_TOKENIZERS_BEFORE_4:
        return {}
    rules = {"tokenizer": "english" if tokenizer == "treebank" else tokenizer}
    return {"tokenizer": "words", "text_rules": rules}


def _was_guided(training: object) -> bool:
    match training:
        case {"recipe": {"guide": float(guide) | int(guide)}} if guide > 0:
            return True
        case {"from": str(start)}:
            return bool(_GUIDED_BEFORE_4.fullmatch(start))
    return False


def _bert_fields(sizes: _SizesBefore4, cell: str, encoder: dict[str, Any]) -> dict[str, Any]:
    """A BERT has no LSTM of its own, so the plain sizes are now those of the sentence level."""
    of_sentences = {
        "hidden": sizes.sentence_hidden or sizes.hidden,
        "attention": sizes.sentence_attention or sizes.attention,
    }
    departures = {
        "word_attention": sizes.attention,
        "sentence_cell": cell,
        "sentence_layers": sizes.sentence_layers,
    }
    return {"sizes": sizes.model_dump() | of_sentences, "encoder": encoder | departures}


def _layout(old: _NetworkBefore4) -> Layout:
    sizes, is_han = old.sizes, old.architecture == "han"
    words = LevelParts(
        cell=old.cell,
        hidden=sizes.hidden,
        layers=sizes.layers or (1 if is_han else 2),
        projection=sizes.attention,
        hops=1 if is_han else sizes.hops,
    )
    sentences = LevelParts(
        cell=old.cell,
        hidden=sizes.sentence_hidden or sizes.hidden,
        layers=sizes.sentence_layers,
        projection=sizes.sentence_attention or sizes.attention,
    )
    parts = Parts(
        embedding=sizes.embedding,
        words=words,
        sentences=sentences if is_han else None,
        joins_hops=not is_han,
        head=(sizes.classifier,) if sizes.classifier else (),
    )
    if not old.padded:
        return Layout(parts=parts, choices=Choices(head=old.activation))
    return Layout(
        parts=parts,
        choices=Choices(mask="none", state="carried", scores="tanh", head=old.activation),
        padding=Padding(to_max_words=True, to_max_sentences=True),
    )
