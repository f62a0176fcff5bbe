"""New texts out of the sentences of old ones."""

import random
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from han_viz.models.base import TokenIds
from han_viz.training.setup import TrainingExample

_SHORT, SURE = 30, 0.9  # tokens and probability of a text that is worth burying
_NEUTRAL_SHARE, _NEUTRAL_WORDS = 0.15, range(5, 25)
_MIXED_TEXTS, _MIXED_SENTENCES = 4, 10


def excerpts(texts: Sequence[TokenIds], each: float, chance: random.Random) -> Iterator[TokenIds]:
    """Runs of sentences, about `each` for a text. Short runs are as likely as long ones."""
    for text in texts if each else ():
        ends = [0, *text.sentence_lengths.cumsum(0).tolist()]
        count = len(ends) - 1
        for _ in range(int(each + chance.random()) if count > 1 else 0):
            size = int(count ** chance.random())
            first = chance.randint(0, count - size)
            ids = text.ids[ends[first] : ends[first + size]]
            yield TokenIds(ids, text.sentence_lengths[first : first + size])


def mixtures(texts: Sequence[TokenIds], count: int, chance: random.Random) -> Iterator[TokenIds]:
    """Sentences out of a few texts. Their labels are close calls, so every word must be weighed."""
    for _ in range(count):
        sources = chance.sample(texts, min(len(texts), _MIXED_TEXTS))
        pool = [ids for text in sources for ids in text.ids.split(text.sentence_lengths.tolist())]
        chosen = chance.sample(pool, min(len(pool), chance.randint(1, _MIXED_SENTENCES)))
        yield TokenIds(
            torch.cat(chosen), sources[0].sentence_lengths.new_tensor([*map(len, chosen)])
        )


def neutral_sentences(texts: Sequence[TokenIds], support: Sequence[Tensor]) -> list[Tensor]:
    """The ids of the sentences whose strongest word is weakest."""
    found = [
        (float(weights.abs().max()), ids)
        for text, effects in zip(texts, support, strict=True)
        for lengths in [text.sentence_lengths.tolist()]
        for ids, weights in zip(text.ids.split(lengths), effects.split(lengths), strict=True)
        if len(ids) in _NEUTRAL_WORDS
    ]
    found.sort(key=lambda sentence: sentence[0])
    return [ids for _, ids in found[: round(_NEUTRAL_SHARE * len(found))]]


def buried_opinions(
    examples: Sequence[TrainingExample],
    neutral: Sequence[Tensor],
    count: int,
    chance: random.Random,
) -> Iterator[TrainingExample]:
    """Short texts with a clear label, each among a few neutral sentences."""
    short = [
        example
        for example in examples
        if len(example.text.ids) <= _SHORT
        and example.soft_targets.max() >= SURE * example.soft_targets.sum()
    ]
    for text, soft_targets, guide in chance.choices(short, k=count) if short and neutral else ():
        around = chance.choices(neutral, k=chance.randint(1, 4))
        parts = [TokenIds(ids, text.sentence_lengths.new_tensor([len(ids)])) for ids in around]
        parts.insert(place := chance.randint(0, len(around)), text)
        margins = sum(map(len, around[:place])), sum(map(len, around[place:]))
        yield TrainingExample(
            TokenIds(*(torch.cat(pieces) for pieces in zip(*parts, strict=True))),
            soft_targets,
            None if guide is None else torch.nn.functional.pad(guide, margins),
        )
