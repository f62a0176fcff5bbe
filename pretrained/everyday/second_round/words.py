"""Room in the vocabulary for words that reviews seldom use, and starting vectors for them."""

import copy
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from gensim.parsing.porter import PorterStemmer
from scipy.sparse import hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from torch import Tensor

from han_viz.checkpoints.weights import checkpoint_bytes
from han_viz.model import StoredModel
from han_viz.models.base import TokenIds
from han_viz.models.batches import Network, run
from han_viz.text.vocabulary import build_vocabulary
from pretrained.everyday.corpora import OURS, Row
from pretrained.everyday.labelling import Taught
from pretrained.everyday.second_round.encoder import encoded
from pretrained.everyday.second_round.rows import lesson_of, probabilities

_VOCABULARY_SIZE = 43_500
_FROM_DICTIONARY = 11_000
_COMMON = 5_000  # the words with these ids have been learnt well, and are left as they are
_SUREST_LOG_ODDS = 3.0
_WORD_WEIGHT = 0.4
_VARIANTS, _NEIGHBOURS, _SWAPPED_SHARE = 16_000, 40, 0.6
_stem = PorterStemmer().stem


class Opinion(NamedTuple):
    """What the word teacher says of a word."""

    charged: float  # the probability that it holds an opinion
    log_odds: float  # of positive against negative

    @property
    def strength(self) -> float:
        return self.charged * float(np.tanh(abs(self.log_odds) / 2))


class Words(NamedTuple):
    forms: list[str]  # the new vocabulary
    relatives: dict[str, str]  # for a dictionary word, the one of its family that stands for it
    opinions: dict[str, Opinion]


def choose_words(
    first: Sequence[StoredModel],
    new: Sequence[Taught],
    replayed: Sequence[Taught],
    dictionaries: Path,
    folder: Path,
) -> Words:
    """The new material's words and the dictionary's charged ones replace the least useful."""
    old, language = first[0].vocabulary.forms, first[0].language
    known, counts = {*old}, _counts(first[0], new)
    unknown = {forms: count for forms, count in counts.items() if known.isdisjoint(forms)}
    added = [*build_vocabulary(unknown, _VOCABULARY_SIZE, 1).forms[1:]]
    relatives: dict[str, str] = {}
    if language == "en":
        relatives = _relatives(old, dictionaries)
        judged = [*dict.fromkeys(relatives.values())]
    else:
        judged = [form for form in old if re.fullmatch("[가-힣]{2,}", form)]
    opinions = _opinions(judged, first, [*new, *replayed], folder)
    opinions |= {word: opinions[relative] for word, relative in relatives.items()}
    candidates = sorted(relatives.keys() - known - {*added})
    candidates.sort(key=lambda word: len(word) / 100 - opinions[word].strength)
    added += candidates[:_FROM_DICTIONARY]

    uses: Counter[str | None] = Counter()
    for forms, count in (counts + _counts(first[0], replayed)).items():
        uses[next((form for form in forms if form in known), None)] += count

    def usefulness(index: int) -> float:
        strength = opinions[old[index]].strength if old[index] in opinions else 0
        return min(uses[old[index]], 5) + 4 * strength + 20_000 / (index + 1)

    kept = sorted(range(len(old)), key=usefulness, reverse=True)[: _VOCABULARY_SIZE - len(added)]
    return Words([*(old[index] for index in sorted(kept)), *added], relatives, opinions)


def _counts(model: StoredModel, lessons: Iterable[Taught]) -> Counter[tuple[str, ...]]:
    documents = (model.tokenizer.read(lesson.row.text) for lesson in lessons)
    return Counter(word.forms for text in documents for part in text.sentences for word in part)


def _relatives(old: Sequence[str], dictionaries: Path) -> dict[str, str]:
    """A word's relative is the likest known word with its stem, or the shortest ordinary one."""
    ordinary, every = (
        re.findall(r"(?m)^[a-z]{3,}$", (dictionaries / name).read_text("utf-8"))
        for name in ("american-english", "american-english-huge")
    )
    families = defaultdict(list)
    for word in sorted({*old} & {*every}):
        families[_stem(word)].append(word)
    for word in sorted(ordinary, key=lambda word: (len(word), word)):
        families.setdefault(_stem(word), [word])
    return {
        word: max(family, key=lambda other: (_shared_start(word, other), -len(other)))
        for word in every
        if (family := families.get(_stem(word)))
    }


def _shared_start(first: str, second: str) -> int:
    """The count of letters with which both words begin."""
    return sum(second.startswith(first[:end]) for end in range(1, len(first) + 1))


