"""Where a command's text comes from, and where its results and remarks go."""

import sys
from argparse import Namespace
from collections.abc import Iterable

from han_viz.checkpoints.catalogue import find_model
from han_viz.errors import HanVizError
from han_viz.files import opened, read_text_file
from han_viz.outputs import check_writable, write_whole
from han_viz.progress import printable
from han_viz.render.export import file_bytes, format_of

_BINARY = ("png", "pdf")


def remark(message: str) -> None:
    print(printable(message), file=sys.stderr)


def read_input(arguments: Namespace) -> str:
    """The text from the arguments, a file or standard input. Any doubt of its encoding is said."""
    if arguments.text is not None:
        return str(arguments.text)
    if arguments.file is None:
        if sys.stdin.isatty():
            remark("Type or paste a text, then end the input (Ctrl-D; on Windows, Ctrl-Z).")
        found = read_text_file(sys.stdin.buffer, "The input", arguments.encoding)
    else:
        with opened(arguments.file) as stream:
            found = read_text_file(stream, arguments.file, arguments.encoding)
    for notice in found.notices:
        remark(notice)
    return found.text


def output_format(arguments: Namespace, models: Iterable[str | None]) -> str:
    """The format that the flags ask for. An output that is an input, or unwritable, is refused."""
    if not arguments.output:
        if arguments.format in _BINARY and sys.stdout.isatty():
            raise HanVizError(f"A terminal cannot show a {arguments.format.upper()}. Add -o OUT.")
        return arguments.format or "terminal"
    form = arguments.format or format_of(arguments.output)
    inputs = [arguments.file, *(find_model(name) for name in models if name)]
    if arguments.text is None and arguments.file is None:
        inputs.append(0)  # standard input, which may be redirected from the output
    check_writable(arguments.output, inputs)
    return form


def deliver(result: str, form: str, out: str | None) -> None:
    if out:
        write_whole(out, file_bytes(result, form))
    elif form in _BINARY:
        sys.stdout.buffer.write(file_bytes(result, form))
    else:
        print(result.replace("\r\n", "\n"))  # the system gives its own line ends
