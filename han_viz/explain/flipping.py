"""A small set of words whose removal changes the verdict, checked on the text that is left."""

from collections.abc import Callable, Sequence
from itertools import chain
from math import ceil

import torch
from torch import Tensor

from han_viz.explain.explainer import Explainer
from han_viz.explain.occlusion import occlusion_cost
from han_viz.explain.prediction import Prediction, Target
from han_viz.limits import MAX_FLIPPED_WORDS
from han_viz.progress import OnProgress, unreported
from han_viz.results.what_if import Span
from han_viz.text.grammar import whole_words

_BUDGET = 0.05  # of the largest occlusion: a few seconds
_SHORT = 400  # tokens; in a longer text, only what flips as a deletion of tokens is read again


def find_flip(
    explainer: Explainer,
    flips: Callable[[Sequence[Span]], bool],
    on_progress: OnProgress = unreported,
) -> list[Span]:
    """The spans of a few words whose removal changes the verdict, or none.

    `flips` says whether the text without some spans gets another verdict. The search is greedy.
    Each round ranks the words that are left by their evidence, tries the top one,
    two and so on, and then gives up the top ones for good. From a set that works, every word that
    can be put back is.
    """
    prediction, document = explainer.prediction, explainer.prediction.text.document
    words = whole_words(document.text, [*chain.from_iterable(document.sentences)])
    spans = [(word.start, word.end) for word in words]
    left = [i for i, word in enumerate(words) if prediction.text.is_read[[*word.tokens]].any()]
    most = min(MAX_FLIPPED_WORDS, ceil(len(left) / 2), len(left) - 1)
    stride = max(1, round(most * occlusion_cost(prediction) / _BUDGET))
    best: list[int] = []
    gone: list[int] = []

    def tokens_of(chosen: Sequence[int]) -> Tensor:
        return torch.tensor([token for index in chosen for token in words[index].tokens])

    def first_flip(options: Sequence[list[int]]) -> list[int]:
        if prediction.text.read_count > _SHORT:
            verdicts = prediction.logits_without(map(tokens_of, options), len(options)).argmax(1)
            options = [o for o, v in zip(options, verdicts, strict=True) if v != prediction.verdict]
        for option in options:
            on_progress(min(1, len(gone) / most))
            if option and flips([spans[index] for index in option]):
                return option
        return []

    while len(gone) < (longest := len(best) - 1 if best else most):
        evidence = _evidence(explainer, prediction.without(tokens_of(gone))).tolist()
        left.sort(key=lambda index: -sum(evidence[token] for token in words[index].tokens))
        found = first_flip([gone + left[:count] for count in range(1, longest - len(gone) + 1)])
        while found:
            best = found
            found = first_flip([[word for word in best if word != back] for back in best])
        gone, left = gone + left[:stride], left[stride:]
    return [spans[index] for index in sorted(best)]


def _evidence(whole: Explainer, rest: Prediction) -> Tensor:
    """Each token's evidence in what is left: by occlusion, or on a long text a quicker method."""
    methods = ["contribution", "gradients"] if occlusion_cost(rest) > _BUDGET else []
    method = next(filter(whole.offers, methods), "occlusion")
    explainer = Explainer(rest, whole.explanation.model, whole.labels)
    return explainer.evidence(method, Target(whole.prediction.verdict)).tokens
