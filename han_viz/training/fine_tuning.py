"""Starting from a trained model: its words and weights, with room for the file's own."""

from collections import Counter
from collections.abc import Mapping, Sequence

import torch
from torch import nn

from han_viz.errors import HanVizError
from han_viz.labels import fold
from han_viz.model import StoredModel
from han_viz.models.assembled.network import Assembled
from han_viz.models.batches import Network, batch_logits
from han_viz.text.language import LANGUAGE_NAMES, Language
from han_viz.text.vocabulary import Vocabulary, build_vocabulary
from han_viz.training.recipe import Recipe
from han_viz.training.setup import Split

_SAMPLE, _CLEAR_MAJORITY = 1_000, 0.6


def check_language(base: StoredModel, found: Language, name: str) -> None:
    if found != base.language:
        raise HanVizError(
            f"{name} is mostly {LANGUAGE_NAMES[found]}, and {base.name} reads "
            f"{LANGUAGE_NAMES[base.language]}. Start from {base.architecture}-{found}-everyday, "
            f"or insist with --language {base.language}."
        )


def check_base(base: StoredModel) -> None:
    if base.metadata.stands_in or base.metadata.encoder or not base.metadata.sizes:
        raise HanVizError(
            f"{base.name} was imported or has a BERT, and cannot be fine-tuned further. Start from "
            "a bundled model, or one that han-viz train made without --encoder."
        )


def own_network(model: StoredModel) -> Network:
    """The network of a model that was trained here, and not imported."""
    assert not isinstance(model.network, Assembled)
    return model.network


def inherited(recipe: Recipe, base: StoredModel) -> Recipe:
    """The recipe with the model's architecture, language and sizes. Others are refused."""
    sizes = base.metadata.sizes
    assert sizes  # check_base lets no imported model through
    fixed = {
        "arch": base.architecture,
        "language": base.language,
        "embedding_size": sizes.embedding,
        "hidden_size": sizes.hidden,
        "attention_size": sizes.attention,
        "classifier_size": sizes.classifier,
    }
    if base.architecture == "sase":
        fixed["hops"] = sizes.hops
    for key, value in fixed.items():
        if recipe.is_set(key) and getattr(recipe, key) != value:
            raise HanVizError(
                f"{base.name} has {key} {value}, not {getattr(recipe, key)}. Leave that setting "
                "out, or start from another model."
            )
    return recipe.model_copy(update=fixed)


def extended(
    base: StoredModel, counts: Mapping[tuple[str, ...], int], recipe: Recipe
) -> Vocabulary:
    """The model's vocabulary, then the words that are common in the file and new to it."""
    known = base.vocabulary
    new = {forms: count for forms, count in counts.items() if known.known_form(forms) is None}
    added = build_vocabulary(new, recipe.new_words + 1, recipe.min_count).forms[1:]
    return Vocabulary([*known.forms, *added], known.unknown_id)


def take_over(network: Network, base: StoredModel, labels: Sequence[str], training: Split) -> bool:
    """Copy the model's weights but its word vectors. Returns whether its last layer serves too."""
    own, theirs = (last_layer(net) for net in (network, own_network(base)))
    kept = {*map(id, [*theirs.parameters(), base.network.embedding.weight])}
    shared = {k: p for k, p in base.network.named_parameters() if id(p) not in kept}
    network.load_state_dict(shared, strict=False)
    order = _same_labels(base, labels, training)
    if order:
        own.load_state_dict({key: value[order] for key, value in theirs.state_dict().items()})
    return bool(order)


def last_layer(network: Network) -> nn.Module:
    return network.head[-1]


def _same_labels(base: StoredModel, labels: Sequence[str], training: Split) -> list[int]:
    """The model's label for each of the file's: by name, or by what it says of their texts."""
    names = [*map(fold, base.labels)]
    if all(fold(label) in names for label in labels):
        return [names.index(fold(label)) for label in labels]
    stride = len(training.texts) // _SAMPLE + 1
    known, unknown = len(base.vocabulary), base.vocabulary.unknown_id or 0
    texts = [
        text._replace(ids=torch.where(text.ids < known, text.ids, unknown))
        for text in training.texts[::stride]
    ]
    said, order = batch_logits(own_network(base), texts).argmax(1), []
    for label in range(len(labels)):
        votes = Counter(said[training.targets[::stride] == label].tolist())
        order += [top for top, n in votes.most_common(1) if n >= _CLEAR_MAJORITY * votes.total()]
    return order if len({*order}) == len(labels) else []
