from argparse import Namespace

from han_viz.cli.sources import explained, warn
from han_viz.cli.streams import deliver, output_format
from han_viz.render.export import comparison_page
from han_viz.render.formats import rendered
from han_viz.render.terminal import comparison_to_terminal
from han_viz.results.comparison import compare


def run(arguments: Namespace) -> None:
    form = output_format(arguments, [arguments.first, arguments.second])
    first, second = explained([arguments.first, arguments.second], arguments)
    comparison = compare(first.seen, second.seen)
    if form == "html":
        result = comparison_page(comparison, [first.description, second.description])
    else:
        result = (
            comparison_to_terminal(comparison) if form == "terminal" else rendered(comparison, form)
        )
    deliver(result, form, arguments.output)
    warn([first, second])
