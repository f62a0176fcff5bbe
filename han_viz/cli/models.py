"""han-viz models"""

import json
from argparse import ArgumentParser, Namespace

from han_viz.checkpoints.catalogue import bundled_models, metadata_of, textbook_models
from han_viz.cli.flags import add_json


def add_flags(parser: ArgumentParser) -> None:
    add_json(parser)


def run(arguments: Namespace) -> None:
    fields = {"architecture", "language", "labels", "description"}
    found = [
        {"name": name, **metadata_of(path).model_dump(include=fields)}
        for name, path in (bundled_models() | textbook_models()).items()
    ]
    if arguments.json:
        print(json.dumps(found, ensure_ascii=False, indent=2))
        return
    width = max((len(model["name"]) for model in found), default=0) + 1
    for model in found:
        print(f"{model['name']:<{width}} {', '.join(model['labels'])}. {model['description']}")
