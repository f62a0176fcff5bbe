"""Signed evidence for phrases, from the model's answers on each sentence with words deleted.

1. Words join into phrases where grammar binds them, or the model's answers do.
2. A sentence's log-odds, read alone, are shared among its clauses by their Shapley values.
3. A clause's share goes to its phrases by their Shapley values in that clause, read alone.

Reading in parts is what shows the losing side: in the whole text, the winning side drowns it out.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby, pairwise

import numpy as np
import torch
from numpy.typing import NDArray

from han_viz.explain.joining import gathered, ones_and_pairs, with_pairs_joined
from han_viz.explain.passages import Kept, Passage, passages, read
from han_viz.explain.prediction import Evidence, Prediction, Target
from han_viz.explain.shapley import plan
from han_viz.models.base import Classifier, Encoded
from han_viz.progress import OnProgress, unreported
from han_viz.results.explanation import Phrase
from han_viz.text.grammar import bound_groups

_WORDS_AT_ONCE, _WORDS_AT_ONCE_IN_PIECES = 1_000, 40  # between two reports of progress
_MOST_PHRASES = 10  # of a clause; a longer one is shared out in parts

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
    read(
        classifier,
        [(passage, ones_and_pairs(passage, each)) for passage, found in proposed for each in found],
    )
    joined = [
        (passage, [part for each in found for part in _parts(with_pairs_joined(passage, each))])
        for passage, found in proposed
    ]
    read(classifier, [(passage, _all_coalitions(found)) for passage, found in joined])
    return [_weighed(passage, found) for passage, found in joined]


def _proposed(passage: Passage) -> list[_Clause]:
    """The phrases of each clause, by grammar alone."""
    groups = bound_groups(passage.text.document.text, passage.words)
    by_clause = groupby(groups, lambda group: passage.clause_of[group.start])
    return [[tuple(group) for group in clause] for _, clause in by_clause]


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
        for kept, value in gathered(passage, clause, values.tolist()):
            phrases.append(Phrase(words[kept[0]].start, words[kept[-1]].end, value))
    return phrases


def _adding_up_to(total: float, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each value takes a part of the difference in proportion to its size, so 0 stays near 0."""
    sizes = abs(values) + 1e-12
    adjusted: NDArray[np.float64] = values + (total - values.sum()) * sizes / sizes.sum()
    return adjusted
