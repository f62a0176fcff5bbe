"""han-viz explain"""

from argparse import ArgumentParser, Namespace

from han_viz.cli.one_text import MODEL_HELP, add_one_text, explained, show
from han_viz.cli.streams import output_format


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        metavar="M",
        help=f"{MODEL_HELP}; default: the everyday HAN of the text's language",
    )
    add_one_text(parser, ["heatmap", "matrix"])
    parser.add_argument("--hop", type=int, metavar="N", help="shade by one of SASE's hops, from 1")


def run(arguments: Namespace) -> None:
    form = output_format(arguments, [arguments.model])
    (explanation,) = explained([arguments.model], arguments)
    show(explanation, [explanation], form, arguments)
