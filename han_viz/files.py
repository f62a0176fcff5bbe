"""Reading files, and finding those that come with the package."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.limits import MAX_CHARACTERS, MAX_TEXT_BYTES

PathLike = str | os.PathLike[str]
ENCODING_BYTES = 8_000_000
"""How much of a file the detector reads."""

_UTF16_OR_WORD = re.compile(rb"(?s)\A[\xfe\xff]{2}.*|(?<!\w)\w*+[\x80-\xff][\w\x80-\xff]*")
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a]")


def bundled(name: str) -> Path:
    """What a checkout holds beside the package, and a wheel in a folder inside it."""
    package = Path(__file__).parent
    return (package / "_bundled" if (package / "_bundled").exists() else package.parent) / name


@contextmanager
def file_errors(action: str, path: PathLike) -> Iterator[None]:
    """Turn the system's refusal to read or write a file into ours."""
    try:
        yield
    except BrokenPipeError:  # no fault of a file: the reader of our output has left
        raise
    except OSError as error:
        raise HanVizError(
            f"Cannot {action} {path}: {error.strerror or error}. "
            f"Check the path{', the free space' if action == 'write' else ''} and the permissions."
        ) from error


@contextmanager
def opened(path: PathLike) -> Iterator[BinaryIO]:
    with file_errors("read", path), Path(path).open("rb") as stream:
        yield stream


def encoding_of(data: bytes) -> str:
    """Among those that editors and spreadsheets save these languages in.

    chardet is shown each word that is not ASCII, once. It rules CP949 out where Hangul is rare or
    repeats itself, as in English texts with Korean labels.
    """
    import chardet  # slow to import

    found = chardet.detect(
        b" ".join(dict.fromkeys(_UTF16_OR_WORD.findall(data))),
        max_bytes=ENCODING_BYTES,
        include_encodings=["ascii", "utf-8", "utf-8-sig", "utf-16", "cp949", "cp1252"],
        no_match_encoding="utf-8",
        compat_names=False,
    )["encoding"]
    return found if found in ("utf-16", "cp949", "cp1252") else "utf-8"  # of which ASCII is a part


def check_text(text: str, name: str) -> str:
    """A stray control character is let through. One in fifty is not."""
    if len(_CONTROLS.findall(start := text[:50_000])) > 1 + len(start) // 50:
        raise HanVizError(
            _(
                "{name} is not a text file: it holds binary data. Save it as plain text in UTF-8.",
                name=name,
            )
        )
    return text


def decode(data: bytes, name: str) -> str:
    return check_text(data.decode(encoding_of(data), "replace").removeprefix("\ufeff"), name)


def read_text(stream: BinaryIO, name: str) -> str:
    """One text to explain."""
    data = stream.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise HanVizError(
            _(
                "{name} is too long: the limit is {limit:,} characters. "
                "Shorten it, or split it into parts.",
                name=name,
                limit=MAX_CHARACTERS,
            )
        )
    return decode(data, name)
