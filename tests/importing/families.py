"""Each family's keys and its equations, one step at a time. Nothing here comes from han_viz."""

import torch

from tests.networks import equations
from tests.networks.equations import attend, bilstm, linear

WORDS = ["the", "film", "is", "not", "good", "bad", "we", "loved", "it", ".", ",", "null"]
E, H, S, A, B, F, R, C = 6, 5, 4, 7, 3, 8, 3, 3  # all different, so that a mix-up cannot fit
W = "sentence_attention.word_attention"


def _rnn(prefix, gates, inputs, hidden, layers=1):
    return {
        f"{prefix}.{name}_l{layer}{way}": shape
        for layer in range(layers)
        for way in ("", "_reverse")
        for name, shape in {
            "weight_ih": (gates * hidden, 2 * hidden if layer else inputs),
            "weight_hh": (gates * hidden, hidden),
            "bias_ih": (gates * hidden,),
            "bias_hh": (gates * hidden,),
        }.items()
    }


def _linear(prefix, outputs, inputs):
    return {f"{prefix}.weight": (outputs, inputs), f"{prefix}.bias": (outputs,)}


def vocabulary(family, words=WORDS):
    """By row of the embedding."""
    return {
        "han": ["<UNK>", "<BOS>", "<EOS>", *words],
        "sase": ["<pad>", "<unk>", *words],
        "sgrvinod": ["<pad>", *words, "<unk>"],
        "freda": ["<pad>", *words],
        "uvipen": ["<unk>", *words],
    }[family]


def state_dict(family, words=WORDS, classes=C):
    rows = len(vocabulary(family, words))
    shapes = {
        "han": {
            "word_attention.embedding.weight": (rows, E),
            **_rnn("word_attention.encoder", 4, E, H),
            **_linear("word_attention.word_weight", A, 2 * H),
            **_linear("word_attention.context_weight", 1, A),
            **_rnn("sentence_attention.encoder", 4, 2 * H, S),
            **_linear("sentence_attention.sentence_weight", B, 2 * S),
            **_linear("sentence_attention.sentence_context_weight", 1, B),
            **_linear("mlp.0", F, 2 * S),
            **_linear("mlp.3", classes, F),
        },
        "sase": {
            "embedder.embedding.weight": (rows, E),
            **_rnn("embedder.lstm", 4, E, H, layers=2),
            **_linear("attention.att_score.0", A, 2 * H),
            **_linear("attention.att_score.2", R, A),
            **_linear("fc.0", F, R * 2 * H),
            **_linear("fc.2", classes, F),
        },
        "sgrvinod": {
            f"{W}.embeddings.weight": (rows, E),
            **_rnn(f"{W}.word_rnn", 3, E, H, layers=2),
            **_linear(f"{W}.word_attention", A, 2 * H),
            f"{W}.word_context_vector.weight": (1, A),
            **_rnn("sentence_attention.sentence_rnn", 3, 2 * H, S),
            **_linear("sentence_attention.sentence_attention", B, 2 * S),
            "sentence_attention.sentence_context_vector.weight": (1, B),
            **_linear("fc", classes, 2 * S),
        },
        "freda": {
            "encoder.bilstm.encoder.weight": (rows, E),
            **_rnn("encoder.bilstm.bilstm", 4, E, H, layers=2),
            "encoder.ws1.weight": (A, 2 * H),
            "encoder.ws2.weight": (R, A),
            **_linear("fc", F, R * 2 * H),
            **_linear("pred", classes, F),
        },
        "uvipen": {
            "word_att_net.lookup.weight": (rows, E),
            **_rnn("word_att_net.gru", 3, E, H),
            "word_att_net.word_weight": (2 * H, 2 * H),
            "word_att_net.word_bias": (1, 2 * H),
            "word_att_net.context_weight": (2 * H, 1),
            **_rnn("sent_att_net.gru", 3, 2 * H, S),
            "sent_att_net.sent_weight": (2 * S, 2 * S),
            "sent_att_net.sent_bias": (1, 2 * S),
            "sent_att_net.context_weight": (2 * S, 1),
            **_linear("sent_att_net.fc", classes, 2 * S),
        },
    }[family]
    generator = torch.Generator().manual_seed(0)
    return {key: 0.6 * torch.randn(shape, generator=generator) for key, shape in shapes.items()}


