"""Reading files, and finding those that come with the package."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from charset_normalizer import from_bytes

from han_viz.errors import HanVizError
from han_viz.limits import MAX_CHARACTERS, MAX_TEXT_BYTES

PathLike = str | os.PathLike[str]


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


def encoding_of(data: bytes, name: str) -> str:
    """Among those that editors and spreadsheets save these languages in."""
    fits = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp949", "cp1252"], threshold=1.0)
    # UTF-8 hardly ever fits by chance, yet the library may rank it below CP949 for Läsä.
    match = next((fit for fit in fits if "utf_8" in fit.could_be_from_charset), fits.best())
    if match is None or "\x00" in str(match):
        raise HanVizError(
            f"{name} is not a text file: it holds binary data. Save it as plain text in UTF-8."
        )
    return "utf_8" if "utf_8" in match.could_be_from_charset else match.encoding


def decode(data: bytes, name: str) -> str:
    return data.decode(encoding_of(data, name)).removeprefix("\ufeff")


def read_text(stream: BinaryIO, name: str) -> str:
    """One text to explain."""
    data = stream.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise HanVizError(
            f"{name} is too long: the limit is {MAX_CHARACTERS:,} characters. "
            "Shorten it, or split it into parts."
        )
    return decode(data, name)
