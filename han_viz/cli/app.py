"""han-viz app"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

import han_viz
from han_viz.cli.flags import add_device
from han_viz.ui.launch import PageSettings, serve


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=_port, metavar="N", help="default: 8501 or the next free one"
    )
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        metavar="PATH",
        help="a checkpoint to show beside the bundled models of its language; may be repeated",
    )
    add_device(parser)


def run(arguments: Namespace) -> None:
    # Fail here, not in a visitor's browser.
    if arguments.device != "auto":
        from han_viz.models.batches import choose_device

        choose_device(arguments.device)
    for name in arguments.model:
        han_viz.load(name, arguments.device)
    serve(arguments.port, PageSettings(arguments.model, arguments.device))


def _port(value: str) -> int:
    if not value.isdecimal() or not 0 < int(value) < 2**16:
        raise ArgumentTypeError("give a number from 1 to 65535")
    return int(value)
