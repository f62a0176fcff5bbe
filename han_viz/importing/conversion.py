"""From a reading of a file and the user's answers to a checkpoint of ours."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from han_viz.checkpoints.metadata import FORMAT_VERSION, Metadata
from han_viz.checkpoints.weights import network_for, with_weights
from han_viz.errors import HanVizError, describe
from han_viz.i18n import _
from han_viz.importing.fitting import Fitted
from han_viz.importing.proposal import propose_tokenizer
from han_viz.importing.readings import Lengths, Reading, check_lengths
from han_viz.importing.recognition import Recognised, check_values
from han_viz.models.assembled.layout import Layout
from han_viz.models.batches import Network
from han_viz.text.cleaning import composed
from han_viz.text.document import STAND_INS, TokenizerName
from han_viz.text.language import Language, detect_language


@dataclass(frozen=True)
class Answers:
    """What a file may lack, and no example can show."""

    labels: Sequence[str]
    language: Language
    tokenizer: TokenizerName
    heads: int | None = None  # of a BERT


def suggest(
    found: Recognised, words: Fitted, language: Language | None = None, classes: int | None = None
) -> Answers:
    """The file's own values, or else what its vocabulary shows. Labels are never guessed."""
    classes = classes or found.classes
    labels = [f"class {index}" for index in range(classes)]
    if found.labels and len(found.labels) == classes:
        labels = found.labels
    language = language or detect_language(
        " ".join(form.partition("/")[0] for form in words.forms[:: len(words.forms) // 2000 + 1])
    )
    return Answers(
        labels,
        language,
        propose_tokenizer(words.forms, language),
        found.bert.sizes.heads if found.bert else None,
    )


def parse_labels(typed: str) -> list[str]:
    """One on each line, or on one line with commas, semicolons or tabs between them."""
    labels = [line for line in typed.splitlines() if line.strip()]
    if len(labels) == 1:
        separator = max(",;\t", key=labels[0].count)
        labels = next(csv.reader([labels[0][:100_000]], delimiter=separator, skipinitialspace=True))
    return [label.strip() for label in labels if label.strip()]


def unused_tensors(found: Recognised, reading: Reading | None) -> list[str]:
    if wiring := reading.wiring if reading else found.wiring:
        return wiring.unused(found.theirs)
    return found.bert.unused if found.bert else []


def convert(
    found: Recognised, words: Fitted, answers: Answers, reading: Reading
) -> tuple[Metadata, Network]:
    name, wiring = composed(found.file_name), reading.wiring
    _check_labels(name, answers.labels, wiring.classes if wiring else found.classes)
    if answers.heads is not None and not found.bert:
        raise HanVizError(f"{name} has no BERT, and so no heads. Leave that setting out.")
    fields: dict[str, Any] = {
        "max_sentences": reading.extent.max_sentences,
        "max_words": reading.extent.max_words,
        "language": answers.language,
        "tokenizer": "words" if found.bert else answers.tokenizer,
        "stands_in": True,
        "labels": [*map(composed, answers.labels)],
        "caution": _caution(found, reading),
        "training": {
            "imported_from": name,
            "settled_by": reading.basis,
            "unused_tensors": unused_tensors(found, reading),
        },
        "unknown_id": words.unknown_id,
        "vocabulary": words.forms,
    }
    fields["description"] = _description(name, fields["tokenizer"])
    try:
        if wiring:
            check_values(found.theirs, wiring, name)
            weights = wiring.network(found.theirs).state_dict()
            fields |= {
                "format_version": FORMAT_VERSION,
                "architecture": "han" if wiring.parts.sentences else "sase",
                "layout": Layout(
                    parts=wiring.parts, choices=reading.choices, padding=reading.extent.padding
                ),
            }
        else:
            assert found.bert
            weights = found.bert.weights
            fields |= {"architecture": "han", **found.bert.metadata(words.forms, answers.heads)}
        metadata = Metadata.model_validate(fields)
    except ValidationError as error:
        raise _unusable(name, error) from error
    return metadata, with_weights(network_for(metadata), weights)


def revised(
    name: str, metadata: Metadata, network: Network, answers: Answers, lengths: Lengths
) -> tuple[Metadata, Network]:
    """The same weights under other settings."""
    _check_labels(name, answers.labels, len(metadata.labels))
    given = Lengths(lengths.sentences or 0, lengths.words or 0)
    check_lengths(given, metadata.architecture == "han", is_grid(metadata))
    fields: dict[str, Any] = metadata.model_dump()
    fields |= {
        "labels": [*map(composed, answers.labels)],
        "language": answers.language,
        "tokenizer": answers.tokenizer,
        "max_sentences": lengths.sentences or None,
        "max_words": lengths.words or None,
    }
    if metadata.encoder:
        fields["encoder"]["heads"] = answers.heads
    if source := metadata.training.get("imported_from"):
        fields["description"] = _description(str(source), answers.tokenizer)
    try:
        new = Metadata.model_validate(fields)
    except ValidationError as error:
        raise _unusable(name, error) from error
    if metadata.training.get("settled_by") == "examples" and _shaping(new) != _shaping(metadata):
        training = metadata.training | {"settled_by": "form"}
        new = new.model_copy(update={"caution": _unchecked(), "training": training})
    return new, with_weights(network_for(new), network.state_dict())


def is_grid(metadata: Metadata) -> bool:
    return metadata.layout is not None and metadata.layout.padding.is_grid


def _shaping(metadata: Metadata) -> tuple[object, ...]:
    """The settings that change the numbers of even a short text."""
    padding = metadata.layout.padding if metadata.layout else None
    return (
        metadata.encoder,
        padding and padding.to_max_words and metadata.max_words,
        padding and padding.to_max_sentences and metadata.max_sentences,
    )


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


def _caution(found: Recognised, reading: Reading) -> str:
    if reading.basis == "keys" and found.family.is_generic:
        return _(
            "This model was not checked against its own code. It was taken for {family}, by keys "
            "that a network without attention could have too.",
            family=_(found.family.title),
        )
    return _unchecked() if reading.basis == "form" else ""


def _description(name: str, tokenizer: TokenizerName) -> str:
    if tokenizer not in STAND_INS:
        return _("Imported from {name}. Our sentence splitter stands in for its own.", name=name)
    return _(
        "Imported from {name}. Our tokenizer ({tokenizer}) stands in for its own, and may cut "
        "some words and sentences differently.",
        name=name,
        tokenizer=_(STAND_INS[tokenizer]),
    )
