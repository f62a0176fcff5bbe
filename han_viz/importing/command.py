"""From the files and flags of han-viz import to a checkpoint's bytes."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from han_viz.checkpoints.metadata import is_our_checkpoint
from han_viz.checkpoints.weights import checkpoint_bytes, read_checkpoint
from han_viz.errors import HanVizError
from han_viz.files import opened
from han_viz.importing.conversion import Answers, convert, parse_labels, suggest
from han_viz.importing.fitting import fit_words
from han_viz.importing.recognition import Recognised, recognise
from han_viz.importing.summary import network_facts, vocabulary_fact
from han_viz.importing.word_lists import WordList, read_word_list
from han_viz.results.saved import is_json
from han_viz.text.document import STAND_INS
from han_viz.text.language import LANGUAGE_NAMES

_FLAGS = ("labels", "language", "tokenizer", "max_sentences", "max_words", "heads")


def imported(path: Path, arguments: Namespace, say: Callable[[str], None]) -> bytes:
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
    if any(getattr(arguments, flag) is not None for flag in ("vocab", *_FLAGS)):
        raise HanVizError(
            f"{name} is already a han-viz checkpoint, with settings of its own. Use it as it is, "
            "or import the original file again."
        )
    stream.seek(0)
    return stream.read()


def _converted(
    stream: BinaryIO, name: str, arguments: Namespace, say: Callable[[str], None]
) -> bytes:
    found = recognise(stream, name)
    listed = _word_list(found, arguments.vocab)
    words = fit_words(listed, found)
    given = {flag: value for flag in _FLAGS if (value := getattr(arguments, flag)) is not None}
    if "labels" in given:
        given["labels"] = parse_labels(given["labels"])
    if given.get("tokenizer") == "english":
        given["tokenizer"] = "treebank"
    answers = replace(suggest(found, words, arguments.language), **given)
    data = checkpoint_bytes(*convert(found, words, answers))

    facts = network_facts(found) | {"Vocabulary": vocabulary_fact(words, listed.source)}
    stored = {"labels": found.labels, "max_sentences": found.lengths, "max_words": found.lengths}
    for flag, (title, value) in _settings(found, answers).items():
        assumed = flag not in given and not stored.get(flag)
        facts[title] = value + (f" (assumed; --{flag.replace('_', '-')} sets it)" * assumed)
    say("\n".join(f"{title + ':':<16}{fact}" for title, fact in facts.items()))
    return data


def _word_list(found: Recognised, path: str | None) -> WordList:
    if path:
        with opened(path) as stream:
            return read_word_list(stream, Path(path).name)
    if found.words is None:
        raise HanVizError(
            f"{found.file_name} is {found.family.title}, and holds no vocabulary. "
            "Give the one that it was trained with, as --vocab FILE."
        )
    return found.words


def _settings(found: Recognised, answers: Answers) -> dict[str, tuple[str, str]]:
    settings = {
        "labels": ("Labels", ", ".join(answers.labels)),
        "language": ("Language", LANGUAGE_NAMES[answers.language]),
        "tokenizer": ("Tokenizer", STAND_INS[answers.tokenizer]),
        "max_sentences": ("Sentences read", str(answers.max_sentences or "all")),
        "max_words": ("Words read", str(answers.max_words or "all")),
    }
    if found.family.architecture == "sase":
        del settings["max_sentences"]
    if found.family.has_bert:
        del settings["tokenizer"]
        settings["heads"] = "BERT's heads", str(answers.heads)
    return settings
