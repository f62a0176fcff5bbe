"""Which labels evidence is for. Several models' evidence shares a scale only if those agree."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from han_viz.i18n import _, label_title
from han_viz.labels import fold, sentiment
from han_viz.results.explanation import Explanation, has_evidence

_IN_LOG_ODDS = ("phrases", "contribution", "occlusion", "gradients")


def default_sides(probabilities: Mapping[str, float]) -> tuple[str, str]:
    """The two labels that phrases are weighed between: the target, and the one against it.

    They are positive and negative if the model has both, whatever the verdict. Otherwise they are
    the verdict and the runner-up.
    """
    by_sentiment = {sentiment(label): label for label in reversed([*probabilities])}
    if "positive" in by_sentiment and "negative" in by_sentiment:
        return by_sentiment["positive"], by_sentiment["negative"]
    verdict, runner_up, *_others = sorted(probabilities, key=lambda label: -probabilities[label])
    return verdict, runner_up


def with_common_target(explanations: Sequence[Explanation], lead: int = 0) -> list[Explanation]:
    """The explanations with evidence for the labels of the one at `lead`, or else all without any.

    The log-odds of A against B are minus those of B against A, so such evidence is turned round.
    """
    if target_conflict(explanations, lead):
        return [_scaled(each, None) for each in explanations]
    if not has_evidence(leader := explanations[lead]):
        return [*explanations]
    turned = (each if _sign(each, leader) == 1 else _scaled(each, -1) for each in explanations)
    return [replace(each, target=_target(leader), against=leader.against) for each in turned]


def target_conflict(explanations: Sequence[Explanation], lead: int = 0) -> str:
    """Why their evidence cannot be compared; nothing if it can, or if none has any."""
    if not any(map(has_evidence, explanations)):
        return ""
    if lacking := next((each for each in explanations if not has_evidence(each)), None):
        return _("{name} has no evidence, so only attention is compared.", name=lacking.model.name)
    leader = explanations[lead]
    for each in explanations:
        if each.method != leader.method or not _sign(each, leader):
            return _(
                "The evidence answers different questions, so only attention is compared. "
                "{first}: {first_aim}. {second}: {second_aim}.",
                first=leader.model.name,
                first_aim=evidence_title(leader),
                second=each.model.name,
                second_aim=evidence_title(each),
            )
    return ""


def evidence_title(explanation: Explanation) -> str:
    """The method and the labels of an explanation's evidence, as a title."""
    names = {
        "phrases": _("Phrases"),
        "contribution": _("Contribution"),
        "occlusion": _("Occlusion"),
        "gradients": _("Integrated gradients"),
        "attention": _("Evidence"),  # another program's, which names no method
    }
    method = names.get(explanation.method, explanation.method)
    if (target := _target(explanation)) is None:
        return _("{method}, for no stated label", method=method)
    if explanation.against is None:
        return _("{method}, for {target}", method=method, target=label_title(target))
    return _(
        "{method}, for {target} rather than {against}",
        method=method,
        target=label_title(target),
        against=label_title(explanation.against),
    )


def _target(explanation: Explanation) -> str | None:
    return explanation.target or explanation.label


def _rivals(explanation: Explanation) -> set[str | None]:
    """Each way to name what the target is weighed against. Of two labels, all others are one."""
    others = {*map(fold, explanation.probabilities)} - {fold(_target(explanation) or "")}
    if len(explanation.probabilities) == 2 and len(others) == 1:
        return {None, *others}
    return {explanation.against and fold(explanation.against)}


def _sign(explanation: Explanation, leader: Explanation) -> int:
    """1 for the leader's labels, -1 for the same two the other way round, and 0 for others."""
    ours, theirs = _target(explanation), _target(leader)
    if ours is None or theirs is None:
        return 0
    if fold(ours) == fold(theirs):
        return int((leader.against and fold(leader.against)) in _rivals(explanation))
    is_mirrored = fold(ours) in _rivals(leader) and fold(theirs) in _rivals(explanation)
    return -1 if is_mirrored and explanation.method in _IN_LOG_ODDS else 0


def _scaled(explanation: Explanation, factor: int | None) -> Explanation:
    """The explanation with its evidence multiplied, or removed if there is no factor."""

    def scaled(value: float | None) -> float | None:
        return None if value is None or factor is None else factor * value

    phrases = None
    if factor and explanation.phrases is not None:
        phrases = tuple(replace(p, evidence=factor * p.evidence) for p in explanation.phrases)
    changed = replace(
        explanation,
        tokens=tuple(replace(t, evidence=scaled(t.evidence)) for t in explanation.tokens),
        sentences=tuple(replace(s, evidence=scaled(s.evidence)) for s in explanation.sentences),
        base_log_odds=scaled(explanation.base_log_odds),
        outside_evidence=scaled(explanation.outside_evidence),
        phrases=phrases,
        hop_evidence=None,
    )
    return changed if factor else replace(changed, method="attention", target=None, against=None)
