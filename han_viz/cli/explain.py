"""han-viz explain"""

import os
import sys
from argparse import ArgumentParser, Namespace

from han_viz.cli.one_text import MODEL_HELP, add_one_text, explained, warn
from han_viz.cli.streams import deliver, output_format
from han_viz.render.export import rendered, view_of
from han_viz.render.html_files import to_page
from han_viz.render.terminal import to_terminal


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model", metavar="M", help=f"{MODEL_HELP}; default: the HAN of the text's language"
    )
    add_one_text(parser, ["heatmap", "matrix"])
    parser.add_argument("--hop", type=int, metavar="N", help="shade by one of SASE's hops, from 1")


def run(arguments: Namespace) -> None:
    form = output_format(arguments, [arguments.model])
    sections = explained([arguments.model], arguments)
    explanation = sections[0].explanation
    view = view_of(explanation, arguments.shading, arguments.hop)
    if form not in ("terminal", "html") or arguments.figure != "heatmap":
        result = rendered(explanation, form, arguments.figure, view)
    elif form == "terminal":
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        result = to_terminal(explanation, colour=colour, view=view)
    else:
        result = to_page([sections[0]._replace(view=view)])
    deliver(result, form, arguments.output)
    warn(sections)
