"""What the network learns: labelled texts, texts that teachers label, and where to look."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import torch
from torch import Tensor
from torch.nn.functional import normalize

from han_viz.errors import HanVizError
from han_viz.labels import fold, same_label
from han_viz.model import StoredModel
from han_viz.models.base import TokenIds
from han_viz.models.batches import batch_logits
from han_viz.progress import Progress
from han_viz.text.vocabulary import Vocabulary
from han_viz.training.augment import SURE, buried_opinions, excerpts, mixtures, neutral_sentences
from han_viz.training.fine_tuning import own_network
from han_viz.training.linear import Linear
from han_viz.training.loop import fit_temperature
from han_viz.training.recipe import Recipe
from han_viz.training.setup import Split, TrainingExample
from han_viz.training.workspace import State, Workspace, fingerprint

_NEUTRAL_SOURCES = 500_000  # tokens that are searched for neutral sentences


def check_teachers(teachers: Sequence[StoredModel], labels: Sequence[str], tokenizer: str) -> None:
    for teacher in teachers:
        if {*map(fold, teacher.labels)} != {*map(fold, labels)}:
            raise HanVizError(
                f"{teacher.name} has the labels {', '.join(teacher.labels)}, and the file has "
                f"{', '.join(labels)}. A teacher needs the same ones."
            )
        if (
            teacher.metadata.tokenizer != tokenizer
            or teacher.metadata.stands_in
            or teacher.metadata.layout
        ):
            raise HanVizError(
                f"{teacher.name} cuts a text into other words than the new model will. Choose a "
                "teacher of the same language from han-viz train, or a bundled one."
            )


@dataclass(frozen=True)
class Teaching:
    training: Split
    validation: Split
    unlabelled: Sequence[TokenIds]
    teachers: Sequence[StoredModel]
    labels: Sequence[str]
    vocabulary: Vocabulary
    recipe: Recipe
    workspace: Workspace
    progress: Progress

    def examples(self) -> list[TrainingExample]:
        chance = random.Random(self.recipe.seed)
        texts = [*self.training.texts]
        soft_targets = self.training.soft_targets
        new = [*self.unlabelled, *excerpts(texts, self.recipe.excerpts, chance)]
        if new := [*new, *mixtures(texts, self.recipe.mixtures, chance)]:
            texts, soft_targets = (
                texts + new,
                torch.cat([soft_targets, self._teachers_targets(new)]),
            )
        guides: Sequence[Tensor | None] = [None] * len(texts)
        if self.recipe.guide:
            guides = [*map(_guide, self.linear.support(texts, soft_targets.argmax(1)))]
        examples = [*map(TrainingExample, texts, soft_targets, guides)]
        if self.recipe.neutral_label is not None:
            return self._with_neutral(examples, self.recipe.neutral_label, chance)
        if self.recipe.buried_opinions:
            examples += [
                *buried_opinions(examples, self._neutral(), self.recipe.buried_opinions, chance)
            ]
        return examples

    def _with_neutral(
        self, examples: Sequence[TrainingExample], name: str, chance: random.Random
    ) -> list[TrainingExample]:
        """The examples with no guide for neutral texts, then opinions buried among those texts."""
        if (label := same_label(name, self.labels)) is None:
            raise HanVizError(f"No text has the recipe's neutral_label, '{name}'. Correct it.")
        soft_targets = normalize(torch.stack([example.soft_targets for example in examples]), p=1)
        shares = soft_targets[:, self.labels.index(label)].tolist()
        examples = [
            each._replace(guide=each.guide * (1 - share)) if each.guide is not None else each
            for each, share in zip(examples, shares, strict=True)
        ]
        neutral = [
            each.text.ids
            for each, share in zip(examples, shares, strict=True)
            if share >= SURE and len(each.text.sentence_lengths) == 1 and len(each.text.ids) > 3
        ]
        return [*examples, *buried_opinions(examples, neutral, self.recipe.buried_opinions, chance)]

    @cached_property
    def linear(self) -> Linear:
        if self.recipe.naive_bayes and len(self.labels) > 2:
            raise HanVizError("naive_bayes is for two labels. Remove that key from the recipe.")
        texts, targets = self.training.texts, self.training.targets
        bayes, plain = self.recipe.naive_bayes, self.recipe.linear_vectors
        return Linear(texts, targets, len(self.vocabulary), bayes=bayes, plain=plain)

    def _neutral(self) -> list[Tensor]:
        stride = sum(len(text.ids) for text in self.training.texts) // _NEUTRAL_SOURCES + 1
        texts, targets = self.training.texts[::stride], self.training.targets[::stride]
        return neutral_sentences(texts, self.linear.support(texts, targets))

    def _teachers_targets(self, texts: Sequence[TokenIds]) -> Tensor:
        """The teachers' probabilities: the mean of their calibrated scores, calibrated again."""
        scorers: list[Callable[[Sequence[TokenIds]], Tensor]] = [self.linear.scores]
        scorers += [partial(self._scores, teacher) for teacher in self.teachers]
        held, both = self.validation, [*self.validation.texts, *texts]
        self.progress.say(f"Labelling {len(texts):,} more texts.")
        total = torch.zeros(len(both), len(self.labels))
        for scorer in scorers:
            scores = scorer(both)
            total += (
                scores / fit_temperature(scores[: len(held.texts)], held.targets) / len(scorers)
            )
        checked, rest = total.split([len(held.texts), len(texts)])
        self.progress.say(f"The teachers' validation accuracy is {held.accuracy(checked):.2%}.")
        return torch.softmax(rest / fit_temperature(checked, held.targets), 1)

    def _scores(self, teacher: StoredModel, texts: Sequence[TokenIds]) -> Tensor:
        theirs = torch.tensor([teacher.vocabulary.find([form]) for form in self.vocabulary.forms])
        read = [text._replace(ids=theirs[text.ids].int()) for text in texts]

        def score() -> State:
            return {"scores": batch_logits(own_network(teacher), read)}

        inputs = [torch.cat(part) for part in zip(*read, strict=True)]
        name = fingerprint(inputs, [*teacher.network.parameters()])
        names = [*map(fold, teacher.labels)]
        scores: Tensor = self.workspace.once(f"taught-{name}", score)["scores"]
        return scores[:, [names.index(fold(label)) for label in self.labels]]


def _guide(support: Tensor) -> Tensor:
    """Each token's share of attention. Squaring lets a few telling words outweigh faint ones."""
    weights = support.clamp(min=0).square()
    return weights / weights.sum().clamp(min=1e-12)
