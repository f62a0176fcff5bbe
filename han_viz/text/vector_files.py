"""The rows of a word2vec file, text or binary, or of a GloVe file.

gensim's reader takes no upload, tells none of the three apart, and fails on GloVe's blank lines
and words with spaces.
"""

from collections.abc import Iterator
from functools import partial
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

_LONGEST_LINE = 200_000
_LONGEST_WORD = 1_000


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
    """Raises ValueError for a file of another kind."""
    stream.seek(0)
    header = _header(next(_lines(stream), b""))
    body = stream.tell() if header else 0
    stream.seek(body)
    first = next(_lines(stream), b"").split()
    stream.seek(body)
    size = header[1] if header else len(first) - 1
    if header and not (len(first) > size and all(map(_is_number, first[-size:]))):
        yield from (_binary_row(stream, size) for _ in range(header[0]))
        return
    for line in _lines(stream):
        word, *numbers = line.rsplit(None, size)
        if not size or len(numbers) != size:
            raise ValueError("its lines are not each a word and the same count of numbers")
        yield VectorRow(word.decode("utf-8-sig", "replace"), numbers)


def _binary_row(stream: BinaryIO, size: int) -> VectorRow:
    word = b""
    while len(word) < _LONGEST_WORD and (byte := stream.read(1)) not in (b" ", b""):
        word += byte
    numbers = stream.read(min(4 * size, _LONGEST_LINE))
    if len(numbers) < 4 * size:
        raise ValueError("it ends before the count of words in its first line")
    return VectorRow(word.lstrip(b"\n").decode("utf-8", "replace"), numbers)
