"""A text in passages that a model reads alone, each with any of its words deleted."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from han_viz.explain.prediction import Target
from han_viz.models.base import Classifier, Encoded, checked
from han_viz.text.clauses import clauses
from han_viz.text.document import Document
from han_viz.text.grammar import WholeWord, whole_words
from han_viz.text.words import Word

MOST_PASSAGE_WORDS = 80
"""A longer sentence is read in several passages, so that time grows only in step with the text."""

OTHER_LABELS_SHARE = 0.25
"""Of the other labels' probability, the part that is added to each side."""

Kept = tuple[int, ...]
"""Which words of a passage are left in, by their indices, in order."""


@dataclass
class Passage:
    """A sentence, or a part of a very long one, and the log-odds of its shortened forms."""

    text: Encoded  # the passage alone
    target: Target
    words: list[WholeWord]  # those that the model reads
    clause_of: list[int]  # for each word
    log_odds: dict[Kept, float] = field(default_factory=dict)

    def shortened(self, wanted: Sequence[Kept]) -> list[Encoded]:
        """The passage with only these words. The punctuation of their clauses stays in place."""
        starts = [0, *(word.tokens.start for word in self.words[1:])]
        owners = self.text.all_owners.numpy()
        word_of = np.searchsorted(starts, owners, "right") - 1  # [ids]; for a mark, the word before
        is_mark = ~np.isin(owners, [token for word in self.words for token in word.tokens])
        clause_of = np.array(self.clause_of)
        words = np.zeros((len(wanted), len(self.words)), bool)
        for row, kept in enumerate(wanted):
            words[row, [*kept]] = True
        in_clause = words @ (clause_of[:, None] == clause_of)  # [wanted, words]
        stays = np.where(is_mark, in_clause[:, word_of], words[:, word_of])  # [wanted, ids]
        columns, lengths = torch.from_numpy(stays.nonzero()[1]), stays.sum(1).tolist()
        ids = self.text.all_ids[columns].split(lengths)
        kept_owners = self.text.all_owners[columns].split(lengths)
        return [
            replace(self.text, all_ids=each, all_owners=own)
            for each, own in zip(ids, kept_owners, strict=True)
        ]


@torch.no_grad()
def read(classifier: Classifier, wanted: Iterable[tuple[Passage, Iterable[Kept]]]) -> None:
    """Runs the model, in one batch, on each shortened passage whose log-odds are not yet known."""
    asked, texts = list[tuple[Passage, list[Kept]]](), list[Encoded]()
    for passage, forms in wanted:
        if new := [kept for kept in dict.fromkeys(forms) if kept not in passage.log_odds]:
            asked.append((passage, new))
            texts += passage.shortened(new)
    if not texts:
        return
    logits = checked(classifier.logits(texts)).split([len(new) for _, new in asked])
    for (passage, new), rows in zip(asked, logits, strict=True):
        found = damped_log_odds(rows, passage.target).tolist()
        passage.log_odds.update(zip(new, found, strict=True))


def damped_log_odds(logits: Tensor, target: Target) -> Tensor:
    """The log-odds between the target's two labels, with a part of any others' on each side.

    Plain log-odds would be large for a neutral "tuna melt" at 1% positive and 4% negative. These
    are near 0 for it. With two labels, or none to weigh against, they are the plain log-odds.
    """
    others = [label for label in range(logits.shape[1]) if label not in target]
    if target.against is None or not others:
        return target.log_odds(logits)
    added = logits[:, others].logsumexp(1) + math.log(OTHER_LABELS_SHARE)
    return logits[:, target.label].logaddexp(added) - logits[:, target.against].logaddexp(added)


def passages(text: Encoded, target: Target) -> Iterator[Passage]:
    """A text's passages, in order. They leave out what the model did not read of the whole."""
    ids_of: list[list[int]] = [[] for _ in text.forms]
    for owner, each in zip(text.owners.tolist(), text.ids.tolist(), strict=True):
        ids_of[owner].append(each)
    first = 0
    for sentence in text.document.sentences:
        last = first + len(sentence)
        yield from _of_sentence(text, target, sentence, text.forms[first:last], ids_of[first:last])
        first = last


def _of_sentence(
    whole: Encoded,
    target: Target,
    tokens: Sequence[Word],
    forms: Sequence[str | None],
    ids_of: Sequence[list[int]],
) -> Iterator[Passage]:
    typed = whole.document.text
    words = [w for w in whole_words(typed, tokens) if any(ids_of[token] for token in w.tokens)]
    clause_starts = [clause.start for clause in clauses(typed, tokens)]
    clause_of = np.searchsorted(clause_starts, [w.tokens.start for w in words], "right").tolist()
    for start in range(0, len(words), MOST_PASSAGE_WORDS):
        end = start + MOST_PASSAGE_WORDS
        first = words[start].tokens.start if start else 0
        last = words[end].tokens.start if end < len(words) else len(tokens)
        lengths = torch.tensor([*map(len, ids_of[first:last])])
        alone = replace(
            whole,
            document=Document(typed, (tokens[first:last],)),
            forms=forms[first:last],
            sentences=torch.zeros_like(lengths),
            all_ids=torch.tensor([*chain.from_iterable(ids_of[first:last])]),
            all_owners=torch.repeat_interleave(lengths),
        )
        own = [
            word._replace(tokens=range(word.tokens.start - first, word.tokens.stop - first))
            for word in words[start:end]
        ]
        yield Passage(alone, target, own, clause_of[start:end])
