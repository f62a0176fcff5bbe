"""Exact leave-one-out: the text's log-odds, less those with one token or one sentence deleted."""

from functools import cached_property

import torch
from torch import Tensor

from han_viz.errors import HanVizError
from han_viz.explain.prediction import Evidence, Prediction, Target
from han_viz.i18n import _
from han_viz.limits import MAX_OCCLUDED_PAIRS, MAX_OCCLUDED_PIECES, MAX_OCCLUDED_TOKENS
from han_viz.models.base import Encoded, LeavesOneOut, checked
from han_viz.progress import OnProgress, unreported


class Occlusion:
    """A text's logits with each token deleted, which give the evidence for any label."""

    @torch.inference_mode()
    def __init__(self, prediction: Prediction, on_progress: OnProgress = unreported) -> None:
        check_length(prediction)
        self.prediction, text = prediction, prediction.text
        self.rows = text.sentences[text.is_read].unique()
        if isinstance(prediction.classifier, LeavesOneOut):
            logits = prediction.classifier.logits_leaving_one_out(text, on_progress)
            self.whole, self.tokens, self.sentences = map(checked, logits)
        else:
            self.whole, each = prediction.logits, text.is_read.nonzero()
            self.tokens = prediction.logits_without(each, len(each), on_progress)

    @cached_property
    def sentences(self) -> Tensor:
        tokens = ((self.prediction.text.sentences == row).nonzero()[:, 0] for row in self.rows)
        return self.prediction.logits_without(tokens, len(self.rows))

    def token_evidence(self, target: Target) -> Tensor:
        changes = target.log_odds(self.whole) - target.log_odds(self.tokens)
        is_read = self.prediction.text.is_read
        return changes.new_zeros(len(is_read)).masked_scatter(is_read, changes)

    def evidence(self, target: Target) -> Evidence:
        changes = target.log_odds(self.whole) - target.log_odds(self.sentences)
        sentences = changes.new_zeros(len(self.prediction.text.document.sentences))
        return Evidence(self.token_evidence(target), sentences.index_copy(0, self.rows, changes))


def occlusion_cost(prediction: Prediction) -> float:
    """The work that occlusion takes, as a share of the most that is allowed."""
    text, lengths = prediction.text, prediction.text.sentence_lengths
    if isinstance(prediction.classifier, LeavesOneOut):
        return (text.steps * len(lengths) + int(lengths.square().sum())) / MAX_OCCLUDED_PAIRS
    return text.read_count * text.steps / _most_tokens(text) ** 2


def _most_tokens(text: Encoded) -> int:
    return MAX_OCCLUDED_PIECES if text.in_pieces else MAX_OCCLUDED_TOKENS


def check_length(prediction: Prediction) -> None:
    if occlusion_cost(prediction) <= 1:
        return
    text = prediction.text
    if isinstance(prediction.classifier, LeavesOneOut):
        message = _(
            "The text is too long for occlusion: it has {tokens:,} tokens in {sentences:,} "
            "sentences, and this model's limit is about {most:,} for tokens times sentences.",
            tokens=text.read_count,
            sentences=len(text.sentence_lengths),
            most=MAX_OCCLUDED_PAIRS,
        )
    else:
        most = _most_tokens(text) ** 2 // max(text.padded_to, _most_tokens(text))
        message = _(
            "The text is too long for occlusion: it has {tokens:,} tokens, and this model's limit "
            "is {most:,} tokens.",
            tokens=len(text.ids),
            most=most,
        )
    remedy = _("Use phrases, whose time grows only in step with the text.")
    raise HanVizError(f"{message} {remedy}")
