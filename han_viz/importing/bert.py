"""What a BERT's shapes and its vocabulary tell about it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict

import torch

from han_viz.checkpoints.metadata import Encoder
from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.importing.code_bases import BERT
from han_viz.importing.contents import Weights
from han_viz.models.layers import BertSizes

_HEAD_SIZE = 64  # in Google's BERTs of every size; the shapes do not tell
_SPECIAL = ("[CLS]", "[SEP]", "[UNK]")


def bert_sizes(weights: Weights, shape: Callable[[str], torch.Size]) -> BertSizes:
    positions, width = shape(f"{BERT}.embeddings.position_embeddings.weight")
    intermediate = shape(f"{BERT}.encoder.layer.0.intermediate.dense.weight")[0]
    layers = re.findall(rf"(?m)^{re.escape(BERT)}\.encoder\.layer\.(\d\d?)\.", "\n".join(weights))
    return BertSizes(
        layers=1 + max(map(int, layers)),
        heads=1 if width % _HEAD_SIZE else width // _HEAD_SIZE,
        intermediate=intermediate,
        positions=positions,
        token_types=shape(f"{BERT}.embeddings.token_type_embeddings.weight")[0],
    )


def encoder_of(sizes: BertSizes, pieces: Sequence[str], heads: int | None) -> Encoder:
    """With a WordPiece tokenizer, which lowers the case if the vocabulary has no capitals."""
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
