"""The flags of whatever reads a data file, and a table on standard output."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from typing import Any

from han_viz.files import file_errors
from han_viz.outputs import csv_lines
from han_viz.progress import printable


def add_data(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="CSV, TSV, JSON, xlsx, or a text on each line")
    layout = parser.add_argument_group("layout of DATA", "What you leave out is guessed, and said.")
    layout.add_argument("--text-column", metavar="NAME")
    layout.add_argument("--label-column", metavar="NAME")
    layout.add_argument("--encoding", metavar="NAME", help="such as utf-8, cp949 or cp1252")
    layout.add_argument(
        "--separator", metavar="C", help="comma, semicolon, tab, bar, space, none, or a character"
    )
    layout.add_argument("--sheet", metavar="NAME", help="of a workbook")
    layout.add_argument("--header-row", type=_row, metavar="N|none", help="counted from 1")


def layout_of(arguments: Namespace) -> dict[str, Any]:
    """The layout's flags, as keywords for the library."""
    names = "text_column", "label_column", "encoding", "separator", "sheet", "header_row"
    return {name: getattr(arguments, name) for name in names}


def keep_memory_level() -> None:
    """oneDNN keeps a kernel for each of 1,024 shapes, and few of a file's batches share one."""
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32")


def _row(value: str) -> int | str:
    if value.lower() == "none":
        return "none"
    if not value.isdecimal() or int(value) < 1:
        raise ArgumentTypeError("give a row's number, counted from 1, or none")
    return int(value)


def print_table(rows: Iterable[Iterable[object]]) -> None:
    lines = (f"{line[:-2]}\n" for line in csv_lines(rows))  # the system gives its own line ends
    with file_errors("write", "the output"):
        sys.stdout.writelines(map(printable, lines) if sys.stdout.isatty() else lines)
        sys.stdout.flush()
