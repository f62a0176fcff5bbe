"""A small set of words whose removal changes the verdict."""

from collections.abc import Sequence

import torch
from torch import Tensor

from han_viz.explain.gradients import integrated_gradients
from han_viz.explain.occlusion import Occlusion, occlusion_cost
from han_viz.explain.prediction import Prediction, Target
from han_viz.limits import MAX_FLIPPED_WORDS
from han_viz.progress import OnProgress, unreported

_BUDGET = 0.05  # of the largest occlusion: a few seconds


def find_flip(
    prediction: Prediction, words: Sequence[Sequence[int]], on_progress: OnProgress = unreported
) -> list[int]:
    """Indices into `words`, which lists each word's tokens; none if the search fails.

    It is greedy. Each round ranks the words that are left by their evidence, tries the top one,
    two and so on, and then gives up the top ones for good. From a set that works, every word that
    can be put back is.
    """
    verdict = int(prediction.logits.argmax())
    left = [
        index for index, tokens in enumerate(words) if prediction.text.is_read[list(tokens)].any()
    ]
    most = min(MAX_FLIPPED_WORDS, len(left) // 2)
    stride = max(1, round(most * occlusion_cost(prediction) / _BUDGET))

    def tokens_of(chosen: Sequence[int]) -> Tensor:
        return torch.tensor([token for index in chosen for token in words[index]])

    def first_flip(options: Sequence[list[int]]) -> list[int]:
        logits = prediction.logits_without(map(tokens_of, options), len(options))
        flips = logits.max(1).values > logits[:, verdict]
        return options[int(flips.nonzero()[0])] if flips.any() else []

    best: list[int] = []
    gone: list[int] = []
    while len(gone) < (longest := len(best) - 1 if best else most):
        evidence = _evidence(prediction.without(tokens_of(gone)), verdict).tolist()
        left.sort(key=lambda index: -sum(evidence[token] for token in words[index]))
        found = first_flip([gone + left[:count] for count in range(1, longest - len(gone) + 1)])
        while found:
            best = found
            found = first_flip([[word for word in best if word != back] for back in best])
        gone, left = gone + left[:stride], left[stride:]
        on_progress(min(1, len(gone) / most))
    return sorted(best)


def _evidence(prediction: Prediction, target: int) -> Tensor:
    if occlusion_cost(prediction) > _BUDGET:
        return integrated_gradients(prediction, Target(target)).tokens
    return Occlusion(prediction).token_evidence(Target(target))
