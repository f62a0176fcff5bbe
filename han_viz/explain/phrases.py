"""Signed evidence for phrases, from the model's answers on each sentence with words deleted.

1. Words join into phrases where grammar binds them, or where a pair surprises the model.
2. A sentence's log-odds, read alone, are shared among its clauses by their Shapley values.
3. A clause's share goes to its phrases by their Shapley values in that clause, read alone.

Reading in parts is what shows the losing side: in the whole text, the winning side drowns it out.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby, pairwise

import numpy as np
import torch
from numpy.typing import NDArray

from han_viz.explain.passages import Kept, Passage, passages, read
from han_viz.explain.prediction import Evidence, Prediction, Target
from han_viz.explain.shapley import plan
from han_viz.models.base import Classifier, Encoded
from han_viz.progress import OnProgress, unreported
from han_viz.results.explanation import Phrase
from han_viz.results.phrases import NOISE
from han_viz.text.grammar import are_neighbours, bound_groups, is_korean_subject
from han_viz.text.language import ENGLISH_FUNCTION_WORDS

_WORDS_AT_ONCE, _WORDS_AT_ONCE_IN_PIECES = 1_000, 40  # between two reports of progress
_MOST_PHRASES = 10  # of a clause; a longer one is shared out in parts
_MOST_JOINED = 4  # words, for a phrase that the model joins
_LEAST_SURPRISE, _LEAST_SURPRISE_SHARE = 0.6, 0.5  # in log-odds, and as a share of the pair's
_TONING = 0.6  # a subject that takes more than this from its predicate stays a phrase of its own

_Clause = list[Kept]  # its phrases


def phrase_evidence(
    prediction: Prediction, target: Target, on_progress: OnProgress = unreported
) -> Evidence:
    """One text's phrases, with each token's equal part of its phrase, and each sentence's sum."""
    text = prediction.text
    (phrases,) = phrases_of_each(prediction.classifier, [text], [target], on_progress)
    starts = [token.start for token in chain.from_iterable(text.document.sentences)]
    bounds = np.searchsorted(starts, [(phrase.start, phrase.end) for phrase in phrases]).tolist()
    values, is_read = np.zeros(len(starts)), text.is_read.numpy()
    for phrase, (first, last) in zip(phrases, bounds, strict=True):
        values[first:last] = phrase.evidence * is_read[first:last] / is_read[first:last].sum()
    tokens = torch.from_numpy(values)
    return Evidence(tokens, text.sentences.bincount(tokens), phrases=tuple(phrases))


def phrases_of_each(
    classifier: Classifier,
    texts: Sequence[Encoded],
    targets: Sequence[Target],
    on_progress: OnProgress = unreported,
) -> list[list[Phrase]]:
    """Each text's phrases, in order, with their evidence for that text's target.

    Short texts share the model's batches, which is several times quicker than one at a time.
    """
    found: list[list[Phrase]] = [[] for _ in texts]
    done, total = 0, sum(text.read_count for text in texts)
    for batch in _batches(texts, targets):
        phrases = _phrases(classifier, [passage for _, passage in batch])
        for (row, passage), own in zip(batch, phrases, strict=True):
            found[row] += own
            done += passage.text.read_count
        on_progress(done / total)
    on_progress(1)
    return found


def _batches(
    texts: Sequence[Encoded], targets: Sequence[Target]
) -> Iterator[list[tuple[int, Passage]]]:
    """Passages, each with the index of its text."""
    batch, words = [], 0
    for row, (text, target) in enumerate(zip(texts, targets, strict=True)):
        is_slow = text.in_pieces or text.padded_to
        for passage in passages(text, target):
            batch.append((row, passage))
            words += len(passage.words)
            if words >= (_WORDS_AT_ONCE_IN_PIECES if is_slow else _WORDS_AT_ONCE):
                yield batch
                batch, words = [], 0
    if batch:
        yield batch


def _phrases(classifier: Classifier, batch: Sequence[Passage]) -> list[list[Phrase]]:
    """The model runs twice: to find the phrases, and to weigh them."""
    proposed = [(passage, _proposed(passage)) for passage in batch]
    read(classifier, [(passage, _ones_and_pairs(passage, found)) for passage, found in proposed])
    joined = [
        (passage, [part for clause in found for part in _parts(_joined(passage, clause))])
        for passage, found in proposed
    ]
    read(classifier, [(passage, _all_coalitions(found)) for passage, found in joined])
    return [_weighed(passage, found) for passage, found in joined]


def _proposed(passage: Passage) -> list[_Clause]:
    """The phrases of each clause, by grammar alone."""
    groups = bound_groups(passage.text.document.text, passage.words)
    by_clause = groupby(groups, lambda group: passage.clause_of[group.start])
    return [[tuple(group) for group in clause] for _, clause in by_clause]


