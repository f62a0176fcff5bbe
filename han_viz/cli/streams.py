"""Where a command's text comes from, and where its results and remarks go."""

import sys
from argparse import Namespace
from collections.abc import Iterable

from han_viz.checkpoints.catalogue import find_model
from han_viz.errors import HanVizError
from han_viz.files import opened, read_text
from han_viz.outputs import check_output, write_whole
from han_viz.progress import printable
from han_viz.render.export import file_bytes, format_of

_BINARY = ("png", "pdf")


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


def output_format(arguments: Namespace, models: Iterable[str | None]) -> str:
    """Also refuses an output that would destroy a file."""
    if not arguments.output:
        if arguments.format in _BINARY and sys.stdout.isatty():
            raise HanVizError(f"A terminal cannot show a {arguments.format.upper()}. Add -o OUT.")
        return arguments.format or "terminal"
    form = arguments.format or format_of(arguments.output)
    inputs = [arguments.file, *(find_model(name) for name in models if name)]
    if arguments.text is None and arguments.file is None:
        inputs.append(0)  # standard input, which may be redirected from the output
    check_output(arguments.output, form, inputs, any_name=bool(arguments.format))
    return form


def deliver(result: str, form: str, out: str | None) -> None:
    if out:
        write_whole(out, file_bytes(result, form))
    elif form in _BINARY:
        sys.stdout.buffer.write(file_bytes(result, form))
    else:
        print(result.replace("\r\n", "\n"))  # the system gives its own line ends