def _opinions(
    words: Sequence[str], first: Sequence[StoredModel], lessons: Sequence[Taught], folder: Path
) -> dict[str, Opinion]:
    """The word teacher: two linear classifiers, fitted to the lexicon and to our own word lists.

    They read a word's letters, the encoder's vector for it, and what the first round says of it.
    The words that the plain facts use most stand for those without an opinion.
    """
    rated = {
        lesson.row.text.lower().removesuffix("."): lesson.row.label
        for lesson in lessons
        if lesson.row.corpus == "lexicon"
        or (lesson.row.corpus in ("words", "nouns") and " " not in lesson.row.text)
    }
    facts = [lesson for lesson in lessons if lesson.row.corpus.startswith("neutral_")]
    judged = {*words}
    for (form, *_), count in _counts(first[0], facts).items():
        if count >= 2 and form in judged:
            rated.setdefault(form, "neutral")
    texts, labels = [*rated, *words], np.array([*rated.values()])
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=3, dtype=np.float32)
    if first[0].language == "ko":
        letters.set_params(ngram_range=(1, 3))
    said = np.log(probabilities(first, texts))
    vectors = encoded(texts, first[0].language, folder)
    dense = np.hstack([2 * vectors, (said - said.mean(1, keepdims=True)) / 5])
    features = hstack([dense, letters.fit_transform(texts)], "csr")
    fitted, asked = features[: len(rated)], features[len(rated) :]
    is_charged = labels != "neutral"
    teacher = LogisticRegression(C=2, class_weight="balanced", max_iter=60)
    charged = teacher.fit(fitted, is_charged).predict_proba(asked)[:, 1]
    teacher.fit(fitted[is_charged], labels[is_charged] == "positive")
    found = map(Opinion, charged.tolist(), teacher.decision_function(asked).tolist())
    return dict(zip(words, found, strict=True))


def word_lessons(words: Words, taken: Iterable[Taught]) -> list[Taught]:
    """Each word alone, as the teacher labels it, unless a row has it already."""
    lessons, labelled = [], {lesson.row.text.lower().removesuffix(".") for lesson in taken}
    for form in words.forms:
        if form in words.opinions and form not in labelled:
            charged, log_odds = words.opinions[form]
            positive = 1 / (1 + float(np.exp(-log_odds)))
            shares = [charged * (1 - positive), 1 - charged, charged * positive]
            lessons.append(Taught(Row(form, None, "vocabulary"), shares, _WORD_WEIGHT))
    return lessons


def neutral_variants(
    rows: Sequence[Row], words: Words, language: str, folder: Path
) -> list[Taught]:
    """Our neutral texts with words swapped for like ones that hold no opinion either.

    Otherwise a fact is taken for an opinion wherever its subject is one that people review.
    """
    plain = [
        form
        for form in words.forms[200:20_000]
        if form in words.opinions and words.opinions[form].charged < 0.3
        if len(form) > 3 or (language == "ko" and not form.endswith("다"))
    ]
    vectors = torch.tensor(encoded([words.relatives.get(w, w) for w in plain], language, folder))
    nearest = (vectors @ vectors.T).topk(_NEIGHBOURS).indices.tolist()
    neighbours, chance = dict(zip(plain, nearest, strict=True)), random.Random(0)

    def swapped(match: re.Match[str]) -> str:
        word = match[0].lower()
        ends = [len(word)] if language == "en" else range(len(word), 1, -1)  # before its particle
        for end in ends:
            if word[:end] in neighbours and chance.random() < _SWAPPED_SHARE:
                return plain[chance.choice(neighbours[word[:end]])] + word[end:]
        return match[0]

    ours = [row.text for row in rows if row.corpus in ("short", *OURS) and row.label == "neutral"]
    texts = (re.sub(r"[\w']+", swapped, text) for text in chance.choices(ours, k=_VARIANTS))
    return [lesson_of(Row(text, "neutral", "variants")) for text in texts]


def starting_model(model: StoredModel, words: Words, folder: Path) -> bytes:
    """The checkpoint of the first round's model with the new vocabulary.

    A new word gets its relative's vector, or else the one that its encoder vector predicts.
    """
    table = model.network.embedding.weight.detach()
    vectors = dict(zip(model.vocabulary.forms, table, strict=True))
    sources = {form: words.relatives.get(form, form) for form in words.forms if form not in vectors}
    examples = [form for form in model.vocabulary.forms[:20_000] if form in words.opinions]
    ridge = Ridge(0.3).fit(
        encoded(examples, model.language, folder), np.stack([vectors[form] for form in examples])
    )
    missing = sorted({*sources.values()} - vectors.keys())
    predicted = ridge.predict(encoded(missing, model.language, folder))
    vectors |= zip(missing, torch.tensor(predicted).float(), strict=True)
    network = copy.deepcopy(model.network)
    rows = torch.stack([vectors[sources.get(form, form)] for form in words.forms])
    network.embedding.weight = torch.nn.Parameter(rows)
    wanted = {
        index: words.opinions[form].log_odds
        for index, form in enumerate(words.forms)
        if index >= _COMMON and form in words.opinions and words.opinions[form].strength > 0.3
    }
    _move_vectors(network, wanted)
    metadata = model.metadata.model_copy(update={"vocabulary": words.forms})
    return checkpoint_bytes(metadata, network.half())


def _move_vectors(network: Network, log_odds: Mapping[int, float]) -> None:
    """Move each word's vector the shortest way until, alone, it has at least these log-odds.

    A rare word gets too few steps in training to come so far.
    """
    ids, table = torch.tensor([*log_odds]), network.embedding.weight
    wanted = torch.tensor([*log_odds.values()]).clamp(-_SUREST_LOG_ODDS, _SUREST_LOG_ODDS)
    texts = [TokenIds(word, torch.tensor([1])) for word in ids.split(1)]
    for _ in range(4):
        logits: Tensor = run(network, texts).logits
        found = logits[:, 2] - logits[:, 0]
        gradients = torch.autograd.grad(found.sum(), table)[0][ids]
        gap = wanted.sign() * (wanted.abs() - wanted.sign() * found.detach()).relu()
        steps = gradients * (gap / gradients.square().sum(1).clamp(min=1e-6))[:, None]
        table.data[ids] += steps.renorm(2, 0, 0.5)
