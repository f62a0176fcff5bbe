"""The rows of a word2vec file, text or binary, or of a GloVe file.

gensim's reader fails on words with spaces (GloVe 840B has them), blank words and blank lines. It
drops a repeated word, which would shift every later row of an imported embedding.
"""

from collections.abc import Iterator
from functools import partial
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

_LONGEST_LINE = 200_000
_LONGEST_WORD = 1_000
_CUT_SHORT = "it ends before the count of words in its first line"


class VectorRow(NamedTuple):
    word: str
    numbers: bytes | list[bytes]  # parsed only for the rows that are wanted

    def vector(self) -> NDArray[np.float32]:
        if isinstance(self.numbers, bytes):
            return np.frombuffer(self.numbers, "<f4")
        with np.errstate(over="ignore"):  # it becomes infinite, and is refused where that matters
            return np.array([*map(float, self.numbers)], np.float32)


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    return filter(bytes.strip, iter(partial(stream.readline, _LONGEST_LINE), b""))


def _is_number(cell: bytes) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def _header(line: bytes) -> list[int] | None:
    """word2vec's first line: the count of words, and the size of a vector."""
    cells = line.removeprefix(b"\xef\xbb\xbf").split()
    return [*map(int, cells)] if len(cells) == 2 and all(map(bytes.isdigit, cells)) else None


def holds_vectors(stream: BinaryIO) -> bool:
    stream.seek(0)
    first = next(_lines(stream), b"")
    if header := _header(first):
        return header[1] > 1
    cells = first.split()
    return len(cells) > 2 and all(map(_is_number, cells[1:]))


def vector_rows(stream: BinaryIO) -> Iterator[VectorRow]:
    """The file's rows, blank words included. Raises ValueError for a file of another kind."""
    stream.seek(0)
    header = _header(next(_lines(stream), b""))
    body = stream.tell() if header else 0
    stream.seek(body)
    line = next(_lines(stream), b"")
    stream.seek(body)
    first = line.split()
    is_blank = line[:1].isspace() and all(map(_is_number, first))
    cells = len(first) + 1 if is_blank else len(first)  # the word and its numbers
    promised, size = header or (0, cells - 1)
    is_text = cells > size and all(map(_is_number, first[-size:]))
    if header and not is_text:
        yield from (_binary_row(stream, size) for _ in range(promised))
        return
    for line in _lines(stream):
        yield _text_row(line, size)
        promised -= 1
    if promised > 0:
        raise ValueError(_CUT_SHORT)


def _text_row(line: bytes, size: int) -> VectorRow:
    cells = line.rsplit(None, size)
    if len(cells) == size and line[:1].isspace():
        cells.insert(0, b" ")
    if size < 1 or len(cells) != size + 1:
        raise ValueError("its lines are not each a word and the same count of numbers")
    return VectorRow(cells[0].decode("utf-8-sig", "replace"), cells[1:])


def _binary_row(stream: BinaryIO, size: int) -> VectorRow:
    word = b""
    while len(word) < _LONGEST_WORD and (byte := stream.read(1)) not in (b" ", b""):
        word += byte
    word, numbers = word.lstrip(b"\n"), stream.read(min(4 * size, _LONGEST_LINE))
    if not word and numbers[:1] == b" ":  # the space that ended the word was the word
        word, numbers = b" ", numbers[1:] + stream.read(1)
    if len(numbers) < 4 * size:
        raise ValueError(_CUT_SHORT)
    return VectorRow(word.decode("utf-8", "replace"), numbers)
