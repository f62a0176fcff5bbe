"""Hazoom/bert-han with word embeddings, at commit 5c97568. Our own HAN has this layout."""

from han_viz.importing.family import Family

_LAYERS = (
    "word_attention.embedding",
    "word_attention.encoder",
    "word_attention.word_weight",
    "word_attention.context_weight",
    "sentence_attention.encoder",
    "sentence_attention.sentence_weight",
    "sentence_attention.sentence_context_weight",
    "mlp.0",
    "mlp.3",
)

FAMILY = Family(
    title="the reference HAN (Hazoom/bert-han)",
    architecture="han",
    names={layer: layer for layer in _LAYERS},
    maths="Padding is masked, and the head is linear, ReLU, linear.",
    tokenizer="spaCy, in lower case",
    max_sentences=20,
    max_words=64,
    unknown="first",  # <UNK> is 0, and so is padding: never mask by id
    labels=("World", "Sports", "Business", "Sci/Tech"),  # AG News
)
