"""han-viz compare"""

from argparse import ArgumentParser, Namespace

from han_viz.cli.one_text import MODEL_HELP, add_one_text, explained, warn
from han_viz.cli.streams import deliver, output_format
from han_viz.render.export import rendered
from han_viz.render.html_files import comparison_page
from han_viz.render.terminal import comparison_to_terminal
from han_viz.results.comparison import compare


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("first", metavar="MODEL_A", help=MODEL_HELP)
    parser.add_argument("second", metavar="MODEL_B", help="the same")
    add_one_text(parser, ["json", "html"])


def run(arguments: Namespace) -> None:
    form = output_format(arguments, [arguments.first, arguments.second])
    first, second = explained([arguments.first, arguments.second], arguments)
    comparison = compare(first.explanation, second.explanation)
    if form == "html":
        result = comparison_page(comparison, [first.description, second.description])
    else:
        result = (
            comparison_to_terminal(comparison) if form == "terminal" else rendered(comparison, form)
        )
    deliver(result, form, arguments.output)
    warn([first, second])
