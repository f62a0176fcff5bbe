from argparse import Namespace

import han_viz
from han_viz.ui.launch import PageSettings, serve


def run(arguments: Namespace) -> None:
    # Fail here, not in a visitor's browser.
    if arguments.device != "auto":
        from han_viz.networks.device import choose_device

        choose_device(arguments.device)
    for name in arguments.model:
        han_viz.load(name, arguments.device)
    serve(arguments.port, PageSettings(arguments.model, arguments.device))
