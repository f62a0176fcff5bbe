"""A small set of words whose removal changes the verdict."""

from collections.abc import Sequence

import torch
from torch import Tensor

from han_viz.evidence.case import Case, Report, unreported
from han_viz.evidence.gradients import integrated_gradients
from han_viz.evidence.occlusion import Occlusion, load
from han_viz.limits import MAX_FLIPPED_WORDS

_BUDGET = 0.05  # of the largest occlusion: a few seconds


def find_flip(case: Case, words: Sequence[Sequence[int]], report: Report = unreported) -> list[int]:
    """Indices into `words`, which lists each word's tokens; none if the search fails.

    It is greedy. Each round ranks the words that are left by their evidence, tries the top one,
    two and so on, and then gives up the top ones for good. From a set that works, every word that
    can be put back is.
    """
    verdict = int(case.scores.argmax())
    left = [index for index, tokens in enumerate(words) if case.is_read[list(tokens)].any()]
    most = min(MAX_FLIPPED_WORDS, len(left) // 2)
    stride = max(1, round(most * load(case) / _BUDGET))

    def tokens_of(chosen: Sequence[int]) -> Tensor:
        return torch.tensor([token for index in chosen for token in words[index]])

    def first_flip(options: Sequence[list[int]]) -> list[int]:
        scores = case.scores_without(map(tokens_of, options), len(options))
        flips = scores.max(1).values > scores[:, verdict]
        return options[int(flips.nonzero()[0])] if flips.any() else []

    best: list[int] = []
    gone: list[int] = []
    while len(gone) < (longest := len(best) - 1 if best else most):
        evidence = _evidence(case.without(tokens_of(gone)), verdict).tolist()
        left.sort(key=lambda index: -sum(evidence[token] for token in words[index]))
        found = first_flip([gone + left[:count] for count in range(1, longest - len(gone) + 1)])
        while found:
            best = found
            found = first_flip([[word for word in best if word != back] for back in best])
        gone, left = gone + left[:stride], left[stride:]
        report(min(1, len(gone) / most))
    return sorted(best)


def _evidence(case: Case, target: int) -> Tensor:
    if load(case) > _BUDGET:
        return integrated_gradients(case, target).tokens
    return Occlusion(case).token_evidence(target)
