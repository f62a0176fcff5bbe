"""The second round's rows: new material, beside a replay of the corpora."""

import random
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from han_viz.model import StoredModel
from pretrained.everyday.corpora import (
    LABELS,
    OURS,
    SIGNS,
    Row,
    bare,
    divided,
    records,
    tested_texts,
)
from pretrained.everyday.labelling import Source, Taught, balancing_weights, linear_log_odds
from pretrained.everyday.second_round.patterns import TEXTS, as_typed, drawn

_REPLAYED = {  # the most rows that are drawn from a corpus. The others are replayed whole.
    "amazon_en": 6_000, "apps_en": 14_000, "cebab_en": 6_000, "imdb": 1_200, "sst_en": 50_000,
    "nsmc": 15_000, "neutral_ko": 6_000,
}  # fmt: skip
_REPEATS = {"dynasent_en": 2, "goemotions_en": 2, "restaurant_ko": 2, "apps_ko": 2, "ours_hard": 2}
_BENCHMARKS = ("everyday", "first_tries", "phrases")
_SHORT_REPEATS = 5  # each typed anew
_OWN_SHARE = 0.35  # of a replayed row's own label, beside what the first round says of it
_NEW_WEIGHT = 0.6
_LEXICON_WEIGHT = 1.3
_SMOOTHING = 0.03
_RUNS_OF_FACTS, _RUNS_WITH_OPINION = 10_000, 2_500
_WEAK_RATING, _WEAK_NEUTRAL = 1.4, 0.25  # a weakly rated word is partly neutral


def written(language: str, name: str) -> list[Row]:
    """The rows of texts/LANGUAGE-NAME.tsv."""
    lines = (TEXTS / f"{language}-{name}.tsv").read_text("utf-8").splitlines()
    return [Row(text, SIGNS[sign], name) for sign, text in (line.split("\t") for line in lines)]


def lexicon(data: Path, language: str) -> tuple[list[Taught], list[Row]]:
    """The word list's rows to learn from and to validate on. Like words stay on one side."""
    training, validation = [], []
    for record in records(data, f"lexicon_{language}", "train"):
        row = Row(record["text"], record["label"], "lexicon")
        start = row.text[: 5 if language == "en" else 2]
        if zlib.crc32(f"lot {start}".encode()) % 14 == 0:
            validation.append(row)
        else:
            neutral = _WEAK_NEUTRAL if abs(record["rating"]) < _WEAK_RATING else _SMOOTHING
            shares = (1 - neutral) * _one_hot(row) + [0, neutral, 0]
            training.append(Taught(row, shares.tolist(), _LEXICON_WEIGHT))
    return training, validation


def divided_with_words(data: Path, language: str) -> tuple[list[Row], list[Taught], list[Row]]:
    """The corpora's rows and the word list's to learn from, and all the rows to validate on."""
    corpora, validation = divided(data, language)
    rated, held_words = lexicon(data, language)
    return corpora, rated, [*validation, *held_words, *written(language, "validation")]


def new_material(data: Path, language: str) -> list[Taught]:
    """Texts from the patterns, written ones, and in Korean the chat messages that are questions."""
    chance = random.Random(0)
    rows = [*drawn(language, chance), *written(language, "short") * _SHORT_REPEATS]
    if language == "ko":
        messages = (record["text"] for record in records(data, "chat_ko", "unlabelled"))
        rows += [Row(text, "neutral", "chat") for text in messages if text.endswith("?")]
    return [lesson_of(row._replace(text=as_typed(row.text, language, chance))) for row in rows]


def lesson_of(row: Row) -> Taught:
    """A new row, to be learnt by its own label."""
    shares = (1 - _SMOOTHING) * _one_hot(row) + _SMOOTHING / len(LABELS)
    return Taught(row, shares.tolist(), _NEW_WEIGHT)


def runs(rows: Sequence[Row]) -> Iterator[Taught]:
    """Several facts in a row are neutral, until one opinion stands among them."""
    chance = random.Random(0)
    short = [row for row in rows if len(row.text) < 90 and "?" not in row.text]
    sources = [("facts",), ("short", *OURS), ("variants",), ("variants",)]
    sources.append(("neutral_en", "neutral_ko", "dynasent_en"))
    pools = [[r.text for r in short if r.corpus in s and r.label == "neutral"] for s in sources]
    pools = [pool for pool in pools if pool]
    kinds = ("negation", "idioms", "complaints", "short", *OURS)
    opinions = [row for row in short if row.corpus in kinds and row.label != "neutral"]
    for number in range(_RUNS_OF_FACTS + _RUNS_WITH_OPINION):
        parts = [chance.choice(chance.choice(pools)) for _ in range(chance.randint(2, 5))]
        label: str | None = "neutral"
        if number >= _RUNS_OF_FACTS:
            parts[chance.randrange(len(parts))], label, _ = chance.choice(opinions)
        sentences = (re.sub(r"(?<=\w)$", ".", part[0].upper() + part[1:]) for part in parts)
        yield lesson_of(Row(" ".join(sentences), label, "runs"))


def replay(corpora: Sequence[Row], first: Sequence[StoredModel]) -> Iterator[Taught]:
    """Each row's own label is blended with the first round's, so that little is forgotten.

    In Korean a linear classifier that did not see the row has an equal say on its sign.
    """
    rows = []
    for corpus in dict.fromkeys(row.corpus for row in corpora):
        whole = [row for row in corpora if row.corpus == corpus]
        rows += random.Random(0).sample(whole, _REPLAYED.get(corpus, len(whole)))
    said = probabilities(first, [row.text for row in rows])
    if first[0].language == "ko":
        linear = np.array(linear_log_odds([Source(row, row.text) for row in rows]))
        positive = 1 / (1 + np.exp(-(linear + np.log(said[:, 2] / said[:, 0])) / 2))
        said[:, 0], said[:, 2] = (1 - said[:, 1]) * (1 - positive), (1 - said[:, 1]) * positive
    weights = balancing_weights(rows)
    for row, shares in zip(rows, said, strict=True):
        if row.corpus in OURS:
            shares = _one_hot(row)
        elif row.label:
            shares = _OWN_SHARE * _one_hot(row) + (1 - _OWN_SHARE) * shares
        yield Taught(row, shares.tolist(), weights.get((row.corpus, row.label), 1.0))


def final_rows(lessons: Sequence[Taught], language: str) -> list[Taught]:
    """The rows with their repeats, and without any that equals a test text."""
    tested = {text for name in _BENCHMARKS for text in tested_texts(language, name)}
    tested.discard("")
    final = []
    for lesson in lessons:
        if bare(lesson.row.text) not in tested:
            final += [lesson] * _REPEATS.get(lesson.row.corpus, 1)
    return final


@torch.no_grad()
def probabilities(models: Sequence[StoredModel], texts: Sequence[str]) -> NDArray[np.float32]:
    """The models' mean probabilities [texts, labels]. They must share a vocabulary."""
    encoded = [models[0].classifier.encode(models[0].tokenizer.read(text)) for text in texts]
    return torch.stack([m.classifier.logits(encoded).softmax(1) for m in models]).mean(0).numpy()


def _one_hot(row: Row) -> NDArray[np.float64]:
    return np.array([float(label == row.label) for label in LABELS])
