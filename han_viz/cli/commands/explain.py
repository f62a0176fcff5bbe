import os
import sys
from argparse import Namespace

from han_viz.cli.sources import explained, warn
from han_viz.cli.streams import deliver, output_format
from han_viz.render.export import to_page
from han_viz.render.terminal import to_terminal


def run(arguments: Namespace) -> None:
    form = output_format(arguments)
    sections = explained([arguments.model], arguments)
    seen = sections[0].seen
    if form == "terminal":
        result = to_terminal(seen, colour=sys.stdout.isatty() and not os.environ.get("NO_COLOR"))
    else:
        result = seen.to_json() if form == "json" else to_page(sections)
    deliver(result, arguments.output)
    warn(sections)
