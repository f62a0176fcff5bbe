"""SASE's matrix without a script: strips of SVG that wrap like lines of text, and print."""

from collections import defaultdict
from typing import NamedTuple

from markupsafe import Markup

from han_viz.render.markup import fill
from han_viz.render.wording import label_width, outside_note, token_label
from han_viz.results.explanation import Explanation
from han_viz.results.measures import Hops

COLUMNS = 50
_LEVELS = 25  # cells of one level share a path, which keeps the file small


class Strip(NamedTuple):
    labels: list[str]
    label_height: int
    paths: dict[float, str]  # by opacity, in units of one cell


def strips(explanation: Explanation) -> tuple[float, list[Strip]]:
    """With the weight at the top of their scale."""
    hops = explanation.hops or ()
    darkest = max(map(max, hops)) or 1
    found = []
    for start in range(0, len(explanation.tokens), COLUMNS):
        columns = range(start, min(start + COLUMNS, len(explanation.tokens)))
        labels = [token_label(explanation, index) for index in columns]
        height = max(map(label_width, labels)) + 8
        found.append(Strip(labels, height, _paths(hops, columns, darkest)))
    return darkest, found


def matrix(explanation: Explanation) -> Markup:
    darkest, found = strips(explanation)
    return fill(
        "matrix",
        strips=found,
        hops=len(explanation.hops or ()),
        columns=COLUMNS,
        darkest=darkest,
        outside=outside_note(explanation),
    )


def _paths(hops: Hops, columns: range, darkest: float) -> dict[float, str]:
    paths: defaultdict[float, str] = defaultdict(str)
    for y, hop in enumerate(hops):
        for x, index in enumerate(columns):
            if level := round(_LEVELS * (hop[index] / darkest) ** 0.5):
                paths[level / _LEVELS] += f"M{x} {y}h1v1h-1z"
    return paths
