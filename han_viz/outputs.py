"""Writing files safely: whole or not at all, never over an input, and with no cell that runs."""

import csv
import io
import os
import re
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from boltons.fileutils import atomic_save

from han_viz.errors import HanVizError
from han_viz.files import PathLike, file_errors

CSV_ENCODING = "utf-8-sig"  # without the mark, Excel reads Hangul in the system's own encoding

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_NUMBER = re.compile(r"[+-]?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_IN_USE = "Another program, such as Excel, may have it open."


def check_writable(path: PathLike, inputs: Iterable[PathLike | int | None] = ()) -> None:
    """Refuses, before the work, an output that cannot be written or that is one of the `inputs`.

    An input is a file, a folder of them, or a file descriptor.
    """
    out = Path(path)
    with file_errors("write", out):
        if out.is_dir() or not out.parent.is_dir():
            raise HanVizError(f"Cannot write {out}. Give a file name in a folder that exists.")
        if _is_device(out):
            return
        if out.exists():
            _check_replaceable(out, inputs)
        with tempfile.TemporaryFile(dir=Path(os.path.realpath(out)).parent) as trial:
            trial.write(b"0")  # a full disk still takes an empty file


def _is_device(path: Path) -> bool:
    """Whether the path is a device or a pipe, which is written to and never replaced."""
    return path.exists() and not path.is_file()


def _check_replaceable(out: Path, inputs: Iterable[PathLike | int | None]) -> None:
    status = out.stat()
    if any(os.path.samestat(status, given) for given in _statuses(inputs)):
        raise HanVizError(f"{out} is one of the inputs. Write to another file.")
    if not (status.st_mode & 0o222 and os.access(out, os.W_OK)):
        raise HanVizError(f"{out} is read-only. Write to another file, or make it writable.")
    try:
        out.open("r+b").close()
    except PermissionError as error:  # how Windows tells that a file is in use
        raise HanVizError(
            f"Cannot write {out}. {_IN_USE} Close it there, or write to another file."
        ) from error


def _statuses(inputs: Iterable[PathLike | int | None]) -> Iterator[os.stat_result]:
    for given in inputs:
        with suppress(OSError):  # whatever reads it will say what is wrong
            if isinstance(given, int):
                yield os.fstat(given)
            elif given is not None:
                path = Path(given)
                yield from (part.stat() for part in (path.iterdir() if path.is_dir() else [path]))


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """Write all of a file or nothing: a failure leaves the file that was there.

    If the file is whole, but the old one cannot be replaced, it is kept beside that one.
    """
    with file_errors("write", path):
        if _is_device(Path(path)):
            with Path(path).open("wb") as device:
                yield device
            return
        target = Path(os.path.realpath(path))  # a link stays a link
        code = uuid.uuid4().hex[:8]
        part = target.with_name(f".han-viz-{code}.part")
        saver, is_whole = atomic_save(target, part_file=part.name, rm_part_on_exc=False), False
        try:
            with saver as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())  # some disks say only now that they are full
                is_whole = True
        except OSError as error:
            if not is_whole:
                raise
            kept = part.rename(target.with_stem(f"{target.stem}-{code}"))
            raise HanVizError(
                f"Cannot replace {path}. {_IN_USE} The result is in {kept}."
            ) from error
        finally:
            if saver.part_file is not None:  # on a full disk, the saver leaves it open
                with suppress(OSError):
                    saver.part_file.close()
                part.unlink(missing_ok=True)


def write_whole(path: PathLike, data: bytes) -> None:
    with writing(path) as stream:
        stream.write(data)


def csv_lines(rows: Iterable[Iterable[object]], delimiter: str = ",") -> Iterator[str]:
    """Each row as a line of CSV, with an apostrophe before a cell that Excel would run."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=delimiter)
    for row in rows:
        writer.writerow(map(_inert, row))
        yield buffer.getvalue()
        buffer.seek(0)
        buffer.truncate()


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    cell = cell.encode(errors="replace").decode()  # JSON may hold a lone surrogate
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
