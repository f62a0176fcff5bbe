"""Writing a file without losing one.

One rule holds for every command and function: the output is never one of the inputs, and never
takes the place of a read-only file or a file of another format.
"""

import os
import re
import signal
import stat
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from han_viz.errors import HanVizError
from han_viz.files import PathLike, file_errors, opened

_TITLES = {
    "checkpoint": "a han-viz checkpoint",
    "weights": "another program's model",
    "csv": "a table",
    "xlsx": "an Excel workbook",
    "json": "JSON",
    "html": "an HTML page",
    "svg": "an SVG picture",
    "latex": "LaTeX",
    "png": "a PNG picture",
    "pdf": "a PDF",
    "other": "a file of another format",
}
_SUFFIXES = {
    suffix: form
    for form, suffixes in {
        "checkpoint": ".safetensors",
        "csv": ".csv .tsv",
        "xlsx": ".xlsx",
        "json": ".json .jsonl .ndjson",
        "html": ".html .htm",
        "svg": ".svg",
        "latex": ".tex .latex",
        "png": ".png",
        "pdf": ".pdf",
        "other": ".xls .xlsm .ods .parquet .gz .zip .docx .hwp .py .ipynb .toml",
    }.items()
    for suffix in suffixes.split()
}
_SIGNATURES = {  # the first that fits
    "checkpoint": rb'.{4}\0{4}\{"__metadata__":\{"han_viz"',
    "weights": rb".{4}\0{4}\{|\x80[\x02-\x05]|PK\x03\x04.*data\.pkl",
    "xlsx": rb"PK\x03\x04.*(?:xl/|docProps/|_rels/|\[Content_Types\])",
    "png": rb"\x89PNG\r\n",
    "pdf": rb"%PDF",
    "other": rb"(?!\xff\xfe|\xfe\xff).*\0",
    "svg": rb"\s*(?:<\?xml[^>]*>\s*)?<svg",
    "html": rb"(?i:\s*<(?:!doctype html|html))",
    "json": rb'\s*(?:\{\s*"|\[\s*[{\]"])',
    "latex": rb"(?:%[^\n]*\n)*\s*\\documentclass",
}


def named_format(path: PathLike) -> str | None:
    """The format that the suffix promises."""
    return _SUFFIXES.get(Path(path).suffix.lower())


def check_output(
    path: PathLike,
    form: str,
    inputs: Iterable[PathLike | int | None] = (),
    *,
    any_name: bool = False,
) -> None:
    """Call it before the work. An input is a file, a folder of them, or a file descriptor.

    `any_name` is for a format that the user asked for outright, whatever the suffix.
    """
    out = Path(path)
    with file_errors("write", out):
        if out.is_dir() or not out.parent.is_dir():
            raise HanVizError(f"Cannot write {out}. Give a file name in a folder that exists.")
        if out.is_file():
            _check_replaceable(out, form, inputs)
    if not any_name and (named := named_format(out)) not in (None, form):
        suffix = next(suffix for suffix, its in _SUFFIXES.items() if its == form)
        raise HanVizError(
            f"The output is {_TITLES[form]}, and the name {out} would pass it off as "
            f"{_TITLES[named or 'other']}. End the name in {suffix}."
        )


def _check_replaceable(out: Path, form: str, inputs: Iterable[PathLike | int | None]) -> None:
    status = out.stat()
    if any(os.path.samestat(status, given) for given in _statuses(inputs)):
        raise HanVizError(f"{out} is one of the inputs. Write to another file.")
    if not (status.st_mode & 0o222 and os.access(out, os.W_OK)):
        raise HanVizError(f"{out} is read-only. Write to another file, or make it writable.")
    if status.st_size and (found := _format_of_content(out)) != form:
        raise HanVizError(
            f"{out} is {_TITLES[found]}, and would be replaced by {_TITLES[form]}. "
            "Write to another file, or delete that one first."
        )


def _statuses(inputs: Iterable[PathLike | int | None]) -> Iterator[os.stat_result]:
    for given in inputs:
        with suppress(OSError):  # whatever reads it will say what is wrong
            if isinstance(given, int):
                yield os.fstat(given)
            elif given is not None:
                path = Path(given)
                yield from (part.stat() for part in (path.iterdir() if path.is_dir() else [path]))


def _format_of_content(path: Path) -> str:
    """Text without a signature is what its suffix says, or else a table."""
    with opened(path) as stream:
        start = stream.read(4_000).removeprefix(b"\xef\xbb\xbf")
    found = (form for form, mark in _SIGNATURES.items() if re.match(mark, start, re.DOTALL))
    return next(found, named_format(path) or "csv")


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """Write all of it or nothing: a failure leaves the file that was there."""
    with file_errors("write", path):
        if Path(path).exists() and not Path(path).is_file():  # a device or a pipe must stay one
            with Path(path).open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))  # and so must a link
        temporary = target.parent / f".{uuid.uuid4().hex}.tmp"
        with _removed_afterwards(temporary):
            _create_like(temporary, target)
            with temporary.open("wb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())  # some disks say only now that they are full
            temporary.replace(target)


def write_whole(path: PathLike, data: bytes) -> None:
    with writing(path) as stream:
        stream.write(data)


def _create_like(temporary: Path, target: Path) -> None:
    """A private file stays private, also while its successor is being written."""
    if not target.exists():
        return
    status = target.stat()
    temporary.touch(0o600)
    if hasattr(os, "chown"):
        for owner, group in (-1, status.st_gid), (status.st_uid, -1):
            with suppress(OSError):  # only root may give a file away
                os.chown(temporary, owner, group)
    with suppress(OSError):  # some file systems have no permissions
        temporary.chmod(stat.S_IMODE(status.st_mode))


@contextmanager
def _removed_afterwards(temporary: Path) -> Iterator[None]:
    """Also on the signals that end Python without running any `finally`."""

    def remove_and_end(number: int, _frame: object) -> None:
        temporary.unlink(missing_ok=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    with ExitStack() as stack:
        for name in ("SIGTERM", "SIGHUP") * (threading.current_thread() is threading.main_thread()):
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, remove_and_end)
                stack.callback(signal.signal, number, signal.SIG_DFL)
        stack.callback(temporary.unlink, missing_ok=True)
        yield
