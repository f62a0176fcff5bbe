"""The reference HAN with a BERT. No assembled network holds one, so it becomes our own."""

import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import torch
from pydantic import ValidationError
from torch import Tensor

from han_viz.checkpoints.metadata import Encoder, Sizes
from han_viz.checkpoints.migrations import upgraded_tensors
from han_viz.checkpoints.weights import empty_network, first_mismatch
from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.importing.code_bases import REFERENCE_BERT
from han_viz.importing.contents import Weights
from han_viz.importing.family import Unfit, past_a_limit
from han_viz.models.assembled.layout import LevelParts
from han_viz.models.layers import BertSizes, NetworkConfig

BERT = "word_attention.bert_model"

_EMBEDDING = f"{BERT}.embeddings.word_embeddings.weight"
_UNUSED = (f"{BERT}.pooler.", f"{BERT}.embeddings.position_ids")
_HEAD_SIZE = 64  # in Google's BERTs of every size; the shapes do not tell
_SPECIAL = ("[CLS]", "[SEP]", "[UNK]")


class ImportedBert(NamedTuple):
    """All that the rest of the importer asks of such a file."""

    embedding: Tensor
    classes: int
    sizes: BertSizes
    word_attention: int  # the width of the words' projection
    sentences: LevelParts
    weights: Weights  # under our names
    unused: list[str]
    config: NetworkConfig

    def metadata(self, pieces: Sequence[str], heads: int | None) -> dict[str, Any]:
        """The fields of a checkpoint that describe the network."""
        return {"sizes": asdict(self.config), "encoder": _encoder_of(self.sizes, pieces, heads)}


def read_bert(theirs: Weights, name: str) -> ImportedBert | None:
    """The BERT classifier in a file, if it has one. Raises `Unfit` if a tensor is amiss."""
    inside = [key for key in theirs if f"{BERT}." in key]
    if not inside:
        return None
    prefix = inside[0].partition(BERT)[0]
    weights = {key.removeprefix(prefix): w for key, w in theirs.items() if key.startswith(prefix)}
    weights = {key: w for key, w in weights.items() if not key.startswith(_UNUSED)}
    unused = [key for key in theirs if key.removeprefix(prefix) not in weights]

    def shape(key: str) -> torch.Size:
        if key not in weights:
            raise Unfit(name, REFERENCE_BERT, key, _("is missing"))
        if weights[key].dim() != 2 or not weights[key].numel():
            fault = _("is {shape}, not a matrix", shape=[*weights[key].shape])
            raise Unfit(name, REFERENCE_BERT, key, fault)
        return weights[key].shape

    rows, width = shape(_EMBEDDING)
    intermediate = shape(f"{BERT}.encoder.layer.0.intermediate.dense.weight")[0]
    layers = re.findall(rf"(?m)^{re.escape(BERT)}\.encoder\.layer\.(\d\d?)\.", "\n".join(weights))
    sizes = BertSizes(
        layers=1 + max(map(int, layers)),
        heads=1 if width % _HEAD_SIZE else width // _HEAD_SIZE,
        intermediate=intermediate,
        positions=shape(f"{BERT}.embeddings.position_embeddings.weight")[0],
        token_types=shape(f"{BERT}.embeddings.token_type_embeddings.weight")[0],
        word_attention=shape("word_attention.word_weight.weight")[0],
    )
    config = NetworkConfig(
        words=rows,
        embedding=width,
        hidden=shape("sentence_attention.encoder.weight_hh_l0")[1],
        attention=shape("sentence_attention.sentence_weight.weight")[0],
        classifier=shape("mlp.0.weight")[0],
        classes=shape("mlp.3.weight")[0],
        bert=sizes,
    )
    try:
        Sizes.model_validate(asdict(config))
        Encoder.model_validate(asdict(sizes) | {"tokenizer": ""})
    except ValidationError as error:
        raise past_a_limit(name, error) from error
    ours = upgraded_tensors(weights)  # our older formats had the reference code's names
    if fault := first_mismatch(empty_network("han", config), ours):
        key, problem = fault
        raise Unfit(name, REFERENCE_BERT, key.replace("words.bert_model", BERT), problem)
    if config.classes == 1:  # one logit under a sigmoid is the second of two, beside a 0
        for key in ("head.1.weight", "head.1.bias"):
            ours[key] = torch.cat([torch.zeros_like(ours[key]), ours[key]])
        config = replace(config, classes=2)
    sentences = LevelParts(cell="lstm", hidden=config.hidden, projection=config.attention)
    word_attention = len(ours["words.projection.weight"])
    return ImportedBert(
        weights[_EMBEDDING], config.classes, sizes, word_attention, sentences, ours, unused, config
    )


def _encoder_of(sizes: BertSizes, pieces: Sequence[str], heads: int | None) -> Encoder:
    """The encoder's settings. Its tokenizer lowers the case if the vocabulary has no capitals."""
    from tokenizers import BertWordPieceTokenizer

    rows = {piece: row for row, piece in enumerate(pieces)}
    if not all(piece in rows for piece in _SPECIAL):
        raise HanVizError(
            _(
                "The vocabulary lacks one of {pieces}. Give the BERT's own vocab.txt.",
                pieces=", ".join(_SPECIAL),
            )
        )
    is_cased = any(re.match("[A-Z]", piece) for piece in pieces)
    known = {
        "heads": sizes.heads if heads is None else heads,
        "first_id": rows["[CLS]"],
        "last_id": rows["[SEP]"],
        "tokenizer": BertWordPieceTokenizer(rows, lowercase=not is_cased).to_str(),
    }
    return Encoder.model_validate(asdict(sizes) | known)
