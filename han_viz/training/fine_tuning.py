"""Starting from a trained model: its words and weights, with room for the file's own."""

from collections import Counter
from collections.abc import Mapping, Sequence

import torch
from torch import nn

from han_viz.errors import HanVizError
from han_viz.labels import fold
from han_viz.model import StoredModel
from han_viz.models.batches import Network, batch_logits
from han_viz.text.language import LANGUAGE_NAMES, Language
from han_viz.text.vocabulary import Vocabulary, build_vocabulary
from han_viz.training.recipe import Recipe
from han_viz.training.setup import Split

_SIZES = {
    "embed_dim_word": "embedding",
    "hidden_layer": "hidden",
    "att_hidden_layer": "attention",
    "classifier_hidden_layer": "classifier",
    "hops": "hops",
}
_SAMPLE, _CLEAR_MAJORITY = 1_000, 0.6


def check_language(base: StoredModel, found: Language, name: str) -> None:
    if found != base.language:
        raise HanVizError(
            f"{name} is mostly {LANGUAGE_NAMES[found]}, and {base.name} reads "
            f"{LANGUAGE_NAMES[base.language]}. Start from {base.architecture}-{found}, or insist "
            f"with --language {base.language}."
        )


def check_base(base: StoredModel) -> None:
    if base.metadata.stands_in or base.metadata.encoder:
        raise HanVizError(
            f"{base.name} was imported or has a BERT, and cannot be fine-tuned further. Start from "
            "a bundled model, or one that han-viz train made without --encoder."
        )


def inherited(recipe: Recipe, base: StoredModel) -> Recipe:
    """With the model's architecture, language and sizes. Refuses a request for others."""
    metadata = base.metadata
    fixed = {"arch": base.architecture, "language": base.language}
    sizes = {key: getattr(metadata.sizes, size) for key, size in _SIZES.items()}
    if base.architecture == "han":
        del sizes["hops"]
    for key, value in (fixed | sizes).items():
        if key in recipe.model_fields_set and getattr(recipe, key) != value:
            raise HanVizError(
                f"{base.name} has {key} {value}, not {getattr(recipe, key)}. Leave that setting "
                "out, or start from another model."
            )
    return recipe.model_copy(update=fixed | sizes)


def extended(
    base: StoredModel, counts: Mapping[tuple[str, ...], int], recipe: Recipe
) -> Vocabulary:
    """Its vocabulary, then the words that are common in the file and new to it."""
    known = base.vocabulary
    new = {forms: count for forms, count in counts.items() if known.known_form(forms) is None}
    added = build_vocabulary(new, recipe.new_words + 1, recipe.min_count).forms[1:]
    return Vocabulary([*known.forms, *added], known.unknown_id)


def take_over(network: Network, base: StoredModel, labels: Sequence[str], training: Split) -> bool:
    """Copy its weights, but for the word vectors. Returns whether its last layer serves too."""
    own, theirs = (last_layer(net) for net in (network, base.network))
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
    """Its label for each of the file's: by name, or by what it says of their texts (0, 1)."""
    names = [*map(fold, base.labels)]
    if all(fold(label) in names for label in labels):
        return [names.index(fold(label)) for label in labels]
    stride = len(training.texts) // _SAMPLE + 1
    known, unknown = len(base.vocabulary), base.vocabulary.unknown_id or 0
    texts = [
        text._replace(ids=torch.where(text.ids < known, text.ids, unknown))
        for text in training.texts[::stride]
    ]
    said, order = batch_logits(base.network, texts).argmax(1), []
    for label in range(len(labels)):
        votes = Counter(said[training.targets[::stride] == label].tolist())
        order += [top for top, n in votes.most_common(1) if n >= _CLEAR_MAJORITY * votes.total()]
    return order if len({*order}) == len(labels) else []