def gru(weights, prefix, suffix, inputs, h):
    w_ih, w_hh, b_ih, b_hh = (
        weights[f"{prefix}.{name}_{suffix}"]
        for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    h = torch.zeros_like(w_hh[0]) if h is None else h
    for x in inputs:
        (xr, xz, xn), (hr, hz, hn) = (w_ih @ x + b_ih).chunk(3), (w_hh @ h + b_hh).chunk(3)
        r, z = (xr + hr).sigmoid(), (xz + hz).sigmoid()
        h = (1 - z) * (xn + r * hn).tanh() + z * h
        yield h


def bigru(weights, prefix, inputs, layer=0, start=(None, None)):
    """The states, and each direction's last one."""
    forward = list(gru(weights, prefix, f"l{layer}", inputs, start[0]))
    backward = list(gru(weights, prefix, f"l{layer}_reverse", inputs[::-1], start[1]))
    states = [torch.cat(pair) for pair in zip(forward, backward[::-1], strict=True)]
    return states, (forward[-1], backward[-1])


def _ids(family, sentence, unknown):
    forms = vocabulary(family)
    return [forms.index(word) if word in forms else unknown for word in sentence]


def _no_bias(weights, *layers):
    return weights | {f"{layer}.bias": 0 for layer in layers}


def han(weights, text):
    return equations.han(weights, [_ids("han", sentence[:64], 0) for sentence in text[:20]])


def sgrvinod(weights, text):
    sentence = "sentence_attention.sentence_"
    weights = _no_bias(weights, f"{W}.word_context_vector", f"{sentence}context_vector")
    word_attention, vectors = [], []
    for words in text[:15]:
        states = [weights[f"{W}.embeddings.weight"][i] for i in _ids("sgrvinod", words[:20], -1)]
        for layer in (0, 1):
            states, _ = bigru(weights, f"{W}.word_rnn", states, layer)
        (alpha,), (vector,) = attend(
            weights, f"{W}.word_attention", f"{W}.word_context_vector", states
        )
        word_attention.append(alpha)
        vectors.append(vector)
    states, _ = bigru(weights, f"{sentence}rnn", vectors)
    (alpha,), (document,) = attend(
        weights, f"{sentence}attention", f"{sentence}context_vector", states
    )
    return linear(weights, "fc", document), word_attention, alpha


def uvipen(weights, text, sentences=4, words=6):
    """Attention is over the whole padded grid."""

    def pool(level, states):
        w, b, c = (
            weights[f"{level}_att_net.{name}"]
            for name in (f"{level}_weight", f"{level}_bias", "context_weight")
        )
        alpha = torch.cat([((h @ w + b[0]).tanh() @ c).tanh().exp() for h in states])
        alpha = alpha / alpha.sum()
        return alpha, sum(a * h for a, h in zip(alpha, states, strict=True))

    carried, word_attention, vectors = (None, None), [], []
    for sentence in (text + [[]] * sentences)[:sentences]:
        ids = _ids("uvipen", ["?" if word == "null" else word for word in sentence], 0)
        embedded = [weights["word_att_net.lookup.weight"][i] for i in (ids + [0] * words)[:words]]
        states, carried = bigru(weights, "word_att_net.gru", embedded, start=carried)
        alpha, vector = pool("word", states)
        word_attention.append(alpha)
        vectors.append(vector)
    alpha, document = pool("sent", bigru(weights, "sent_att_net.gru", vectors)[0])
    return linear(weights, "sent_att_net.fc", document), word_attention, alpha


def sase(weights, text):
    return equations.sase(weights, _ids("sase", [w for words in text for w in words], 1))[:2]


def freda(weights, text):
    known = [word for words in text for word in words if word in WORDS][:500]
    states = [weights["encoder.bilstm.encoder.weight"][i] for i in _ids("freda", known, None)]
    for layer in (0, 1):
        states = bilstm(weights, "encoder.bilstm.bilstm", states, layer)
    weights = _no_bias(weights, "encoder.ws1", "encoder.ws2")
    hops, pooled = attend(weights, "encoder.ws1", "encoder.ws2", states)
    return linear(weights, "pred", linear(weights, "fc", pooled.flatten()).tanh()), hops