def _may_join(passage: Passage, left: Kept, right: Kept) -> bool:
    text, words = passage.text.document.text, passage.words
    is_short = len(left) + len(right) <= _MOST_JOINED
    first, second = words[left[-1]], words[right[0]]
    typed = (text[word.start : word.end].lower() for word in (first, second))
    return (
        is_short
        and ENGLISH_FUNCTION_WORDS.isdisjoint(typed)
        and are_neighbours(text, first, second)
    )


def _ones_and_pairs(passage: Passage, clauses: Sequence[_Clause]) -> Iterator[Kept]:
    for clause in clauses:
        for left, right in pairwise(clause):
            if _may_join(passage, left, right):
                yield from (left, right, left + right)


def _joined(passage: Passage, clause: _Clause) -> _Clause:
    """The clause, with the neighbours joined whose meaning together is a surprise."""
    surprises = {
        place: _surprise(passage, left, right)
        for place, (left, right) in enumerate(pairwise(clause))
        if _may_join(passage, left, right)
    }
    chosen: set[int] = set()  # each joins the phrase after it
    for place in sorted(surprises, key=lambda place: -surprises[place]):
        if surprises[place] and chosen.isdisjoint((place - 1, place + 1)):
            chosen.add(place)
    return [
        phrase + clause[place + 1] if place in chosen else phrase
        for place, phrase in enumerate(clause)
        if place - 1 not in chosen
    ]


def _surprise(passage: Passage, left: Kept, right: Kept) -> float:
    """How far a pair's log-odds lie outside 0, each part's and their sum; 0 if that is not far."""
    first, second, both = (passage.log_odds[kept] for kept in (left, right, left + right))
    expected = (first, second, first + second, 0)
    surprise = max(min(expected) - both, both - max(expected))
    return surprise if surprise >= max(_LEAST_SURPRISE, _LEAST_SURPRISE_SHARE * abs(both)) else 0


def _parts(clause: _Clause) -> list[_Clause]:
    """A long clause in parts of about one size."""
    count = -(-len(clause) // _MOST_PHRASES)
    cuts = [len(clause) * part // count for part in range(count + 1)]
    return [clause[start:end] for start, end in pairwise(cuts)]


def _words_of(phrases: Sequence[Kept]) -> Kept:
    return tuple(chain.from_iterable(phrases))


def _coalitions(players: Sequence[Kept]) -> list[Kept]:
    """The words that are left in for each coalition that the players' Shapley values need."""
    return [_words_of([players[i] for i in each]) for each in plan(len(players)).coalitions]


def _all_coalitions(clauses: Sequence[_Clause]) -> Iterator[Kept]:
    for players in ([*map(_words_of, clauses)], *clauses):
        yield from _coalitions(players)


def _shapley_values(passage: Passage, players: Sequence[Kept]) -> NDArray[np.float64]:
    return plan(len(players)).weights @ [passage.log_odds[kept] for kept in _coalitions(players)]


def _weighed(passage: Passage, clauses: Sequence[_Clause]) -> list[Phrase]:
    phrases, words = [], passage.words
    shares = _shapley_values(passage, [*map(_words_of, clauses)])
    for clause, share in zip(clauses, shares, strict=True):
        values = _adding_up_to(share, _shapley_values(passage, clause))
        for kept, value in _with_subjects(passage, clause, values.tolist()):
            phrases.append(Phrase(words[kept[0]].start, words[kept[-1]].end, value))
    return phrases


def _with_subjects(
    passage: Passage, clause: _Clause, values: Sequence[float]
) -> list[tuple[Kept, float]]:
    """The phrases and their values, with a Korean subject joined to a predicate that it tones down.

    In 맛은 훌륭해요, the particle makes the praise a little weaker. 맛은 is no complaint by itself.
    """
    found: list[tuple[Kept, float]] = []
    for kept, value in zip(clause, values, strict=True):
        if found and _may_join(passage, found[-1][0], kept):
            before, its_value = found[-1]
            word = passage.words[before[-1]]
            tones_down = its_value * value < 0 and NOISE <= abs(its_value) <= _TONING * abs(value)
            if tones_down and is_korean_subject(passage.text.document.text[word.start : word.end]):
                found[-1] = (before + kept, its_value + value)
                continue
        found.append((kept, value))
    return found


def _adding_up_to(total: float, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each value takes a part of the difference in proportion to its size, so 0 stays near 0."""
    sizes = abs(values) + 1e-12
    adjusted: NDArray[np.float64] = values + (total - values.sum()) * sizes / sizes.sum()
    return adjusted
