"""From the files and flags of han-viz import to a checkpoint's bytes."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

from han_viz.checkpoints.metadata import Metadata, is_our_checkpoint
from han_viz.checkpoints.weights import checkpoint_bytes, read_checkpoint
from han_viz.errors import HanVizError
from han_viz.files import decode_file, opened, read_text_file
from han_viz.importing import summary
from han_viz.importing.checking import Unsettled, checked_setup
from han_viz.importing.conversion import convert, parse_labels, parse_stop_words
from han_viz.importing.examples import MAX_EXAMPLE_BYTES, read_examples
from han_viz.importing.fitting import Fitted, fit_words
from han_viz.importing.probes import lines_to_run
from han_viz.importing.recognition import Recognised, recognise
from han_viz.importing.settings import Given, Pipeline, assumed_setup, family_setup, language_for
from han_viz.importing.word_lists import WordList, read_word_list
from han_viz.results.saved import is_json
from han_viz.text.language import LANGUAGE_NAMES

_TEXT_FLAGS = ("tokenizer", "case", "sentences", "deleted", "blanked", "shortest", "stop_words")
_OTHER_FLAGS = ("language", "heads", "max_sentences", "max_words", "unknown_row", "padding_row")

Say = Callable[[str], None]


def imported(path: Path, arguments: Namespace, say: Say) -> bytes:
    """The file as a checkpoint of ours. What was found and what was assumed goes to `say`."""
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
    flags = ("vocab", "example", "assume", "labels", *_TEXT_FLAGS, *_OTHER_FLAGS)
    if any(getattr(arguments, flag) is not None for flag in flags):
        raise HanVizError(
            f"{name} is already a han-viz checkpoint, with settings of its own. Use it as it is, "
            "or import the original file again."
        )
    stream.seek(0)
    return stream.read()


def _converted(stream: BinaryIO, name: str, arguments: Namespace, say: Say) -> bytes:
    found, given = recognise(stream, name), _given(arguments, say)
    listed = _word_list(found, arguments)
    for notice in listed.notices:
        say(notice)
    words = fit_words(listed, found)
    try:
        setup = _setup(found, words, given, arguments)
    except Unsettled:
        say(f"{_table(summary.network_facts(found))}\n\n{_lines(found, words, given)}\n")
        raise
    metadata, network = convert(found, words, given, setup)
    facts = summary.network_facts(found, setup)
    facts["Vocabulary"] = summary.vocabulary_fact(words, listed.source)
    settled = _settled_flags(found, setup)
    for flag, (title, value) in _settings(metadata).items():
        if getattr(arguments, flag) is None and flag not in settled:
            value += f" (assumed; --{flag.replace('_', '-')} sets it)"
        facts[title] = value
    title, fact = summary.check_fact(metadata)
    facts[title] = fact
    if setup.check.basis != "texts" or setup.check.not_shown:
        facts[title] += "\n--example with no file prints lines that check all of it."
    if metadata.caution:
        facts["Caution"] = metadata.caution
    say(_table(facts))
    return checkpoint_bytes(metadata, network)


def _lines(found: Recognised, words: Fitted, given: Given) -> str:
    return lines_to_run(words, language_for(words, given), found.architecture == "han")


def _table(facts: dict[str, str]) -> str:
    rows = (f"{title + ':':<15} {fact}" for title, fact in facts.items())
    return "\n".join(row.replace("\n", "\n" + " " * 16) for row in rows)


def _given(arguments: Namespace, say: Say) -> Given:
    text: dict[str, Any] = {flag: getattr(arguments, flag) for flag in _TEXT_FLAGS}
    if arguments.stop_words is not None:
        with opened(arguments.stop_words) as stream:
            file = read_text_file(stream, Path(arguments.stop_words).name, arguments.encoding)
        for notice in file.notices:
            say(notice)
        text["stop_words"] = parse_stop_words(file.text)
    return Given(
        labels=None if arguments.labels is None else parse_labels(arguments.labels),
        text={name: value for name, value in text.items() if value is not None},
        **{flag: getattr(arguments, flag) for flag in _OTHER_FLAGS},
    )


def _setup(found: Recognised, words: Fitted, given: Given, arguments: Namespace) -> Pipeline:
    how_to_check = (
        "Run the lines above where your model is, save what they print, and give it as "
        "--example FILE."
    )
    if arguments.example == "":
        raise Unsettled(how_to_check)
    if arguments.example:
        name = Path(arguments.example).name
        with opened(arguments.example) as stream:
            file = decode_file(stream.read(4 * MAX_EXAMPLE_BYTES), name)
        return checked_setup(found, words, given, read_examples(file.text, name))
    if arguments.assume is not None:
        pairs = (pair.partition("=") for pair in arguments.assume.replace(" ", "").split(","))
        answers = {name: value for name, _, value in pairs if name not in ("", "usual")}
        if not found.wirings:
            raise HanVizError(f"{found.file_name} has no choices to assume. Leave --assume out.")
        fitting = [w for w in found.wirings if w.classes == len(given.labels or ())]
        return assumed_setup((fitting or found.wirings)[0], words, given, answers)
    if found.is_known:
        return family_setup(found, words, given)
    cause = found.doubt or f"{found.file_name} is from a code base that we do not know."
    raise Unsettled(
        f"{cause} Its shapes do not show its activations, its padding or its tokenizer. "
        f"{how_to_check} Or go unchecked, with --assume usual."
    )


def _word_list(found: Recognised, arguments: Namespace) -> WordList:
    if arguments.vocab:
        with opened(arguments.vocab) as stream:
            return read_word_list(stream, Path(arguments.vocab).name, arguments.encoding)
    if found.words is None:
        raise HanVizError(
            f"{found.file_name} holds no vocabulary. "
            "Give the one that it was trained with, as --vocab FILE."
        )
    return found.words


def _settled_flags(found: Recognised, setup: Pipeline) -> set[str]:
    """The flags whose values the file or the examples show."""
    check, padding, settled = setup.check, setup.extent.padding, set[str]()
    if found.labels:
        settled.add("labels")
    if found.lengths:
        settled |= {"max_sentences", "max_words"}
    if check.basis in ("examples", "texts"):
        settled |= {"padding_row", "heads"}
        if padding.to_max_sentences:
            settled.add("max_sentences")
        if padding.to_max_words:
            settled.add("max_words")
    if check.basis == "texts":  # the check itself names what these texts leave open
        settled |= {*_TEXT_FLAGS, "language", "unknown_row"}
        if setup.extent.max_words or "long" not in check.not_shown:
            settled.add("max_words")
        if setup.extent.max_sentences or "long" not in check.not_shown:
            settled.add("max_sentences")
    return settled


def _settings(metadata: Metadata) -> dict[str, tuple[str, str]]:
    """By the flag that sets it, the title and the value of each setting that the model has."""
    by_sentences = metadata.architecture == "han"
    settings = {
        "labels": ("Labels", ", ".join(metadata.labels)),
        "language": ("Language", LANGUAGE_NAMES[metadata.language]),
    }
    if rules := metadata.text_rules:
        settings["tokenizer"] = "Tokenizer", summary.tokenizer_fact(rules)
        settings["case"] = "Case", summary.CASES[rules.case]
        if by_sentences:
            settings["sentences"] = "Sentence ends", summary.sentences_fact(rules)
        unknown = summary.unknown_fact(metadata.vocabulary, metadata.unknown_id)
        settings["unknown_row"] = "Unknown words", unknown
    if metadata.layout and metadata.layout.choices.mask in ("none", "attention"):
        settings["padding_row"] = "Padding", f"row {metadata.layout.padding.id:,}"
    if by_sentences:
        settings["max_sentences"] = "Sentences read", str(metadata.max_sentences or "all")
    settings["max_words"] = "Words read", str(metadata.max_words or "all")
    if metadata.encoder:
        settings["heads"] = "BERT's heads", str(metadata.encoder.heads)
    return settings
