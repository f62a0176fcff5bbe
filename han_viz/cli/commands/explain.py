import os
import sys
from argparse import Namespace

from han_viz.cli.sources import explained, warn
from han_viz.cli.streams import deliver, output_format
from han_viz.render.export import to_page
from han_viz.render.formats import rendered
from han_viz.render.terminal import to_terminal


def run(arguments: Namespace) -> None:
    form = output_format(arguments, [arguments.model])
    sections = explained([arguments.model], arguments)
    seen = sections[0].seen
    if form not in ("terminal", "html") or arguments.figure != "heatmap":
        result = rendered(seen, form, arguments.figure)
    elif form == "terminal":
        result = to_terminal(seen, colour=sys.stdout.isatty() and not os.environ.get("NO_COLOR"))
    else:
        result = to_page(sections)
    deliver(result, form, arguments.output)
    warn(sections)
