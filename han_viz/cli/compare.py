"""han-viz compare"""

from argparse import ArgumentParser, Namespace

from han_viz.cli.one_text import MODEL_HELP, add_one_text, explained, warn
from han_viz.cli.streams import deliver, output_format
from han_viz.render.export import rendered, view_of
from han_viz.render.html_files import comparison_page
from han_viz.render.terminal import comparison_to_terminal
from han_viz.results.comparison import compare


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("first", metavar="MODEL_A", help=MODEL_HELP)
    parser.add_argument("second", metavar="MODEL_B", help="the same")
    add_one_text(parser, ["heatmap", "difference"])


def run(arguments: Namespace) -> None:
    form = output_format(arguments, [arguments.first, arguments.second])
    first, second = explained([arguments.first, arguments.second], arguments)
    comparison = compare(first.explanation, second.explanation)
    view = view_of(comparison, arguments.shading, None)
    if form not in ("terminal", "html") or arguments.figure != "heatmap":
        result = rendered(comparison, form, arguments.figure, view)
    elif form == "terminal":
        result = comparison_to_terminal(comparison, evidence=view in (None, "evidence"))
    else:
        result = comparison_page(comparison, [first.description, second.description], view)
    deliver(result, form, arguments.output)
    warn([first, second])
