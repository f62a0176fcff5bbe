"""From a file and its setup to a checkpoint of ours."""

import csv
import re
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from han_viz.checkpoints.metadata import Metadata
from han_viz.checkpoints.weights import StoredNetwork, network_for, with_weights
from han_viz.errors import HanVizError, describe
from han_viz.i18n import _
from han_viz.importing.fitting import Fitted
from han_viz.importing.recognition import Recognised, check_values
from han_viz.importing.settings import (
    Given,
    Pipeline,
    check_given,
    language_for,
    text_rules,
    unknown_row,
)
from han_viz.models.assembled.layout import Layout
from han_viz.text.cleaning import composed

_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'""")


def usual_labels(found: Recognised, classes: int) -> list[str]:
    """The file's own labels, or else numbers. A label is never guessed."""
    if found.labels and len(found.labels) == classes:
        return found.labels
    return [f"class {index}" for index in range(classes)]


def parse_labels(typed: str) -> list[str]:
    """Labels on a line each, or on one line with commas, semicolons or tabs between them."""
    labels = [line for line in typed.splitlines() if line.strip()]
    if len(labels) == 1:
        separator = max(",;\t", key=labels[0].count)
        labels = next(csv.reader([labels[0][:100_000]], delimiter=separator, skipinitialspace=True))
    return [label.strip() for label in labels if label.strip()]


def parse_stop_words(typed: str) -> tuple[str, ...]:
    """Words with spaces or commas between them, or a list as Python or JSON writes it."""
    if typed.lstrip().startswith(("[", "{", "(")):
        words = [double or single for double, single in _QUOTED.findall(typed)]
    else:
        words = re.findall(r"[^\s,]+|(?<!\S),(?!\S)", typed)  # a comma alone is a word
    return tuple(dict.fromkeys(composed(word) for word in words if word))


def unused_tensors(found: Recognised, setup: Pipeline | None) -> list[str]:
    if wiring := setup.wiring if setup else found.wiring:
        return wiring.unused(found.theirs)
    return found.bert.unused if found.bert else []


def convert(
    found: Recognised, words: Fitted, given: Given, setup: Pipeline
) -> tuple[Metadata, StoredNetwork]:
    """The checkpoint that runs the file's weights in this way."""
    name, wiring, check = composed(found.file_name), setup.wiring, setup.check
    if words.doubt and check.basis in ("keys", "form"):
        raise HanVizError(words.doubt)
    if given.heads is not None and not found.bert:
        raise HanVizError(f"{name} has no BERT, and so no heads. Leave that setting out.")
    classes = wiring.classes if wiring else found.classes
    labels = usual_labels(found, classes) if given.labels is None else given.labels
    _check_labels(name, labels, classes)
    fields: dict[str, Any] = {
        "max_sentences": setup.extent.max_sentences,
        "max_words": setup.extent.max_words,
        "language": language_for(words, given),
        "tokenizer": "words",
        "stands_in": True,
        "labels": [*map(composed, labels)],
        "caution": _caution(found, setup),
        "training": {
            "imported_from": name,
            "settled_by": check.basis,
            "raw_texts": check.raw_texts,
            "not_shown": [*check.not_shown],
            "unused_tensors": unused_tensors(found, setup),
        },
        "unknown_id": setup.unknown_id,
        "vocabulary": words.forms,
    }
    try:
        if wiring:
            check_values(found.theirs, wiring, name)
            weights = wiring.network(found.theirs).state_dict()
            layout = Layout(parts=wiring.parts, choices=setup.choices, padding=setup.extent.padding)
            architecture = "han" if wiring.parts.sentences else "sase"
            fields |= {"architecture": architecture, "layout": layout, "text_rules": setup.rules}
        else:
            assert found.bert
            weights = found.bert.weights
            fields |= {"architecture": "han", **found.bert.metadata(words.forms, given.heads)}
        metadata = _described(Metadata.model_validate(fields))
    except ValidationError as error:
        raise _unusable(name, error) from error
    return metadata, with_weights(network_for(metadata), weights)


