"""Hazoom/bert-han with a BERT word encoder, at commit 5c97568."""

from dataclasses import replace

from han_viz.importing.contents import Weights
from han_viz.importing.families import reference_han

BERT = "word_attention.bert_model"
_UNUSED = (f"{BERT}.pooler.", f"{BERT}.embeddings.position_ids")
_LAYERS = [f"{BERT}.embeddings.word_embeddings", *[*reference_han.FAMILY.names][2:]]


def _without_unused(weights: Weights) -> Weights:
    return {key: weight for key, weight in weights.items() if not key.startswith(_UNUSED)}


FAMILY = replace(
    reference_han.FAMILY,
    title="the reference HAN with BERT (Hazoom/bert-han)",
    names={layer: layer for layer in _LAYERS},
    has_bert=True,
    maths=(
        "[CLS] and [SEP] take attention too. Its own code drops a sentence of over 64 pieces, and "
        "may give a sentence another's mask; here each is read, with its own."
    ),
    reshape=_without_unused,
    tokenizer="its BERT's word pieces, in spaCy's sentences",
    max_sentences=10,
    max_words=None,
)
