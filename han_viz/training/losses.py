"""What a step of training lowers."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from han_viz.networks.attention import flat_shares
from han_viz.networks.han import HanOutput
from han_viz.networks.sase import SaseOutput
from han_viz.training.examples import Lesson
from han_viz.training.recipe import Recipe

_TOLERATED_OVERLAP = 0.2
_TOKENS_A_HOP = 2  # a shorter text has too few telling words to go round


def losses(
    output: HanOutput | SaseOutput, lessons: Sequence[Lesson], recipe: Recipe
) -> tuple[Tensor, Tensor]:
    """The labels' cross entropy, and that with the recipe's terms on attention added."""
    texts = [lesson.text for lesson in lessons]
    wanted = torch.stack([lesson.wanted for lesson in lessons]).to(output.scores)
    total = plain = cross_entropy(output.scores, wanted)
    if guides := [lesson.guide for lesson in lessons if lesson.guide is not None]:
        surprise = -(flat_shares(output, texts) + 1e-8).log()
        total = total + recipe.guide * torch.cat(guides).to(surprise) @ surprise / len(texts)
    if isinstance(output, SaseOutput):
        total = total + recipe.penalty * output.penalty
        if recipe.overlap and (hops := output.hops.shape[1]) > 1:
            is_long = total.new_tensor([len(text.ids) >= _TOKENS_A_HOP * hops for text in texts])
            excess = (_mean_overlap(output.hops) - _TOLERATED_OVERLAP).relu()
            total = total + recipe.overlap * (excess * is_long).mean()
    return plain, total


def _mean_overlap(hops: Tensor) -> Tensor:
    """[texts, hops, tokens] -> [texts], the mean cosine between different hops."""
    units, count = normalize(hops, dim=2), hops.shape[1]
    return (units.sum(1).square().sum(1) - count) / (count * (count - 1))
