"""The papers' equations, one step at a time, with no batch, mask or nn.Module.

They take a state dict under the names of the reference code.
"""

import torch

HAN_NAMES = {
    "embedding": "word_attention.embedding",
    "words.encoder": "word_attention.encoder",
    "words.projection": "word_attention.word_weight",
    "words.context": "word_attention.context_weight",
    "sentences.encoder": "sentence_attention.encoder",
    "sentences.projection": "sentence_attention.sentence_weight",
    "sentences.context": "sentence_attention.sentence_context_weight",
    "head.0": "mlp.0",
    "head.1": "mlp.3",
}
SASE_NAMES = {
    "embedding": "embedder.embedding",
    "words.encoder": "embedder.lstm",
    "words.projection": "attention.att_score.0",
    "words.context": "attention.att_score.2",
    "head.0": "fc.0",
    "head.1": "fc.2",
}


def reference_names(ours):
    names = HAN_NAMES if "sentences.context.weight" in ours else SASE_NAMES
    keys = [key.rsplit(".", 1) for key in ours]
    return {f"{names[layer]}.{name}": ours[f"{layer}.{name}"] for layer, name in keys}


def lstm(weights, prefix, suffix, inputs):
    w_ih, w_hh, b_ih, b_hh = (
        weights[f"{prefix}.{name}_{suffix}"]
        for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    h = c = torch.zeros_like(w_hh[0])
    for x in inputs:
        i, f, g, o = (w_ih @ x + b_ih + w_hh @ h + b_hh).chunk(4)
        c = f.sigmoid() * c + i.sigmoid() * g.tanh()
        h = o.sigmoid() * c.tanh()
        yield h


def bilstm(weights, prefix, inputs, layer=0):
    forward = list(lstm(weights, prefix, f"l{layer}", inputs))
    backward = list(lstm(weights, prefix, f"l{layer}_reverse", inputs[::-1]))[::-1]
    return [torch.cat(pair) for pair in zip(forward, backward, strict=True)]


def linear(weights, prefix, x):
    return weights[f"{prefix}.weight"] @ x + weights[f"{prefix}.bias"]


def attend(weights, projection, context, states):
    """Attention [hops, steps], and the weighted sums [hops, size]."""
    exponentials = [
        linear(weights, context, linear(weights, projection, h).tanh()).exp() for h in states
    ]
    alphas = [e / sum(exponentials) for e in exponentials]
    sums = sum(alpha[:, None] * h for alpha, h in zip(alphas, states, strict=True))
    return torch.stack(alphas, 1), sums


def han(weights, sentences):
    word, sentence = "word_attention.", "sentence_attention."
    word_attention, vectors = [], []
    for ids in sentences:
        embedded = [weights[word + "embedding.weight"][i] for i in ids]
        states = bilstm(weights, word + "encoder", embedded)
        (alpha,), (vector,) = attend(weights, word + "word_weight", word + "context_weight", states)
        word_attention.append(alpha)
        vectors.append(vector)
    states = bilstm(weights, sentence + "encoder", vectors)
    (alpha,), (document,) = attend(
        weights, sentence + "sentence_weight", sentence + "sentence_context_weight", states
    )
    scores = linear(weights, "mlp.3", linear(weights, "mlp.0", document).relu())
    return scores, word_attention, alpha


def sase(weights, ids):
    states = [weights["embedder.embedding.weight"][i] for i in ids]
    for layer in (0, 1):
        states = bilstm(weights, "embedder.lstm", states, layer)
    a, m = attend(weights, "attention.att_score.0", "attention.att_score.2", states)
    scores = linear(weights, "fc.2", linear(weights, "fc.0", m.flatten()).relu())
    hops = range(len(a))
    penalty = sum((a[i] @ a[j] - float(i == j)) ** 2 for i in hops for j in hops)
    return scores, a, penalty
