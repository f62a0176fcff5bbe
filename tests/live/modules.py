"""Small modules with the habits of real ones. They also work out their answers plainly."""

import torch
from torch import nn
from torch.nn import functional

import han_viz

WORDS = [
    "<pad>",
    "<unk>",
    "<s>",
    *[
        "the",
        "film",
        "is",
        "good",
        "bad",
        "not",
        ".",
        "end",
        "a",
        "plot",
        "dull",
        "fine",
        ",",
        "very",
    ],
]
LABELS = ["negative", "neutral", "positive"]


class Flat(nn.Module):
    def __init__(self, hops=1, labels=3):
        super().__init__()
        torch.manual_seed(0)
        self.embedding, self.dropout = nn.Embedding(len(WORDS), 5), nn.Dropout()
        self.gru = nn.GRU(5, 7, batch_first=True)
        self.score, self.head = nn.Linear(7, hops), nn.Linear(7 * hops, labels)

    def parts(self, ids):
        """States [batch, tokens, size] and weights [batch, hops, tokens]."""
        states = self.gru(self.dropout(self.embedding(ids)))[0]
        return states, (4 * self.score(states)).softmax(1).transpose(1, 2)

    def forward(self, ids):
        states, weights = self.parts(ids)
        return self.head((weights @ states).flatten(1))


class Levels(nn.Module):
    """One `pool`, with a softmax written by hand, serves both levels."""

    def __init__(self, sorts=None):
        super().__init__()
        torch.manual_seed(0)
        self.sorts, self.embedding = sorts, nn.Embedding(len(WORDS), 4)
        self.words, self.sentences = (nn.GRU(4, 4, batch_first=True) for _ in range(2))
        self.score, self.head = nn.Linear(4, 1), nn.Linear(4, 3)

    def pool(self, states, lengths):
        mask = torch.arange(states.shape[1]) < lengths[:, None]
        powers = (4 * self.score(states)[..., 0]).exp() * mask
        weights = powers / (powers.sum(1, keepdim=True) + 1e-9)
        return (weights[..., None] * states).sum(1), weights

    def forward(self, ids, lengths):
        ids, lengths = ids[0], lengths[0]
        order = lengths.argsort(descending=True, stable=True)
        if self.sorts == "ids":
            order = lengths.argsort(stable=True).flip(0)  # ties change places too
            vectors = self.embedding(ids[order])
        else:
            order = {None: torch.arange(len(ids)), "vectors": order}.get(self.sorts, order.flip(0))
            vectors = self.embedding(ids)[order]
        pooled, _ = self.pool(self.words(vectors)[0], lengths[order])
        states = self.sentences(pooled[order.argsort()][None])[0]
        return self.head(self.pool(states, (lengths > 0).sum()[None])[0])

    def plainly(self, sentences):
        """Probabilities, each token's weight in its sentence, and each sentence's."""
        states = [self.words(self.embedding(ids_of(words)))[0][0] for words in sentences]
        within = [(4 * self.score(each)[:, 0]).softmax(0) for each in states]
        vectors = torch.stack([w @ each for w, each in zip(within, states, strict=True)])
        above = self.sentences(vectors)[0]
        bars = (4 * self.score(above)[:, 0]).softmax(0)
        return self.head(bars @ above).softmax(0), torch.cat(within), bars


def ids_of(words):
    return torch.tensor([[WORDS.index(word) if word in WORDS else 1 for word in words]])


def padded(ids, length=20, left=False):
    gap = length - ids.shape[-1]
    return functional.pad(ids, (gap, 0) if left else (0, gap))


def wrapped(module, call=None, labels=LABELS, **options):
    return han_viz.wrap(module, WORDS, labels, call=call, **options)
