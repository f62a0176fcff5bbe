"""The line under a heatmap that says what striking out has done, with its buttons."""

from markupsafe import Markup

from han_viz.render.markup import fill
from han_viz.render.wording import percent
from han_viz.results.explanation import Explanation


def change(before: Explanation, after: Explanation) -> str:
    """The first verdict's probability, then and now."""
    label = before.label or ""
    moved = (
        f"{label} {percent(before.probabilities[label])} → {percent(after.probabilities[label])}"
    )
    return moved if after.label == label else f"{moved}. The verdict flips to {after.label}"


def what_if(
    before: Explanation, after: Explanation, struck: int, can_undo: bool, message: str
) -> Markup:
    return fill(
        "what_if", change=change(before, after), struck=struck, can_undo=can_undo, message=message
    )
