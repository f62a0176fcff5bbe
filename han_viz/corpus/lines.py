"""A file's lines, in whatever encoding it was saved."""

import gzip
import io
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import islice, takewhile
from typing import BinaryIO, cast

from han_viz.errors import HanVizError
from han_viz.files import encoding_of
from han_viz.limits import MAX_ROW_CHARACTERS

_SAMPLE_LINES, _SAMPLE_BYTES = 500, 50_000


class Lines:
    """Each pass starts from the top, so only one may be under way."""

    def __init__(self, stream: BinaryIO, name: str) -> None:
        self.name = name
        stream.seek(0)
        is_gzip = stream.read(2) == b"\x1f\x8b"
        stream.seek(0)
        self.stream = (
            cast(BinaryIO, gzip.GzipFile(fileobj=stream, mode="rb")) if is_gzip else stream
        )
        try:
            self.encoding = encoding_of(self._sample(), name)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise self._damaged(error) from error

    def _sample(self) -> bytes:
        """Whole lines that show the encoding. ASCII shows none, however much of it comes first."""
        start = self.stream.read(_SAMPLE_BYTES) + self.stream.readline(_SAMPLE_BYTES)
        if b"\0" in start:  # UTF-16, whose line end may have a second byte
            return start + self.stream.read(len(start) % 2)
        self.stream.seek(0)
        lines: Iterator[bytes] = iter(partial(self.stream.readline, 4 * MAX_ROW_CHARACTERS), b"")
        lines = takewhile(lambda line: len(line) < 4 * MAX_ROW_CHARACTERS, lines)  # refused later
        telling = islice((line for line in lines if not line.isascii()), _SAMPLE_LINES)
        sample = b""
        for line in telling:
            if len(sample := sample + line) > _SAMPLE_BYTES:
                break
        return sample

    def __iter__(self) -> Iterator[str]:
        self.stream.seek(0)
        text, number = io.TextIOWrapper(_Borrowed(self.stream), self.encoding), 0
        try:
            for number, line in enumerate(iter(partial(text.readline, MAX_ROW_CHARACTERS), ""), 1):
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
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise self._damaged(error) from error

    def _damaged(self, error: Exception) -> HanVizError:
        return HanVizError(f"{self.name} is a damaged gzip file ({error}). Get it again.")


class _Borrowed(io.BufferedIOBase):
    """A text wrapper closes the stream that it is given, and the next pass needs it."""

    name = ""

    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream

    def readable(self) -> bool:
        return True

    def read1(self, size: int = -1) -> bytes:
        return self.stream.read(size)
