"""Everything that can be asked of one model about one text. Each answer is worked out once."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import get_args

import torch

from han_viz.errors import HanVizError
from han_viz.evidence.case import Case, Report, unreported
from han_viz.evidence.deletion import check_trust
from han_viz.evidence.gradients import integrated_gradients
from han_viz.evidence.occlusion import Evidence, Occlusion, load
from han_viz.names import fold
from han_viz.networks.attention import attention_of
from han_viz.results.explanation import Explanation, Method, Sentence, Token, shares
from han_viz.results.trust import Trust

_INSTANT_LOAD, _INSTANT_STEPS = 0.002, 120


class Study:
    def __init__(self, case: Case, blank: Explanation, labels: Sequence[str]) -> None:
        """`blank` gives the text, the model and the spans. Its numbers are replaced."""
        self.case, self.labels = case, labels
        self.seen = _attended(case, blank, labels)
        self._occlusion: Occlusion | None = None
        self._explained: dict[tuple[str, int], Explanation] = {}
        self._trust: dict[str, Trust] = {}

    def without(self, tokens: Collection[int]) -> "Study":
        """What if these tokens were not there? They stay in the text, marked as not read."""
        case = self.case.without(torch.tensor([*tokens]))
        if not case.is_read.any():
            raise HanVizError(f"{self.seen.model.name} would have no word left. Put one back.")
        return Study(case, self.seen, self.labels)

    def is_instant(self, method: str, target: str | None) -> bool:
        """Whether evidence is at hand, or would take about a tenth of a second."""
        if method == "occlusion":
            return self._occlusion is not None or load(self.case) < _INSTANT_LOAD
        is_short = self.case.steps < _INSTANT_STEPS and not self.case.text.pieces
        return is_short or (method, self._index(target)) in self._explained

    def explain(
        self, method: str, target: str | None = None, report: Report = unreported
    ) -> Explanation:
        if method not in get_args(Method):
            raise HanVizError(
                f"There is no method '{method}'. Choose from: {', '.join(get_args(Method))}."
            )
        index = self._index(target)
        if method == "attention":
            return self.seen
        if (method, index) not in self._explained:
            if method == "gradients":
                evidence = integrated_gradients(self.case, index, report)
            else:
                self._occlusion = self._occlusion or Occlusion(self.case, report)
                evidence = self._occlusion.evidence(index)
            self._explained[method, index] = replace(
                _with_evidence(self.seen, evidence), method=method, target=self.labels[index]
            )
        return self._explained[method, index]

    def trust(self, method: str, report: Report = unreported) -> Trust:
        if method not in self._trust:
            evidence = [token.evidence or 0 for token in self.explain(method, None, report).tokens]
            self._trust[method] = check_trust(self.case, shares(self.seen), evidence)
        return self._trust[method]

    def label_like(self, name: str | None) -> str | None:
        """Its own label of this name, whatever the case."""
        alike = (label for label in self.labels if name is not None and fold(label) == fold(name))
        return name if name in self.labels else next(alike, None)

    def _index(self, target: str | None) -> int:
        if target is None:
            return int(self.case.scores.argmax())
        if (label := self.label_like(str(target))) is None:
            raise HanVizError(
                f"{self.seen.model.name} has no label '{target}'. "
                f"Choose from: {', '.join(self.labels)}."
            )
        return self.labels.index(label)


def _attended(case: Case, blank: Explanation, labels: Sequence[str]) -> Explanation:
    probabilities = dict(zip(labels, case.scores.softmax(0).tolist(), strict=True))
    attention = attention_of(case.output, case.text, case.is_read)
    bars = zip(blank.sentences, attention.sentences.tolist(), strict=True)
    weights = zip(blank.tokens, attention.tokens.tolist(), case.is_read.tolist(), strict=True)
    return replace(
        blank,
        label=labels[int(case.scores.argmax())],
        probabilities=probabilities,
        outside_attention=attention.outside,
        sentences=tuple(Sentence(sentence.start, sentence.end, bar) for sentence, bar in bars),
        tokens=tuple(
            Token(t.start, t.end, t.sentence, weight, None, t.form, t.known, read)
            for t, weight, read in weights
        ),
        hops=None if attention.hops is None else tuple(map(tuple, attention.hops.tolist())),
    )


def _with_evidence(seen: Explanation, evidence: Evidence) -> Explanation:
    if not evidence.tokens.isfinite().all():
        raise HanVizError(f"The gradients of {seen.model.name} overflow. Use occlusion.")
    sentences = zip(seen.sentences, evidence.sentences.tolist(), strict=True)
    tokens = zip(seen.tokens, evidence.tokens.tolist(), strict=True)
    return replace(
        seen,
        unexplained=evidence.unexplained,
        sentences=tuple(replace(sentence, evidence=value) for sentence, value in sentences),
        tokens=tuple(replace(token, evidence=value) for token, value in tokens),
    )
