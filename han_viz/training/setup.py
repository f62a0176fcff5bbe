"""A network made ready for its epochs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import torch

from han_viz.checkpoints.metadata import Metadata, Sizes
from han_viz.checkpoints.weights import network_config, outline
from han_viz.networks.batches import Encoded, Network, new_network
from han_viz.training.examples import Examples, Lesson
from han_viz.training.material import Material
from han_viz.training.recipe import Recipe


class Setup(NamedTuple):
    metadata: Metadata
    network: Network
    lessons: Sequence[Lesson]
    validation: Examples
    trainee: tuple[Network, Examples] | None = None  # if the lessons are for a part of the network
    may_stay: bool = False  # it is trained already, and may be best as it is


def sizes(recipe: Recipe, embedding: int) -> Sizes:
    return Sizes(
        embedding=embedding,
        hidden=recipe.hidden_layer,
        attention=recipe.att_hidden_layer,
        classifier=recipe.classifier_hidden_layer,
        hops=recipe.hops if recipe.arch == "sase" else 1,
    )


def untrained(metadata: Metadata, recipe: Recipe) -> Network:
    config = replace(
        network_config(metadata),
        dropout=recipe.dropout,
        classifier_dropout=recipe.dropout_dens,
        noise=recipe.gaussian,
    )
    outline(recipe.arch, config)  # refuses a network that is too large
    torch.manual_seed(recipe.seed)
    return new_network(recipe.arch, config)


def split(material: Material, texts: Sequence[Encoded]) -> tuple[Examples, Examples]:
    """For training and for validation, from a text for each of the material's rows."""
    targets = torch.tensor([material.labels.index(row.label) for row in material.rows])
    seen, held = material.training, material.validation
    return (
        Examples([texts[i] for i in seen], targets[seen]),
        Examples([texts[i] for i in held], targets[held]),
    )
