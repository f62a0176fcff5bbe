"""From the files and flags of han-viz import to a checkpoint's bytes."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from han_viz.checkpoints.metadata import Metadata, is_our_checkpoint
from han_viz.checkpoints.weights import checkpoint_bytes, read_checkpoint
from han_viz.errors import HanVizError
from han_viz.files import decode, opened
from han_viz.importing.conversion import convert, parse_labels, suggest
from han_viz.importing.examples import (
    MAX_EXAMPLE_BYTES,
    lines_to_run,
    read_examples,
    texts_to_run,
)
from han_viz.importing.fitting import Fitted, fit_words
from han_viz.importing.readings import Lengths, Reading, assumed_reading, known_reading
from han_viz.importing.recognition import Recognised, recognise
from han_viz.importing.search import Unsettled, settle
from han_viz.importing.summary import network_facts, vocabulary_fact
from han_viz.importing.word_lists import WordList, read_word_list
from han_viz.results.saved import is_json
from han_viz.text.document import STAND_INS
from han_viz.text.language import LANGUAGE_NAMES

_ANSWERS = ("labels", "language", "tokenizer", "heads")
_FLAGS = (*_ANSWERS, "max_sentences", "max_words")

Say = Callable[[str], None]


def imported(path: Path, arguments: Namespace, say: Say) -> bytes:
    with opened(path) as stream:
        if is_json(stream):
            raise HanVizError(
                f"{path.name} is JSON, not a checkpoint. Give a vocabulary with --vocab. An "
                "explanation needs no import: name it as a model to han-viz explain or compare."
            )
        if is_our_checkpoint(stream, path.name):
            return _copied(stream, path.name, arguments)
        return _converted(stream, path.name, arguments, say)


def _copied(stream: BinaryIO, name: str, arguments: Namespace) -> bytes:
    read_checkpoint(stream, name)
    if any(getattr(arguments, f) is not None for f in ("vocab", "example", "assume", *_FLAGS)):
        raise HanVizError(
            f"{name} is already a han-viz checkpoint, with settings of its own. Use it as it is, "
            "or import the original file again."
        )
    stream.seek(0)
    return stream.read()


def _converted(stream: BinaryIO, name: str, arguments: Namespace, say: Say) -> bytes:
    found = recognise(stream, name)
    listed = _word_list(found, arguments.vocab)
    words = fit_words(listed, found)
    given = {flag: value for flag in _ANSWERS if (value := getattr(arguments, flag)) is not None}
    if "labels" in given:
        given["labels"] = parse_labels(given["labels"])
    if given.get("tokenizer") == "english":
        given["tokenizer"] = "treebank"
    try:
        reading = _reading(found, words, arguments, len(given.get("labels", ())))
    except Unsettled as unsettled:
        say(f"{_table(network_facts(found))}\n\n{lines_to_run(unsettled.texts)}\n")
        raise
    classes = reading.wiring.classes if reading.wiring else None
    answers = replace(suggest(found, words, arguments.language, classes), **given)
    metadata, network = convert(found, words, answers, reading)

    facts = network_facts(found, reading) | {"Vocabulary": vocabulary_fact(words, listed.source)}
    padding, is_checked = reading.extent.padding, reading.basis == "examples"
    known = {
        "labels": found.labels,
        "max_sentences": found.lengths or (is_checked and padding.to_max_sentences),
        "max_words": found.lengths or (is_checked and padding.to_max_words),
    }
    for flag, (title, value) in _settings(metadata).items():
        assumed = getattr(arguments, flag) is None and not known.get(flag)
        facts[title] = value + (f" (assumed; --{flag.replace('_', '-')} sets it)" * assumed)
    if is_checked:
        facts["Checked"] = "It gives the numbers of your examples."
    elif metadata.caution:
        facts["Caution"] = f"{metadata.caution} --example checks it."
    say(_table(facts))
    return checkpoint_bytes(metadata, network)


def _table(facts: dict[str, str]) -> str:
    rows = (f"{title + ':':<15} {fact}" for title, fact in facts.items())
    return "\n".join(row.replace("\n", "\n" + " " * 16) for row in rows)


def _reading(found: Recognised, words: Fitted, arguments: Namespace, labels: int) -> Reading:
    lengths = Lengths(arguments.max_sentences, arguments.max_words)
    if arguments.example:
        name = Path(arguments.example).name
        with opened(arguments.example) as stream:
            examples = read_examples(decode(stream.read(4 * MAX_EXAMPLE_BYTES), name), name)
        return settle(found, words, lengths, examples, heads=arguments.heads)
    if arguments.assume is not None:
        pairs = (pair.partition("=") for pair in arguments.assume.replace(" ", "").split(","))
        answers = {name: value for name, _, value in pairs if name not in ("", "usual")}
        fitting = [wiring for wiring in found.wirings if wiring.classes == labels] or found.wirings
        if not fitting:
            raise HanVizError(f"{found.file_name} has no choices to assume. Leave --assume out.")
        return assumed_reading(fitting[0], words, lengths, answers)
    if found.is_known:
        return known_reading(found, words, lengths)
    raise Unsettled(
        f"{found.doubt or found.file_name + ' is from a code base that we do not know.'} Its "
        "shapes do not show its activations or its padding. Run the lines above with your own "
        "code, save what they print, and give it as --example FILE. Or go unchecked, with "
        "--assume usual.",
        texts_to_run(words, found.architecture == "han"),
    )


def _word_list(found: Recognised, path: str | None) -> WordList:
    if path:
        with opened(path) as stream:
            return read_word_list(stream, Path(path).name)
    if found.words is None:
        raise HanVizError(
            f"{found.file_name} holds no vocabulary. "
            "Give the one that it was trained with, as --vocab FILE."
        )
    return found.words


def _settings(metadata: Metadata) -> dict[str, tuple[str, str]]:
    settings = {
        "labels": ("Labels", ", ".join(metadata.labels)),
        "language": ("Language", LANGUAGE_NAMES[metadata.language]),
        "tokenizer": ("Tokenizer", STAND_INS.get(metadata.tokenizer, "")),
        "max_sentences": ("Sentences read", str(metadata.max_sentences or "all")),
        "max_words": ("Words read", str(metadata.max_words or "all")),
    }
    if metadata.architecture == "sase":
        del settings["max_sentences"]
    if metadata.encoder:
        del settings["tokenizer"]
        settings["heads"] = "BERT's heads", str(metadata.encoder.heads)
    return settings
