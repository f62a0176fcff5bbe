"""han-viz app"""

import signal
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from han_viz.cli.flags import add_device
from han_viz.ui.host import host
from han_viz.ui.launch import launch


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=_port, metavar="N", help="default: 8501 or the next free one"
    )
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        metavar="MODEL",
        help="a checkpoint, or a Hugging Face classifier as hf:NAME or a folder, to show beside "
        "the bundled models of its language; may be repeated",
    )
    parser.add_argument(
        "--examples", metavar="FILE", help="a data file of your own texts, to offer as examples"
    )
    parser.add_argument("--encoding", metavar="NAME", help="of the examples; default: guessed")
    add_device(parser)


def run(arguments: Namespace) -> None:
    # Fail here, not in a visitor's browser.
    if arguments.device != "auto":
        from han_viz.models.batches import choose_device

        choose_device(arguments.device)
    if arguments.examples is not None:
        from han_viz.ui.examples import read_examples

        host.examples = read_examples(arguments.examples, arguments.encoding)
    host.device = arguments.device
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:  # a script started us with &
        signal.signal(signal.SIGINT, signal.default_int_handler)
    launch(arguments.model, arguments.port, wait=True)


def _port(value: str) -> int:
    if not value.isdecimal() or not 0 < int(value) < 2**16:
        raise ArgumentTypeError("give a number from 1 to 65535")
    return int(value)
