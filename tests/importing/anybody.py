"""Anybody's attention classifier, one step at a time. Nothing here comes from han_viz."""

import math
import random
from dataclasses import dataclass

import torch

from tests.importing.families import WORDS

FORMS = ["<unk>", "<pad>", *WORDS]
UNKNOWN, PAD, E, A, F = 0, 1, 6, 7, 9
HIDDEN = {"word": 5, "sent": 4}
FUNCTIONS = {
    "none": lambda x: x,
    "tanh": lambda x: (x.exp() - (-x).exp()) / (x.exp() + (-x).exp()),
    "relu": lambda x: x * (x > 0),
    "sigmoid": lambda x: 1 / (1 + (-x).exp()),
    "gelu": lambda x: x * (1 + (x / math.sqrt(2)).erf()) / 2,
    "leaky_relu": lambda x: torch.where(x > 0, x, x / 100),
}


@dataclass(frozen=True)
class Anybody:
    levels: tuple = ("word",)
    cell: str = "gru"
    layers: int = 1
    directions: str = "joined"
    norm: str = ""
    projection: str = "linear"  # or "bare", which is x·W + b; or "no bias"; or ""
    query: str = ""
    activation: str = "tanh"
    scores: str = "plain"
    pools_projections: bool = False
    hops: int = 1
    combine: str = "concatenate"
    pooled: str = "none"
    head: tuple = ()  # the activation of each hidden layer
    outputs: int = 3
    carried: bool = False
    reads_padding: bool = False
    attends_padding: bool = False
    words: int = 0
    sentences: int = 0
    left: bool = False

    def state_dict(self):
        shapes, inputs = {"emb.weight": (len(FORMS), E)}, E
        for level in self.levels:
            hidden, ways = HIDDEN[level], self._ways()
            gates = hidden * {"rnn": 1, "gru": 3, "lstm": 4}[self.cell]
            for layer in range(self.layers):
                for way in ways:
                    end = f"l{layer}{way}"
                    shapes[f"{level}.rnn.weight_ih_{end}"] = gates, inputs
                    shapes[f"{level}.rnn.weight_hh_{end}"] = gates, hidden
                    shapes[f"{level}.rnn.bias_ih_{end}"] = (gates,)
                    shapes[f"{level}.rnn.bias_hh_{end}"] = (gates,)
                inputs = hidden * len(ways)
            inputs = size = hidden * (2 if self.directions == "joined" else 1)
            if self.norm:
                shapes |= {f"{level}.ln.weight": (size,), f"{level}.ln.bias": (size,)}
            if self.projection == "bare":
                shapes |= {f"{level}.W": (size, size), f"{level}.b": (size, 1)}
            elif self.projection:
                shapes[f"{level}.proj.weight"], size = (A, size), A
                shapes |= {f"{level}.proj.bias": (A,)} if self.projection == "linear" else {}
            if not self.query:
                shapes[f"{level}.u"] = (size,) if self.hops == 1 else (self.hops, size)
            inputs = size if self.pools_projections else inputs
        inputs *= self.hops if self.combine == "concatenate" else 1
        for index, size in enumerate([*(F + 2 * i for i in range(len(self.head))), self.outputs]):
            shapes |= {f"fc{index}.weight": (size, inputs), f"fc{index}.bias": (size,)}
            inputs = size
        generator = torch.Generator().manual_seed(0)
        return {key: 0.5 * torch.randn(shape, generator=generator) for key, shape in shapes.items()}

    def answer(self, text):
        """The logits, and each word's share: a row for each hop."""
        w = {key: tensor.double() for key, tensor in self.state_dict().items()}
        rows = [[FORMS.index(f) if f in FORMS else UNKNOWN for f in words] for words in text]
        if len(self.levels) == 1:
            rows = [[i for row in rows for i in row]]
        if self.words:
            rows = [row[-self.words :] if self.left else row[: self.words] for row in rows]
        count, width = len(rows), self.words or max(map(len, rows))
        state, vectors, shares = {}, [], []
        for row in rows + [[]] * (self.sentences - count):
            steps = [(i, True) for i in row]
            extra = [(PAD, False)] * (width - len(row))
            steps = extra + steps if self.left else steps + extra
            inputs = [(w["emb.weight"][i], is_real) for i, is_real in steps]
            pooled, alpha = self._level(w, "word", inputs, state if self.carried else {})
            vectors.append(pooled)
            shares.append(alpha[:, [is_real for _, is_real in steps]])
        if len(self.levels) == 2:
            inputs = [(vector[0], index < count) for index, vector in enumerate(vectors)]
            pooled, bars = self._level(w, "sent", inputs, {})
            shares = [bar * share for bar, share in zip(bars[0], shares, strict=True)]
        x = {"concatenate": pooled.flatten(), "sum": sum(pooled), "mean": sum(pooled) / self.hops}
        x = x[self.combine]
        for index, name in enumerate([self.pooled, *self.head]):
            x = w[f"fc{index}.weight"] @ FUNCTIONS[name](x) + w[f"fc{index}.bias"]
        return x, torch.cat(shares, 1)

    def probabilities(self, text):
        logits = self.answer(text)[0]
        if self.outputs == 1:
            return [1 - (p := float(FUNCTIONS["sigmoid"](logits))), p]
        return (logits.exp() / logits.exp().sum()).tolist()

    def _ways(self):
        return ("",) if self.directions == "one" else ("", "_reverse")

    def _level(self, w, level, inputs, state):
        hidden, xs = HIDDEN[level], [x for x, is_real in inputs if is_real or self.reads_padding]
        for layer in range(self.layers):
            runs = []
            for way in self._ways():
                end, order = f"l{layer}{way}", -1 if way else 1
                h, c = state.get(end, [torch.zeros(hidden).double()] * 2)
                run = []
                for x in xs[::order]:
                    a = w[f"{level}.rnn.weight_ih_{end}"] @ x + w[f"{level}.rnn.bias_ih_{end}"]
                    b = w[f"{level}.rnn.weight_hh_{end}"] @ h + w[f"{level}.rnn.bias_hh_{end}"]
                    h, c = self._step(a, b, h, c)
                    run.append(h)
                state[end] = h, c
                runs.append(run[::order])
            xs = [torch.cat(both) for both in zip(*runs, strict=True)]
        final = torch.cat([state[f"l{self.layers - 1}{way}"][0] for way in self._ways()])
        query = final if self.query == "final" else xs[-1]
        xs += [0 * final] * (len(inputs) - len(xs))
        if self.directions == "summed":
            xs, query = [x[:hidden] + x[hidden:] for x in xs], query[:hidden] + query[hidden:]
        scores, values = [], []
        for h, (_, is_real) in zip(xs, inputs, strict=True):
            key = h
            if self.norm:
                key = (h - h.mean()) / (((h - h.mean()) ** 2).mean() + 1e-5).sqrt()
                key = key * w[f"{level}.ln.weight"] + w[f"{level}.ln.bias"]
                h = key if self.norm == "states" else h
            if self.projection == "bare":
                key = key @ w[f"{level}.W"] + w[f"{level}.b"][:, 0]
            elif self.projection:
                key = w[f"{level}.proj.weight"] @ key + w.get(f"{level}.proj.bias", 0)
            key = FUNCTIONS[self.activation](key)
            score = ((query if self.query else w[f"{level}.u"]) @ key).reshape(-1)
            score = {"plain": score, "tanh": score.tanh(), "scaled": score / len(key) ** 0.5}
            scores.append(score[self.scores].exp() * (is_real or self.attends_padding))
            values.append(key if self.pools_projections else h)
        alpha = (torch.stack(scores) / sum(scores)).T
        return alpha @ torch.stack(values), alpha

    def _step(self, a, b, h, c):
        if self.cell == "rnn":
            return (a + b).tanh(), c
        if self.cell == "lstm":
            i, f, g, o = (a + b).chunk(4)
            c = f.sigmoid() * c + i.sigmoid() * g.tanh()
            return o.sigmoid() * c.tanh(), c
        (ar, az, an), (br, bz, bn) = a.chunk(3), b.chunk(3)
        z = (az + bz).sigmoid()
        return (1 - z) * (an + (ar + br).sigmoid() * bn).tanh() + z * h, c


def text_of(*lengths):
    chance = random.Random(sum(lengths))
    return [chance.choices([*WORDS, "zzz"], k=length) for length in lengths]


def examples_of(model, texts=((4, 2, 3), (2, 5), (3, 1, 2))):
    texts = [text_of(*lengths) for lengths in texts]
    return [{"sentences": text, "probabilities": model.probabilities(text)} for text in texts]


def renamed(weights, names):
    """By the longest start of each key that is named."""
    starts = sorted(names, key=len, reverse=True)
    return {
        next((names[s] + key.removeprefix(s) for s in starts if key.startswith(s)), key): tensor
        for key, tensor in weights.items()
    }
