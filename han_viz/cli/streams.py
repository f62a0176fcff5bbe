"""Where a command's text comes from, and where its results and remarks go."""

import sys
from argparse import Namespace
from pathlib import Path

from han_viz.errors import HanVizError
from han_viz.files import opened, read_text, write_whole
from han_viz.render.terminal import printable

_SUFFIXES = {".json": "json", ".html": "html", ".htm": "html"}


def remark(message: str) -> None:
    print(printable(message), file=sys.stderr)


def read_input(arguments: Namespace) -> str:
    if arguments.text is not None:
        return str(arguments.text)
    if arguments.file is None:
        if sys.stdin.isatty():
            remark("Type or paste a text, then end the input (Ctrl-D; on Windows, Ctrl-Z).")
        return read_text(sys.stdin.buffer, "The input")
    with opened(arguments.file) as stream:
        return read_text(stream, arguments.file)


def output_format(arguments: Namespace) -> str:
    out: str | None = arguments.output
    if arguments.format or not out:
        return arguments.format or "terminal"
    if Path(out).suffix.lower() not in _SUFFIXES:
        raise HanVizError(
            f"The name {out} gives no format. End it in .html or .json, or use --format."
        )
    return _SUFFIXES[Path(out).suffix.lower()]


def deliver(result: str, out: str | None) -> None:
    if out:
        write_whole(out, f"{result}\n".encode())
    else:
        print(result)
