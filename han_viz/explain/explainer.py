"""Everything that can be asked of one model about one text. Each answer is worked out once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

import torch

from han_viz.errors import HanVizError
from han_viz.explain.contribution import contributions
from han_viz.explain.deletion import deletion_curves
from han_viz.explain.gradients import integrated_gradients
from han_viz.explain.occlusion import Occlusion, check_length, occlusion_cost
from han_viz.explain.phrases import phrase_evidence
from han_viz.explain.prediction import Evidence, Prediction, Target
from han_viz.i18n import _
from han_viz.labels import same_label
from han_viz.models.base import Differentiable, Pooling
from han_viz.progress import OnProgress, unreported
from han_viz.results.explanation import Explanation, Method, ModelInfo, Sentence, Token, shares
from han_viz.results.measures import DeletionCurves
from han_viz.results.notices import MOST_UNEXPLAINED
from han_viz.results.targets import default_sides

_INSTANT_OCCLUSION = 0.002  # of the largest that is allowed
_INSTANT_SENTENCES = 150  # for contributions
_INSTANT_STEPS = {"phrases": 150, "gradients": 120}
_TINY = 1e-150  # so that a sentence whose weights all underflowed still has some to share out


class Explainer:
    def __init__(self, prediction: Prediction, model: ModelInfo, labels: Sequence[str]) -> None:
        self.prediction, self.labels = prediction, labels
        self.explanation = _with_attention(prediction, model, labels)
        self._occlusion: Occlusion | None = None
        self._explained: dict[tuple[str, Target], Explanation] = {}
        self._curves: dict[str, DeletionCurves] = {}

    def offers(self, method: str) -> bool:
        classifier = self.prediction.classifier
        if method == "contribution":
            return isinstance(classifier, Pooling) and self.prediction.output.pooled is not None
        return method != "gradients" or isinstance(classifier, Differentiable)

    def check(self, method: str) -> None:
        """Refuses a method that this model lacks, or that the text is too long for."""
        name = self.explanation.model.name
        if method not in get_args(Method):
            methods = ", ".join(get_args(Method))
            raise HanVizError(f"There is no method '{method}'. Choose from: {methods}.")
        if method == "occlusion":
            check_length(self.prediction)
        elif method == "contribution" and not self.offers(method):
            raise HanVizError(
                _(
                    "{name} has no contributions: they need a model that pools its states by "
                    "attention, and shows the layers above. Use occlusion or phrases.",
                    name=name,
                )
            )
        elif not self.offers(method):
            raise HanVizError(
                _(
                    "{name} gives no gradients of its word vectors. Use occlusion or phrases.",
                    name=name,
                )
            )

    def is_instant(self, method: str, target: str | None, against: str | None = None) -> bool:
        """Whether evidence is at hand, or would take about a tenth of a second."""
        text = self.prediction.text
        if method == "occlusion":
            return (
                self._occlusion is not None or occlusion_cost(self.prediction) < _INSTANT_OCCLUSION
            )
        if (method, self._target(method, target, against)) in self._explained:
            return True
        if method == "contribution":
            return len(text.sentence_lengths) < _INSTANT_SENTENCES
        if method not in _INSTANT_STEPS:
            return True
        return text.steps < _INSTANT_STEPS[method] and not text.in_pieces

    def explain(
        self,
        method: str,
        target: str | None = None,
        against: str | None = None,
        on_progress: OnProgress = unreported,
    ) -> Explanation:
        self.check(method)
        chosen = self._target(method, target, against)
        if method == "attention":
            return self.explanation
        if (method, chosen) not in self._explained:
            self._explained[method, chosen] = replace(
                _with_evidence(self.explanation, self.evidence(method, chosen, on_progress)),
                method=method,
                target=self.labels[chosen.label],
                against=None if chosen.against is None else self.labels[chosen.against],
            )
        return self._explained[method, chosen]

    def evidence(
        self, method: str, target: Target, on_progress: OnProgress = unreported
    ) -> Evidence:
        if method == "phrases":
            return phrase_evidence(self.prediction, target, on_progress)
        if method == "contribution":
            return self._adding_up(contributions(self.prediction, target, on_progress))
        if method == "gradients":
            return self._adding_up(integrated_gradients(self.prediction, target, on_progress))
        self._occlusion = self._occlusion or Occlusion(self.prediction, on_progress)
        return self._occlusion.evidence(target)

    def _adding_up(self, evidence: Evidence) -> Evidence:
        """Refuses evidence from gradients that overflow, or that miss the change in log-odds."""
        name = self.explanation.model.name
        if not evidence.tokens.isfinite().all():
            raise HanVizError(_("The gradients of {name} overflow. Use phrases.", name=name))
        if (evidence.unexplained or 0) > MOST_UNEXPLAINED:
            raise HanVizError(
                _(
                    "On this text, the gradients of {name} miss the change in its log-odds by "
                    "{share:.0%}. Use phrases, which need no gradients.",
                    name=name,
                    share=evidence.unexplained,
                )
            )
        return evidence

    def curves(self, method: str, on_progress: OnProgress = unreported) -> DeletionCurves:
        if method not in self._curves:
            tokens = self.explain(method, self.explanation.label, on_progress=on_progress).tokens
            rankings = shares(self.explanation), [token.evidence or 0 for token in tokens]
            self._curves[method] = deletion_curves(self.prediction, *rankings, on_progress)
        return self._curves[method]

    def _target(self, method: str, target: str | None, against: str | None) -> Target:
        if method == "phrases":
            target, against = self._two_sides(target, against)
        label = self.prediction.verdict if target is None else self._index(target)
        other = None if against is None else self._index(against)
        if other == label:
            raise HanVizError(
                f"The evidence is for '{self.labels[label]}', and cannot be weighed against the "
                "same label. Name another as the target, or to weigh it against."
            )
        return Target(label, other)

    def _two_sides(self, target: str | None, against: str | None) -> tuple[str, str]:
        """Phrases are always weighed between two labels. This fills in those that are not named."""
        probabilities = self.explanation.probabilities
        first, second = default_sides(probabilities)
        if target is None:
            is_taken = against is not None and self.labels[self._index(against)] == first
            target = second if is_taken else first
        if against is None:
            label = self.labels[self._index(target)]
            others = (other for other in self.labels if other != label)
            likeliest = max(others, key=probabilities.__getitem__)
            against = {first: second, second: first}.get(label, likeliest)
        return target, against

    def _index(self, name: str) -> int:
        if (label := same_label(str(name), self.labels)) is None:
            raise HanVizError(
                f"{self.explanation.model.name} has no label '{name}'. "
                f"Choose from: {', '.join(self.labels)}."
            )
        return self.labels.index(label)


def _with_attention(prediction: Prediction, model: ModelInfo, labels: Sequence[str]) -> Explanation:
    """Every model's attention under one rule: within each sentence, and of each sentence."""
    text, output = prediction.text, prediction.output
    probabilities = dict(zip(labels, prediction.logits.softmax(0).tolist(), strict=True))
    weights, hops = text.by_token(output.attention.double()), None
    if weights.dim() == 2:
        weights = torch.where(text.is_read, weights.clamp(min=_TINY), 0)
        rows = weights / weights.sum(1, keepdim=True)  # float32 drifts from 1 on a long text
        weights, hops = rows.mean(0), tuple(map(tuple, rows.tolist()))
    weights = torch.where(text.is_read, weights.clamp(min=_TINY**2), 0)
    totals = text.sentences.bincount(weights)
    within = torch.where(text.is_read, weights / totals[text.sentences], 0)
    sentences = text.document.sentences
    words = ((row, word) for row, sentence in enumerate(sentences) for word in sentence)
    return Explanation(
        text=text.document.text,
        model=model,
        label=labels[prediction.verdict],
        probabilities=probabilities,
        outside_attention=output.outside,
        sentences=tuple(
            Sentence(words[0].start, words[-1].end, bar)
            for words, bar in zip(sentences, (totals / totals.sum()).tolist(), strict=True)
        ),
        tokens=tuple(
            Token(
                start,
                end,
                row,
                weight,
                form=known or forms[0],
                known=bool(known),
                read=is_read,
                corrected=bool(known) and known not in forms and not text.in_pieces,
            )
            for (row, (start, end, forms)), known, weight, is_read in zip(
                words, text.forms, within.tolist(), text.is_read.tolist(), strict=True
            )
        ),
        hops=hops,
    )


def _with_evidence(explanation: Explanation, evidence: Evidence) -> Explanation:
    sentences = zip(explanation.sentences, evidence.sentences.tolist(), strict=True)
    tokens = zip(explanation.tokens, evidence.tokens.tolist(), strict=True)
    return replace(
        explanation,
        phrases=evidence.phrases,
        unexplained=evidence.unexplained,
        base_log_odds=evidence.base,
        outside_evidence=evidence.outside,
        hop_evidence=None if evidence.hops is None else tuple(map(tuple, evidence.hops.tolist())),
        sentences=tuple(Sentence(s.start, s.end, s.attention, value) for s, value in sentences),
        tokens=tuple(
            Token(
                t.start, t.end, t.sentence, t.attention, value, t.form, t.known, t.read, t.corrected
            )
            for t, value in tokens
        ),
    )
