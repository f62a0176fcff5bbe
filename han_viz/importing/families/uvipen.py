"""uvipen/Hierarchical-attention-networks-pytorch, at commit b1ea9e0. networks/grid.py runs it."""

from han_viz.importing.contents import Weights
from han_viz.importing.family import Family

_PROJECTIONS = ("word_attention.word_weight", "sentence_attention.sentence_weight")
_CONTEXTS = ("word_attention.context_weight", "sentence_attention.sentence_context_weight")

# It reads GloVe with pandas, which takes these for missing values. So they are unknown to it.
_MISSING = {"n/a", "nan", "-nan", "null"}


def _as_linear_layers(weights: Weights) -> Weights:
    """It computes h·W + b with a b of one row: the transpose of what nn.Linear holds."""
    matrices = [f"{layer}.weight" for layer in (*_PROJECTIONS, *_CONTEXTS)]
    biases = [f"{layer}.bias" for layer in _PROJECTIONS]
    return {
        key: w.t() if key in matrices and w.dim() == 2 else w.flatten() if key in biases else w
        for key, w in weights.items()
    }


def _as_it_reads_glove(words: list[str], rows: int) -> list[str]:
    """Ids count from 1, and 0 is both padding and unknown. It reads text in lower case."""
    listed = set(words)
    reached = [
        "" if word in _MISSING or (word != word.lower() and word.lower() in listed) else word
        for word in words
    ]
    return ["<unk>", *reached] if len(words) == rows - 1 else reached


FAMILY = Family(
    title="uvipen's HAN",
    architecture="han",
    names={
        "word_att_net.lookup": "word_attention.embedding",
        "word_att_net.gru": "word_attention.encoder",
        "word_att_net.word_weight": f"{_PROJECTIONS[0]}.weight",
        "word_att_net.word_bias": f"{_PROJECTIONS[0]}.bias",
        "word_att_net.context_weight": f"{_CONTEXTS[0]}.weight",
        "sent_att_net.gru": "sentence_attention.encoder",
        "sent_att_net.sent_weight": f"{_PROJECTIONS[1]}.weight",
        "sent_att_net.sent_bias": f"{_PROJECTIONS[1]}.bias",
        "sent_att_net.context_weight": f"{_CONTEXTS[1]}.weight",
        "sent_att_net.fc": "mlp.3",
    },
    maths=(
        "Every text is padded to the two lengths, and the padding takes attention. Each sentence "
        "starts from the state that ended the last. A second tanh keeps any weight within 7.4 "
        "times any other, so its pictures are flat."
    ),
    without_bias=_CONTEXTS,
    reshape=_as_linear_layers,
    padded=True,
    tokenizer="NLTK, in lower case",
    max_sentences=30,
    max_words=35,
    unknown="first",
    edit_words=_as_it_reads_glove,
)
