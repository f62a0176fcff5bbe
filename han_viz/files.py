"""Reading files, and finding those that come with the package."""

import errno
import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from charset_normalizer import from_bytes

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.limits import MAX_CHARACTERS, MAX_TEXT_BYTES

PathLike = str | os.PathLike[str]
ENCODING_BYTES = 8_000_000
"""How much of a file the detector reads."""

_ENCODINGS = {
    "ascii": "utf-8",
    "utf_8": "utf-8",
    "utf_16": "utf-16",
    "cp949": "cp949",
    "cp1252": "cp1252",
}
"""What Korean and English are saved in: the detector's name for each, and ours."""

_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a]")


class TextFile(NamedTuple):
    """A file's text, and what the user is to be told of how it was read."""

    text: str
    notices: tuple[str, ...]


def bundled(name: str) -> Path:
    """A file or folder that a checkout holds beside the package, and a wheel inside it."""
    package = Path(__file__).parent
    return (package / "_bundled" if (package / "_bundled").exists() else package.parent) / name


@contextmanager
def file_errors(action: str, path: PathLike) -> Iterator[None]:
    """Turn the system's refusal to "read" or "write" a file into ours."""
    try:
        yield
    except BrokenPipeError:  # no fault of a file: the reader of our output has left
        raise
    except OSError as error:
        cause = error.strerror or error
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        if is_full and action == "read":
            raise  # no read fills a disk: it is something that was written meanwhile
        if is_full:
            message = _("Cannot write {path}: the disk is full. Make room on it.", path=path)
        elif action == "read":
            message = _(
                "Cannot read {path}: {cause}. Check the path and the permissions.",
                path=path,
                cause=cause,
            )
        else:
            message = _(
                "Cannot write {path}: {cause}. Check the path and the permissions.",
                path=path,
                cause=cause,
            )
        raise HanVizError(message) from error


@contextmanager
def opened(path: PathLike) -> Iterator[BinaryIO]:
    with file_errors("read", path), Path(path).open("rb") as stream:
        yield stream


def encoding_of(data: bytes) -> str:
    """The likeliest encoding of a file's bytes. UTF-8 if none reads them without a fault."""
    if len(data) > ENCODING_BYTES:
        # No encoding reads a sample that ends within a character. One of the two sides of a space
        # or a line feed is an even offset, which is a boundary in UTF-16 too.
        end = max(data.rfind(mark, 0, ENCODING_BYTES) for mark in b" \n")
        data = data[: end + end % 2]
    matches = from_bytes(
        data,
        steps=1,
        chunk_size=ENCODING_BYTES,  # all of it, since the one Korean word may be anywhere
        threshold=math.inf,  # so that it lists every encoding that reads the bytes
        cp_isolation=[*_ENCODINGS],
        preemptive_behaviour=False,  # a review that quotes "charset=" declares nothing
    )
    # The ranking counts a zero-width space or a few accents against UTF-8. But bytes are hardly
    # ever valid UTF-8 by chance, so it only chooses among the others.
    found = [_ENCODINGS[match.encoding] for match in matches]
    return "utf-8" if "utf-8" in found or not found else found[0]


def encoding_notice(name: str, encoding: str) -> str:
    """What is said of a file that was guessed to be in another encoding than UTF-8."""
    return _(
        "{name} was read as {encoding}, not as UTF-8. If its characters look wrong, set the "
        "encoding (--encoding), or save it again as UTF-8.",
        name=name,
        encoding=encoding.upper(),
    )


@contextmanager
def encoding_errors(name: str, encoding: str) -> Iterator[None]:
    """Refuses an encoding that Python does not know, or that cannot even start on the file."""
    try:
        yield
    except (LookupError, UnicodeError) as error:
        raise HanVizError(
            _(
                "{name} cannot be read as {encoding}. Try utf-8, cp949 or cp1252.",
                name=name,
                encoding=encoding,
            )
        ) from error


def check_text(text: str, name: str) -> None:
    """Refuses binary data. A stray control character is let through; one in fifty is not."""
    start = text[:50_000]
    if len(_CONTROLS.findall(start)) > 1 + len(start) // 50:
        raise HanVizError(
            _(
                "{name} is not a text file: it holds binary data. Save it as plain text in UTF-8.",
                name=name,
            )
        )


def decode_file(data: bytes, name: str, encoding: str | None = None) -> TextFile:
    """The text of a file's bytes, in `encoding` or else in the likeliest one."""
    notices = []
    if encoding is None:
        encoding = encoding_of(data)
        if encoding != "utf-8":
            notices.append(encoding_notice(name, encoding))
    with encoding_errors(name, encoding):
        text = data.decode(encoding, "replace").removeprefix("\ufeff")
    check_text(text, name)
    if "\ufffd" in text:
        notices.append(
            _(
                "{name} has broken characters when read as {encoding}, the first on line {line}. "
                "Check them, or set another encoding (--encoding).",
                name=name,
                encoding=encoding.upper(),
                line=text.count("\n", 0, text.index("\ufffd")) + 1,
            )
        )
    return TextFile(text, tuple(notices))


def read_text_file(stream: BinaryIO, name: str, encoding: str | None = None) -> TextFile:
    """One text to explain. A file that is too long for that is refused unread."""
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
    return decode_file(data, name, encoding)
