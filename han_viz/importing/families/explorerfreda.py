"""ExplorerFreda/Structured-Self-Attentive-Sentence-Embedding, at commit 8e0ace5.

Its LSTM reads a batch's padding, so its results depend on the batch. Ours are those of one
unpadded text. It has no row for unknown words and crashes on one; we leave them out and mark them.
"""

from han_viz.importing.family import Family

FAMILY = Family(
    title="ExplorerFreda's SASE",
    architecture="sase",
    names={
        "encoder.bilstm.encoder": "embedder.embedding",
        "encoder.bilstm.bilstm": "embedder.lstm",
        "encoder.ws1": "attention.att_score.0",
        "encoder.ws2": "attention.att_score.2",
        "fc": "fc.0",
        "pred": "fc.2",
    },
    maths="The text is read alone and unpadded, and the head is linear, tanh, linear.",
    activation="tanh",
    without_bias=("attention.att_score.0", "attention.att_score.2"),
    tokenizer="spaCy, in lower case",
    max_words=500,
    unknown="left out",
    labels=("1 star", "2 stars", "3 stars", "4 stars", "5 stars"),  # Yelp
)
