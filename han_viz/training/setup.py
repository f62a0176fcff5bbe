"""A network and its examples, made ready for the epochs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from han_viz.checkpoints.metadata import Metadata, Sizes
from han_viz.checkpoints.weights import empty_network, network_config
from han_viz.models.base import TokenIds
from han_viz.models.batches import Network, new_network
from han_viz.training.dataset import Dataset
from han_viz.training.recipe import Recipe


@dataclass(frozen=True)
class Split:
    texts: Sequence[TokenIds]
    targets: Tensor  # [texts], indices of labels
    soft_targets: Tensor  # [texts, classes], as in Example

    def accuracy(self, scores: Tensor) -> float:
        return float((scores.argmax(1) == self.targets).double().mean())


class TrainingExample(NamedTuple):
    text: TokenIds
    soft_targets: Tensor  # [classes], probabilities, times the text's weight
    guide: Tensor | None = None  # [tokens], the shares of attention; all 0 where none is known


class Setup(NamedTuple):
    metadata: Metadata
    network: Network
    examples: Sequence[TrainingExample]
    validation: Split
    trained_part: tuple[Network, Split] | None = None  # if the examples skip a frozen BERT
    is_trained: bool = False  # so it may be best as it is


def sizes(recipe: Recipe, embedding: int) -> Sizes:
    return Sizes(
        embedding=embedding,
        hidden=recipe.hidden_size,
        attention=recipe.attention_size,
        classifier=recipe.classifier_size,
        hops=recipe.hops if recipe.arch == "sase" else 1,
    )


def untrained(metadata: Metadata, recipe: Recipe) -> Network:
    config = replace(
        network_config(metadata),
        dropout=recipe.dropout,
        classifier_dropout=recipe.classifier_dropout,
        noise=recipe.noise,
    )
    empty_network(recipe.arch, config)  # refuses a network that is too large
    torch.manual_seed(recipe.seed)
    return new_network(recipe.arch, config)


def split(dataset: Dataset, texts: Sequence[TokenIds]) -> tuple[Split, Split]:
    """The training and validation splits, from a text for each of the dataset's rows."""
    targets = torch.tensor([dataset.labels.index(row.label) for row in dataset.rows])
    training, validation = dataset.training, dataset.validation
    soft_targets = one_hot(targets, len(dataset.labels)).float()
    if dataset.soft_targets:
        soft_targets[: len(dataset.soft_targets)] = torch.tensor(dataset.soft_targets)
    return (
        Split([texts[i] for i in training], targets[training], soft_targets[training]),
        Split([texts[i] for i in validation], targets[validation], soft_targets[validation]),
    )
