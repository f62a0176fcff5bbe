"""sgrvinod/a-PyTorch-Tutorial-to-Text-Classification, at commit ec11e23."""

from han_viz.importing.family import Family

_WORDS, _SENTENCES = "sentence_attention.word_attention", "sentence_attention"

FAMILY = Family(
    title="sgrvinod's HAN",
    architecture="han",
    names={
        f"{_WORDS}.embeddings": "word_attention.embedding",
        f"{_WORDS}.word_rnn": "word_attention.encoder",
        f"{_WORDS}.word_attention": "word_attention.word_weight",
        f"{_WORDS}.word_context_vector": "word_attention.context_weight",
        f"{_SENTENCES}.sentence_rnn": "sentence_attention.encoder",
        f"{_SENTENCES}.sentence_attention": "sentence_attention.sentence_weight",
        f"{_SENTENCES}.sentence_context_vector": "sentence_attention.sentence_context_weight",
        "fc": "mlp.3",
    },
    maths="As in the paper: padding is masked, and the head is one linear layer.",
    without_bias=("word_attention.context_weight", "sentence_attention.sentence_context_weight"),
    tokenizer="NLTK's Punkt and Treebank, in lower case",
    max_sentences=15,
    max_words=20,
    unknown="last",
    labels=(  # Yahoo Answers
        "Society & Culture",
        "Science & Mathematics",
        "Health",
        "Education & Reference",
        "Computers & Internet",
        "Sports",
        "Business & Finance",
        "Entertainment & Music",
        "Family & Relationships",
        "Politics & Government",
    ),
)
