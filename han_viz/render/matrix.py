"""SASE's matrix without a script: strips of SVG that wrap like lines of text, and print."""

from collections import defaultdict
from math import copysign
from typing import NamedTuple

from markupsafe import Markup

from han_viz.i18n import _
from han_viz.render.markup import fill
from han_viz.render.wording import label_width, outside_note, token_label
from han_viz.results.explanation import Explanation
from han_viz.results.measures import Hops

COLUMNS = 50
_LEVELS = 25  # cells of one level share a path, which keeps the file small


class Strip(NamedTuple):
    labels: list[str]
    label_height: int
    paths: dict[float, str]  # by opacity, below zero for evidence against; in units of one cell
    unread: list[int]  # its columns


def strips(explanation: Explanation, *, is_signed: bool = False) -> tuple[float, list[Strip]]:
    """With the value at the top of their scale."""
    hops = (explanation.hop_evidence if is_signed else explanation.hops) or ()
    darkest = max(max(map(abs, hop)) for hop in hops) or 1
    found = []
    for start in range(0, len(explanation.tokens), COLUMNS):
        columns = range(start, min(start + COLUMNS, len(explanation.tokens)))
        labels = [token_label(explanation, index) for index in columns]
        height = max(map(label_width, labels)) + 8
        unread = [index - start for index in columns if not explanation.tokens[index].read]
        found.append(Strip(labels, height, _paths(hops, columns, darkest), unread))
    return darkest, found


def legend(*, is_signed: bool) -> str:
    if is_signed:
        return _("Contribution in the hop, in log-odds, on a square-root scale")
    return _("Weight in the hop, on a square-root scale")


def matrix(explanation: Explanation, *, is_signed: bool = False) -> Markup:
    darkest, found = strips(explanation, is_signed=is_signed)
    return fill(
        "matrix",
        strips=found,
        hops=len(explanation.hops or ()),
        columns=COLUMNS,
        darkest=darkest,
        is_signed=is_signed,
        legend=legend(is_signed=is_signed),
        outside=outside_note(explanation),
    )


def _paths(hops: Hops, columns: range, darkest: float) -> dict[float, str]:
    paths: defaultdict[float, str] = defaultdict(str)
    for y, hop in enumerate(hops):
        for x, index in enumerate(columns):
            if level := round(_LEVELS * abs(hop[index] / darkest) ** 0.5):
                paths[copysign(level / _LEVELS, hop[index])] += f"M{x} {y}h1v1h-1z"
    return paths
