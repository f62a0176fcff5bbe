"""A vocabulary as people save it: JSON, a word a line, or the first column of word vectors."""

import io
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from numbers import Integral
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from han_viz.errors import HanVizError
from han_viz.files import decode_file
from han_viz.i18n import _
from han_viz.importing.contents import WORD_KEYS, read_contents
from han_viz.limits import MAX_WORD_LIST_BYTES, MAX_WORDS
from han_viz.text.vector_files import holds_vectors, vector_rows

UNKNOWN = re.compile(r"(?i:[<\[_@-]+(?:unk|unknown|oov)[>\]_@-]*)|UNK|UNKNOWN|OOV|xxunk")
PADDING = re.compile(r"(?i:[<\[_@-]+pad(?:ding)?[>\]_@-]*)|PAD|xxpad")
"""The names that people give to the row for unknown words, and to the row for padding."""

_MOST_GAPS = 10  # ids that a file's numbers may skip, for padding and such
_SAMPLE = 300  # vectors that are kept, to find them in the embedding
_NUMBERED = (
    re.compile(r"(?P<word>.+?)[\t ,;](?P<number>[0-9]{1,15})"),
    re.compile(r"(?P<number>[0-9]{1,15})[\t ,;](?P<word>.+)"),
)


class WordList(NamedTuple):
    """A vocabulary as it was read, before it is matched to an embedding."""

    source: str
    words: list[str]  # by id; "" where an id has no word
    is_numbered: bool = False  # the file gave each word's id, and not only their order
    vectors: NDArray[np.float32] | None = None  # of the first words
    notices: tuple[str, ...] = ()  # on the file's encoding


def named_row(forms: Sequence[str], names: re.Pattern[str]) -> int | None:
    """The first row whose form is one of these names."""
    return next((row for row, form in enumerate(forms) if names.fullmatch(form)), None)


def words_by_id(value: object, most_gaps: int = _MOST_GAPS) -> list[str]:
    """The words of a list, or of a map between words and ids. Raises ValueError for all else."""
    if isinstance(value, list | tuple) and value and all(isinstance(w, str) for w in value):
        return list(value)
    if isinstance(value, Mapping) and value:
        if all(isinstance(word, str) and _is_id(row) for word, row in value.items()):
            return _placed([(int(row), word) for word, row in value.items()], most_gaps)
        if all(str(row).isdecimal() and isinstance(word, str) for row, word in value.items()):
            return _placed([(int(row), word) for row, word in value.items()], most_gaps)
    raise ValueError(_("it is neither a list of words nor a map between words and ids"))


def _is_id(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def stored_words(
    values: Mapping[str, object], name: str, rows: int | None = None
) -> WordList | None:
    """The vocabulary among a checkpoint's values, or those of a JSON object, whatever its key.

    With the embedding's `rows`, one under an unusual key must have about as many words.
    """
    found = {}
    for key, value in values.items():
        with suppress(ValueError):
            found[key] = WordList(name, words_by_id(value), isinstance(value, Mapping))
    for key in (*WORD_KEYS, ""):
        if key in found:
            return found[key]
    others = [each for each in found.values() if not rows or 0 <= rows - len(each.words) < 5]
    return max(others, key=lambda each: (len(each.words), each.is_numbered), default=None)


def read_word_list(stream: BinaryIO, name: str, encoding: str | None = None) -> WordList:
    """The vocabulary in a file of any kind that people save one as."""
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
        text, notices = decode_file(data, name, encoding)
        if holds_vectors(recoded := io.BytesIO(text.encode())):  # they were in UTF-16
            return _from_vectors(recoded, name)
        listed = _from_json(text, name) if _is_json(text) else WordList(name, _from_lines(text))
        return listed._replace(notices=notices)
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
    return WordList(name, words, vectors=np.stack(vectors))


def _is_json(text: str) -> bool:
    """A list of words may well start with [PAD], or with a bracket alone."""
    return bool(re.match(r'\s*[\[{]\s*(?:"[^\n]|[\[{]\s*"|\d+\s*,|null\b|[\]}]\s*\Z)', text))


def _from_json(text: str, name: str) -> WordList:
    value = json.loads(text)
    if isinstance(value, dict):  # it may hold the vocabulary, one or two levels down
        members = dict(value)
        for member in value.values():
            if isinstance(member, dict):
                members = member | members
        if listed := stored_words({k: v for k, v in members.items() if not _is_id(v)}, name):
            return listed
    return WordList(name, words_by_id(value), isinstance(value, dict))


def _placed(pairs: list[tuple[int, str]], most_gaps: int = _MOST_GAPS) -> list[str]:
    words = dict(pairs)
    if len(words) < len(pairs):
        raise ValueError(_("two words have the same number, so those are not ids"))
    if min(words) < 0 or max(words) > len(words) + most_gaps:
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
