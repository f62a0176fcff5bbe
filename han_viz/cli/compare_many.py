"""han-viz compare-many"""

import glob
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from han_viz.checkpoints.catalogue import bundled_models, is_hugging_face
from han_viz.cli.one_text import MODEL_HELP, add_one_text, explained, show
from han_viz.cli.streams import output_format
from han_viz.errors import HanVizError
from han_viz.results.comparison import check_count, compare_many
from han_viz.results.series import in_natural_order, series_numbers


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "models", nargs="+", metavar="MODEL", help=f"{MODEL_HELP}; or a folder or pattern"
    )
    parser.add_argument(
        "--unordered", action="store_true", help="for seeds: show their mean and their agreement"
    )
    add_one_text(parser, [], many=True)


def run(arguments: Namespace) -> None:
    names = _in_order([name for given in arguments.models for name in _checkpoints(given)])
    check_count(len(names))
    form = output_format(arguments, names)
    explanations = explained(names[::-1], arguments)[::-1]  # the last one's verdict is the target
    show(compare_many(explanations, ordered=not arguments.unordered), explanations, form, arguments)


def _checkpoints(name: str) -> list[str]:
    """The models that one argument stands for. A Windows shell leaves wildcards to the program."""
    path = Path(name).expanduser()
    if name in bundled_models() or is_hugging_face(name):
        return [name]
    if path.is_dir():
        found = [str(each) for each in path.glob("[!.]*.safetensors")]
        problem = f"The folder {name} holds no .safetensors file. Name the models instead."
    elif not path.exists() and glob.escape(name) != name:
        found = glob.glob(str(path))  # noqa: PTH207 (Path.glob takes no absolute pattern)
        problem = f"No file matches {name}. Check the folder and the pattern."
    else:
        return [name]
    if not found:
        raise HanVizError(problem)
    return in_natural_order(found)


def _in_order(names: Sequence[str]) -> list[str]:
    """The names as given, but in natural order if a shell has put epoch 10 before epoch 2."""
    is_listing = series_numbers(names) and [*names] == sorted(names)
    return in_natural_order(names) if is_listing else [*names]
