"""A vocabulary as people save it: JSON, a word a line, or the first column of word vectors."""

import io
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from han_viz.errors import HanVizError
from han_viz.files import decode
from han_viz.i18n import _
from han_viz.importing.contents import WORD_KEYS, read_contents
from han_viz.limits import MAX_WORD_LIST_BYTES, MAX_WORDS
from han_viz.text.vector_files import holds_vectors, vector_rows

_SAMPLE = 300  # vectors that are kept, to find them in the embedding
_NUMBERED = (
    re.compile(r"(?P<word>.+?)[\t ,;](?P<number>[0-9]{1,15})"),
    re.compile(r"(?P<number>[0-9]{1,15})[\t ,;](?P<word>.+)"),
)


class WordList(NamedTuple):
    source: str
    words: list[str]  # by id; "" where an id has no word
    vectors: NDArray[np.float32] | None = None  # of the first words


def stored_words(values: Mapping[str, object], name: str) -> WordList | None:
    """The vocabulary among a checkpoint's values, or those of a JSON object."""
    for key in (*WORD_KEYS, ""):
        with suppress(ValueError):
            return WordList(name, _by_id(values.get(key)))
    return None


def read_word_list(stream: BinaryIO, name: str) -> WordList:
    try:
        stream.seek(0)
        if stream.read(3).startswith((b"\x80", b"PK\x03")):
            if listed := stored_words(read_contents(stream, name).values, name):
                return listed
            raise ValueError(_("it is neither a list of words nor a map between words and ids"))
        if holds_vectors(stream):
            return _from_vectors(stream, name)
        stream.seek(0)
        data = stream.read(MAX_WORD_LIST_BYTES + 1)
        if len(data) > MAX_WORD_LIST_BYTES or data.count(b"\n") > MAX_WORDS:
            raise ValueError(
                _(
                    "the limits are {words:,} words and {megabytes} MB",
                    words=MAX_WORDS,
                    megabytes=MAX_WORD_LIST_BYTES // 10**6,
                )
            )
        if data.startswith(b"\x1f\x8b"):
            raise ValueError(_("it is compressed"))
        text = decode(data, name)
        if holds_vectors(recoded := io.BytesIO(text.encode())):  # they were in UTF-16
            return _from_vectors(recoded, name)
        return _from_json(text, name) if _is_json(text) else WordList(name, _from_lines(text))
    except (ValueError, RecursionError) as error:
        raise HanVizError(
            _(
                "{name} cannot be read as a vocabulary: {cause}. Give a list or map in JSON or a "
                "pickle, a word on each line, or a GloVe or word2vec file.",
                name=name,
                cause=error,
            )
        ) from error


def _from_vectors(stream: BinaryIO, name: str) -> WordList:
    words, vectors = [], []
    for row in vector_rows(stream):
        words.append(row.word)
        if len(words) <= _SAMPLE:
            vectors.append(row.vector())
        elif len(words) > MAX_WORDS:
            raise ValueError(_("the limit is {words:,} words", words=MAX_WORDS))
    return WordList(name, words, np.stack(vectors))


def _is_json(text: str) -> bool:
    """A list of words may well start with [PAD], or with a bracket alone."""
    return bool(re.match(r'\s*[\[{]\s*(?:"[^\n]|[\[{]\s*"|\d+\s*,|null\b|[\]}]\s*\Z)', text))


def _from_json(text: str, name: str) -> WordList:
    value = json.loads(text)
    wrapped = stored_words(value, name) if isinstance(value, dict) else None
    return wrapped or WordList(name, _by_id(value))


def _by_id(value: object) -> list[str]:
    if isinstance(value, list | tuple) and value and all(isinstance(w, str) for w in value):
        return list(value)
    if isinstance(value, dict) and value:
        if all(isinstance(word, str) and type(i) is int for word, i in value.items()):
            return _placed([(index, word) for word, index in value.items()])
        if all(str(i).isdecimal() and isinstance(word, str) for i, word in value.items()):
            return _placed([(int(index), word) for index, word in value.items()])
    raise ValueError(_("it is neither a list of words nor a map between words and ids"))


def _placed(pairs: list[tuple[int, str]]) -> list[str]:
    words = dict(pairs)
    if len(words) < len(pairs):
        raise ValueError(_("two words have the same number, so those are not ids"))
    if min(words) < 0 or max(words) > len(words) + 10:  # a few may be kept for padding and such
        raise ValueError(_("its numbers do not count up from 0, so they are not ids"))
    return [words.get(index, "") for index in range(max(words) + 1)]


def _from_lines(text: str) -> list[str]:
    lines = [line.strip(" \t") for line in re.split(r"\r\n?|\n", text.rstrip("\r\n"))]
    filled = [*filter(None, lines)]
    if not filled:
        raise ValueError(_("it is empty"))
    for pattern in _NUMBERED:
        found = [*map(pattern.fullmatch, filled)]
        pairs = [(int(match["number"]), match["word"]) for match in found if match]
        if len(pairs) > 1 and all(found[1:]):  # the first line may be a header
            with suppress(ValueError):
                return _placed(pairs)
            return [word for _count, word in pairs]  # the numbers are counts
    return lines
