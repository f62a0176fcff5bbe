"""Exact leave-one-out: the text's log-odds, less those with one token or one sentence deleted."""

from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from han_viz.errors import HanVizError
from han_viz.evidence import hierarchy, sequence
from han_viz.evidence.case import Case, Report, log_odds, unreported
from han_viz.limits import MAX_OCCLUDED_PAIRS, MAX_OCCLUDED_PIECES, MAX_OCCLUDED_TOKENS
from han_viz.networks.han import Han
from han_viz.networks.sase import Sase


class Evidence(NamedTuple):
    """In log-odds of one label. What was not read has 0."""

    tokens: Tensor
    sentences: Tensor
    unexplained: float | None = None  # for gradients: by what share the sum misses the change


def load(case: Case) -> float:
    """The work that leave-one-out takes, as a share of the most that is allowed."""
    lengths = case.encoded.sentence_lengths
    if hierarchy.suits(case):
        return (case.steps * len(lengths) + int(lengths.square().sum())) / MAX_OCCLUDED_PAIRS
    return case.read_count * case.steps / _most_tokens(case) ** 2


def _most_tokens(case: Case) -> int:
    return MAX_OCCLUDED_PIECES if case.text.pieces else MAX_OCCLUDED_TOKENS


class Occlusion:
    """Once the deletions are run, the evidence for any label is at hand."""

    @torch.inference_mode()
    def __init__(self, case: Case, report: Report = unreported) -> None:
        check_length(case)
        self.case = case
        self.rows = case.text.sentences[case.is_read].unique()
        if isinstance(case.network, Han) and hierarchy.suits(case):
            scores = hierarchy.deleted_scores(case, case.network, report)
            self.whole, self.tokens, self.sentences = scores
            return
        self.whole = case.scores
        if isinstance(case.network, Sase) and sequence.suits(case):
            self.tokens = sequence.deleted_scores(case, case.network, report)
        else:
            self.tokens = case.scores_without(case.is_read.nonzero(), case.read_count, report)

    @cached_property
    def sentences(self) -> Tensor:
        """A HAN's come with its tokens'."""
        tokens = ((self.case.text.sentences == row).nonzero()[:, 0] for row in self.rows)
        return self.case.scores_without(tokens, len(self.rows))

    def token_evidence(self, target: int) -> Tensor:
        changes = log_odds(self.whole, target) - log_odds(self.tokens, target)
        return changes.new_zeros(len(self.case.is_read)).masked_scatter(self.case.is_read, changes)

    def evidence(self, target: int) -> Evidence:
        changes = log_odds(self.whole, target) - log_odds(self.sentences, target)
        sentences = changes.new_zeros(int(self.case.text.sentences[-1]) + 1)
        return Evidence(self.token_evidence(target), sentences.index_copy(0, self.rows, changes))


def check_length(case: Case) -> None:
    if load(case) <= 1:
        return
    size = f"{case.read_count:,} tokens"
    limit = f"{_most_tokens(case):,} {'word pieces' if case.text.pieces else 'tokens'}"
    if hierarchy.suits(case):
        size += f" in {len(case.encoded.sentence_lengths):,} sentences"
        limit = f"about {MAX_OCCLUDED_PAIRS:,} for tokens times sentences"
    elif case.network.config.grid:
        limit = f"{MAX_OCCLUDED_TOKENS**2 // case.steps:,} tokens"
    raise HanVizError(
        f"The text is too long for occlusion: it has {size}, and this model's limit is {limit}. "
        "Use gradients, whose time grows only in step with the text."
    )
