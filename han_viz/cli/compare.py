"""han-viz compare"""

from argparse import ArgumentParser, Namespace

from han_viz.cli.one_text import MODEL_HELP, add_one_text, explained, show
from han_viz.cli.streams import output_format
from han_viz.results.comparison import compare


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("first", metavar="MODEL_A", help=MODEL_HELP)
    parser.add_argument("second", metavar="MODEL_B", help="the same")
    add_one_text(parser, ["heatmap", "difference"])


def run(arguments: Namespace) -> None:
    form = output_format(arguments, [arguments.first, arguments.second])
    first, second = explained([arguments.first, arguments.second], arguments)
    show(compare(first, second), [first, second], form, arguments)