def revised(
    name: str, metadata: Metadata, network: StoredNetwork, given: Given
) -> tuple[Metadata, StoredNetwork]:
    """The same weights under other settings. What was checked and has changed is so no longer."""
    fields = metadata.model_dump()
    if given.labels is not None:
        _check_labels(name, given.labels, len(metadata.labels))
        fields["labels"] = [*map(composed, given.labels)]
    if metadata.stands_in:
        words = Fitted(metadata.vocabulary, metadata.unknown_id)
        check_given(given, words, metadata.architecture == "han", is_grid(metadata))
        fields["language"] = given.language or metadata.language
        fields["max_sentences"] = given.max_sentences or None
        fields["max_words"] = given.max_words or None
        fields["unknown_id"] = unknown_row(words, given)
        if metadata.text_rules:
            fields["text_rules"] = text_rules(
                {"tokenizer": metadata.text_rules.tokenizer, **given.text}
            )
        if metadata.layout and given.padding_row is not None:
            fields["layout"]["padding"]["id"] = given.padding_row
        if metadata.encoder:
            fields["encoder"]["heads"] = given.heads
    try:
        new = _described(_with_what_is_still_checked(metadata, Metadata.model_validate(fields)))
    except ValidationError as error:
        raise _unusable(name, error) from error
    return new, with_weights(network_for(new), network.state_dict())


def is_grid(metadata: Metadata) -> bool:
    return metadata.layout is not None and metadata.layout.padding.is_grid


def is_checked(metadata: Metadata) -> bool:
    """Whether raw texts gave its own code's numbers, and each step is that code's very own."""
    rules = metadata.text_rules
    is_exact = rules is not None and not rules.is_approximate(metadata.architecture == "han")
    return is_exact and metadata.training.get("settled_by") == "texts"


def _with_what_is_still_checked(old: Metadata, new: Metadata) -> Metadata:
    basis = old.training.get("settled_by")
    if basis in ("examples", "texts") and _network_settings(new) != _network_settings(old):
        training = old.training | {"settled_by": "form"}
        return new.model_copy(update={"caution": _unchecked(), "training": training})
    if basis == "texts" and _text_settings(new) != _text_settings(old):
        return new.model_copy(update={"training": old.training | {"settled_by": "examples"}})
    return new


def _network_settings(metadata: Metadata) -> list[object]:
    """The settings that change the numbers of even a few known words."""
    settings: list[object] = [metadata.encoder, metadata.layout]
    if metadata.layout and metadata.layout.padding.to_max_words:
        settings.append(metadata.max_words)
    if metadata.layout and metadata.layout.padding.to_max_sentences:
        settings.append(metadata.max_sentences)
    return settings


def _text_settings(metadata: Metadata) -> list[object]:
    return [metadata.text_rules, metadata.unknown_id, metadata.max_sentences, metadata.max_words]


def _check_labels(name: str, labels: Sequence[str], classes: int) -> None:
    if len(labels) != classes:
        raise HanVizError(
            _(
                "{name} has {classes:,} classes, and the labels name {labels:,}. "
                "Give one label for each class, in the order of training.",
                name=name,
                classes=classes,
                labels=len(labels),
            )
        )


def _unusable(name: str, error: ValidationError) -> HanVizError:
    return HanVizError(
        _(
            "{name} cannot be converted with these settings ({cause}). Correct them.",
            name=name,
            cause=describe(error),
        )
    )


def _unchecked() -> str:
    return _(
        "This model was not checked against its own code: its settings were assumed, and its "
        "numbers may not be the original's."
    )


def _caution(found: Recognised, setup: Pipeline) -> str:
    if setup.check.basis == "keys" and found.family.is_generic:
        return _(
            "This model was not checked against its own code. It was taken for {family}, by keys "
            "that a network without attention could have too.",
            family=_(found.family.title),
        )
    return _unchecked() if setup.check.basis == "form" else ""


def _described(metadata: Metadata) -> Metadata:
    """The metadata, with a description that says how far an import reads as its own code does."""
    name, rules = metadata.training.get("imported_from"), metadata.text_rules
    if not name:
        return metadata
    if is_checked(metadata):
        description = _("Imported from {name}.", name=name)
    elif rules is None:
        description = _(
            "Imported from {name}. Our sentence splitter stands in for its own.", name=name
        )
    else:
        description = _(
            "Imported from {name}. Our tokenizer ({tokenizer}) stands in for its own, and may cut "
            "some words and sentences differently.",
            name=name,
            tokenizer=rules.tokenizer,
        )
    return metadata.model_copy(update={"description": description})
