from argparse import Namespace

import han_viz


def run(arguments: Namespace) -> None:
    options = {k: v for k, v in vars(arguments).items() if k not in ("command", "output")}
    han_viz.train(out=arguments.output, **options)
