"""The students' rows: each text with a probability for each label, and a weight."""

import random
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from pretrained.everyday.corpora import FILMS, LABELS, OURS, Row
from pretrained.everyday.teacher import Teacher

_SENTENCE_END = re.compile(r"(?<=[.!?~])\s+|<br />|(?<=니다|[어아네해에예]요) ")
_SENTENCES = {  # the most that are drawn from each corpus
    "amazon_en": 16_000, "imdb": 14_000, "cebab_en": 10_000, "apps_en": 6_000,
    "shopping_ko": 12_000, "delivery_ko": 6_000, "hotel_ko": 6_000, "restaurant_ko": 6_000,
    "apps_ko": 6_000, "steam_ko": 3_000, "kote_ko": 2_000,
}  # fmt: skip
_VARIANTS = {"dynasent_en": 4, "cebab_en": 0.3, "ours": 1.5, "ours_hard": 1.5}  # of each row
_MIXTURES, _MIXED = 10_000, {"cebab_en", "dynasent_en", *OURS}
_UNREAD = {"imdb", "nsmc", "amazon_en", "apps_en", "cebab_en", "sst_en", "neutral_en", "neutral_ko"}
"""The teacher is spared these whole texts: they are long or easy, or it has learnt them."""
_TRUSTED = 0.6  # the share of a row's own label, beside the teacher's
_STRESS = {"dynasent_en": 2, "kote_ko": 1.5, "nsmc": 0.7}
_FOLDS = 4


class Taught(NamedTuple):
    row: Row
    probabilities: list[float]
    weight: float


class Source(NamedTuple):
    row: Row
    parent: str  # the text that it was cut from, or its own


def sources(rows: Sequence[Row], teacher: Teacher, language: str) -> list[Source]:
    """The rows, then their sentences, and in English also variants, single words and mixtures."""
    chance = random.Random(0)
    found = [Source(row, row.text) for row in rows]
    for corpus, most in _SENTENCES.items():
        cut = {
            part: row.text
            for row in rows
            if row.corpus == corpus and len(parts := _SENTENCE_END.split(row.text)) > 1
            for part in map(str.strip, parts)
            if 6 <= len(part) <= 170 and re.search(r"\w\w", part)
        }
        chosen = chance.sample([*cut], min(most, len(cut)))
        found += [Source(Row(part, None, corpus), cut[part]) for part in chosen]
    if language == "en":
        made = [*_variants(rows, teacher, chance), *_mixtures([row for row, _ in found], chance)]
        found += [Source(row, row.text) for row in made]
    return found


def _mixtures(rows: Sequence[Row], chance: random.Random) -> Iterator[Row]:
    """A few sentences that may disagree, so that a student learns which kind settles a text."""
    parts = [r.text for r in rows if r.corpus in _MIXED and re.fullmatch(r".{8,60}[.!]", r.text)]
    for _ in range(_MIXTURES):
        yield Row(" ".join(chance.sample(parts, chance.randint(2, 4))), None, "mixtures")


def _variants(rows: Sequence[Row], teacher: Teacher, chance: random.Random) -> Iterator[Row]:
    """A few words give way to their neighbours in the teacher's embedding, opposites included."""
    pieces = teacher.tokenizer.get_vocab()
    words = sorted(piece[1:] for piece in pieces if re.fullmatch("Ġ[a-z]{3,}", piece))
    table = teacher.embedding[[pieces[f"Ġ{word}"] for word in words]]  # Ġ starts a word
    table = torch.nn.functional.normalize(table - table.mean(0))
    nearest = torch.cat([(part @ table.T).topk(26).indices[:, 1:] for part in table.split(2_000)])
    neighbours = dict(zip(words, nearest.tolist(), strict=True))

    def swapped(match: re.Match[str]) -> str:
        options = neighbours.get(match[0].lower())
        return words[chance.choice(options)] if options and chance.random() < 0.3 else match[0]

    for row in rows:
        for _ in range(int(_VARIANTS.get(row.corpus, 0) + chance.random())):
            if (text := re.sub(r"\b[A-Za-z]{4,}\b(?!')", swapped, row.text)) != row.text:
                yield Row(text, None, row.corpus)
    yield from (Row(word, None, "words") for word in words)


def is_for_teacher(row: Row) -> bool:
    return row.label is None or row.corpus not in {*_UNREAD, *OURS}


def taught(
    found: Sequence[Source], logits_of: Callable[[str], Tensor], language: str
) -> Iterator[Taught]:
    """The rows with their soft labels. In Korean a linear classifier has an equal say."""
    log_odds = linear_log_odds(found) if language == "ko" else [None] * len(found)
    weights = balancing_weights([source.row for source in found])
    for (row, _), linear in zip(found, log_odds, strict=True):
        guess = logits_of(row.text).softmax(0).tolist() if is_for_teacher(row) else None
        if linear is not None and (guess or row.corpus == FILMS[language]):
            odds = (linear + np.log(guess[2] / guess[0])) / 2 if guess else linear
            neutral, positive = guess[1] if guess else 0, float(1 / (1 + np.exp(-odds)))
            guess = [(1 - neutral) * (1 - positive), neutral, (1 - neutral) * positive]
        own = [float(label == row.label) for label in LABELS]
        if row.label and guess:
            guess = [_TRUSTED * a + (1 - _TRUSTED) * b for a, b in zip(own, guess, strict=True)]
        yield Taught(row, guess or own, weights.get((row.corpus, row.label), 1.0))


def balancing_weights(rows: Sequence[Row]) -> dict[tuple[str, str | None], float]:
    """Each label of a corpus weighs about the same, so that its genre does not tell the label."""
    counts = Counter((row.corpus, row.label) for row in rows if row.label)
    weights: dict[tuple[str, str | None], float] = {("words", None): 0.3}
    for (corpus, label), count in counts.items():
        even = np.mean([n for (other, _), n in counts.items() if other == corpus])
        stress = 2 if corpus in OURS else _STRESS.get(corpus, 1)
        weights[corpus, label] = stress * float(np.clip(even / count, 0.5, 4))
    return weights


def linear_log_odds(found: Sequence[Source]) -> list[float | None]:
    """The log-odds of positive against negative, from a classifier that did not see the text."""
    rows = [source.row for source in found]
    features = TfidfVectorizer(
        analyzer="char", ngram_range=(1, 3), min_df=3, sublinear_tf=True, dtype=np.float32
    ).fit_transform(row.text for row in rows)
    folds = np.array([zlib.crc32(source.parent.encode()) % _FOLDS for source in found])
    signs = np.array([{"negative": -1, "positive": 1}.get(row.label or "", 0) for row in rows])
    balance = balancing_weights(rows)
    weights = np.array([balance.get((row.corpus, row.label), 1) for row in rows])
    log_odds = np.zeros(len(rows))
    for fold in range(_FOLDS):
        known = (folds != fold) & (signs != 0)
        linear = LogisticRegression(C=6, solver="liblinear", dual=True, tol=0.1, random_state=0)
        linear.fit(features[known], signs[known], weights[known])
        log_odds[folds == fold] = linear.decision_function(features[folds == fold])
    return [*map(float, log_odds)]


def record_of(lesson: Taught) -> dict[str, object]:
    named = dict(zip(LABELS, lesson.probabilities, strict=True))
    return {
        "text": lesson.row.text,
        "label": lesson.row.label or max(named, key=named.__getitem__),
        "corpus": lesson.row.corpus,
        "weight": round(lesson.weight, 3),
        **{f"probability_{label}": round(share, 4) for label, share in named.items()},
    }
