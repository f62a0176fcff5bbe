"""Whole programs as students write them, from a string to scores. Nothing here is han_viz's."""

import contextlib
import io
import json
import re
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import nn

ENGLISH = (
    "the a it is was not and but i to of this we very good bad small light cheap great well lid "
    "box price works arrived like broke after days again service think movies didn't it's t s 10 "
    ". , ! n't did"
)
KOREAN = (
    "영화 배우 연기 음악 결말 최고 별로 시간 좋다 재밌다 보다 하다 없다 정말 너무 ㅋㅋ 이 가 은"
)


class Attention(nn.Module):
    def __init__(self, inputs, hidden, epsilon, has_dead_vector):
        super().__init__()
        self.epsilon = epsilon
        if has_dead_vector:
            self.spare = nn.Parameter(torch.randn(2 * hidden))
        self.context = nn.Parameter(torch.randn(2 * hidden))
        self.gru = nn.GRU(inputs, hidden, batch_first=True, bidirectional=True)
        self.linear = nn.Linear(2 * hidden, 2 * hidden)

    def forward(self, inputs):
        states = self.gru(inputs)[0]
        powers = (self.linear(states).tanh() @ self.context).exp()
        weights = powers / (powers.sum(1, keepdim=True) + self.epsilon)
        return (weights[..., None] * states).sum(1)


@dataclass
class Script:
    """An untrained network of the HAN paper's form, or one level of it, with its text handling."""

    words: Callable
    sentences: Callable | None = None  # None for one level
    vocabulary: str = ENGLISH
    unknown: int | None = 1
    max_words: int | None = None
    max_sentences: int | None = None
    pads: str = ""  # "left" or "right", to max_words, with no mask
    epsilon: float = 0.0
    has_dead_vector: bool = False
    sizes: tuple = (8, 6)  # of the embedding, and of a GRU

    def __post_init__(self):
        torch.manual_seed(0)
        self.ids = {word: row for row, word in enumerate(self.vocabulary.split(), start=2)}
        size, hidden = self.sizes
        model = self.model = nn.Module()
        model.embedding = nn.Embedding(len(self.ids) + 2, size)
        model.word_level = Attention(size, hidden, self.epsilon, self.has_dead_vector)
        if self.sentences:
            model.sentence_level = Attention(2 * hidden, hidden, self.epsilon, False)
        model.classifier = nn.Linear(2 * hidden, 2)
        model.requires_grad_(False).classifier.weight *= 5

    def _row(self, text):
        ids = [self.ids.get(word, self.unknown) for word in self.words(text)]
        ids = [row for row in ids if row is not None]
        if self.pads == "left":
            return ([0] * self.max_words + ids)[-self.max_words :]
        if self.pads == "right" and ids:
            ids += [0] * self.max_words
        return ids[: self.max_words]

    def predict(self, text):
        pieces = self.sentences(text) if self.sentences else [text]
        rows = [row for row in map(self._row, pieces) if row][: self.max_sentences]
        model = self.model
        pooled = torch.cat([model.word_level(model.embedding(torch.tensor([r]))) for r in rows])
        if self.sentences:
            pooled = model.sentence_level(pooled[None])
        return model.classifier(pooled)

    def probabilities(self, text):
        return self.predict(text)[0].softmax(0).tolist()

    def examples(self, texts):
        return json.dumps([{"text": t, "probabilities": self.probabilities(t)} for t in texts])

    def run(self, said):
        """What the lines in a message print."""
        return printed_by(said, self.model, self.predict)


def printed_by(said, model, predict):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(
            re.search(r"(?s)import json.*print\(.*?\)\)", said)[0],
            {"model": model, "predict": predict},
        )
    return printed.getvalue()


def finding(pattern):
    return lambda text: re.findall(pattern, text.lower())


def splitting(pattern):
    return lambda text: re.split(pattern, text)
