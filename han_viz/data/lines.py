"""A file's lines, in whatever encoding it was saved."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import BinaryIO, cast

from han_viz.errors import HanVizError
from han_viz.files import encoding_of
from han_viz.limits import MAX_ROW_CHARACTERS

_SAMPLE_LINES, _SAMPLE_BYTES, _BLOCK_BYTES = 500, 50_000, 1_000_000


def is_larger(stream: BinaryIO, name: str, most_bytes: int, most_lines: int) -> bool:
    """When unpacked. It reads in blocks, which is far quicker than any pass over the lines."""
    size = feeds = returns = 0
    with _unpacking(name):
        for block in iter(partial(_unpacked(stream).read, _BLOCK_BYTES), b""):
            size += len(block)
            feeds, returns = feeds + block.count(b"\n"), returns + block.count(b"\r")
            if size > most_bytes or max(feeds, returns) > most_lines:
                return True
    return False


def _unpacked(stream: BinaryIO) -> BinaryIO:
    stream.seek(0)
    is_gzip = stream.read(2) == b"\x1f\x8b"
    stream.seek(0)
    return cast(BinaryIO, gzip.GzipFile(fileobj=stream, mode="rb")) if is_gzip else stream


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise HanVizError(f"{name} is a damaged gzip file ({error}). Get it again.") from error


class Lines:
    """Each pass starts from the top, so only one may be under way."""

    def __init__(self, stream: BinaryIO, name: str) -> None:
        self.name, self.stream = name, _unpacked(stream)
        with _unpacking(name):
            self.encoding = encoding_of(self._sample(), name)

    def _sample(self) -> bytes:
        """Whole lines that show the encoding. ASCII shows none, however much of it comes first."""
        start = self.stream.read(_SAMPLE_BYTES) + self.stream.readline(_SAMPLE_BYTES)
        if b"\0" in start:  # UTF-16, whose line end may have a second byte
            return start + self.stream.read(len(start) % 2)
        sample = b""
        for line in islice(self._telling_lines(), _SAMPLE_LINES):
            if len(sample := sample + line) > _SAMPLE_BYTES:
                break
        return sample

    def _telling_lines(self) -> Iterator[bytes]:
        self.stream.seek(0)
        while block := self.stream.read(_BLOCK_BYTES):
            rest = self.stream.readline(4 * MAX_ROW_CHARACTERS)
            if len(rest) == 4 * MAX_ROW_CHARACTERS:  # refused later
                block, rest = block[: block.rfind(b"\n") + 1], b""
            if not (block := block + rest).isascii():
                yield from (line for line in io.BytesIO(block) if not line.isascii())
            if not rest:
                return

    def __iter__(self) -> Iterator[str]:
        self.stream.seek(0)
        text, number = io.TextIOWrapper(_Borrowed(self.stream), self.encoding), 0
        lines = iter(partial(text.readline, MAX_ROW_CHARACTERS), "")
        try:
            with _unpacking(self.name):
                for number, line in enumerate(lines, 1):
                    if len(line) == MAX_ROW_CHARACTERS:
                        raise HanVizError(
                            f"{self.name}, line {number}, has {MAX_ROW_CHARACTERS:,} characters or "
                            "more, which is the limit. Shorten it."
                        )
                    yield line.removeprefix("\ufeff")  # also where two files were joined
        except UnicodeError as error:
            raise HanVizError(
                f"{self.name} starts as {self.encoding}, but after line {number} it has bytes of "
                "another encoding. Save it all as UTF-8."
            ) from error


class _Borrowed(io.BufferedIOBase):
    """A text wrapper closes the stream that it is given, and the next pass needs it."""

    name = ""

    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream

    def readable(self) -> bool:
        return True

    def read1(self, size: int = -1) -> bytes:
        return self.stream.read(size)
