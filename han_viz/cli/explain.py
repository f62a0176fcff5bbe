"""han-viz explain"""

import os
import sys
from argparse import ArgumentParser, Namespace

from han_viz.cli.one_text import MODEL_HELP, add_one_text, explained, warn
from han_viz.cli.streams import deliver, output_format
from han_viz.render.export import rendered
from han_viz.render.html_files import to_page
from han_viz.render.terminal import to_terminal


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model", metavar="M", help=f"{MODEL_HELP}; default: the HAN of the text's language"
    )
    add_one_text(parser, ["json", "html", "csv", "svg", "latex"])
    parser.add_argument(
        "--figure", choices=["heatmap", "matrix"], default="heatmap", help="what an SVG shows"
    )


def run(arguments: Namespace) -> None:
    form = output_format(arguments, [arguments.model])
    sections = explained([arguments.model], arguments)
    explanation = sections[0].explanation
    if form not in ("terminal", "html") or arguments.figure != "heatmap":
        result = rendered(explanation, form, arguments.figure)
    elif form == "terminal":
        result = to_terminal(
            explanation, colour=sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        )
    else:
        result = to_page(sections)
    deliver(result, form, arguments.output)
    warn(sections)
