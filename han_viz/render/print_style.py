"""What the SVG and LaTeX figures share: colours on white paper, and the words around a picture."""

from han_viz.render.shading import Shading
from han_viz.render.wording import outside_note, percent
from han_viz.results.explanation import Explanation

AMBER, BLUE, FOR, AGAINST = "F7A51F", "66A8F7", "62A8EC", "F2806F"  # as pictures.css, light


def hue(seen: Explanation, shading: Shading) -> str:
    return FOR if shading.target is not None else BLUE if seen.hops else AMBER


def headline(seen: Explanation) -> str:
    if seen.label is None:
        return seen.model.name
    sure = seen.probabilities.get(seen.label)
    return f"{seen.model.name}: {seen.label}{'' if sure is None else f' ({percent(sure)})'}"


def scale_ends(shading: Shading) -> tuple[str, str]:
    top = shading.number(shading.darkest)
    if shading.target is None:
        return "0%", top
    return f"against {shading.number(-shading.darkest)}", f"{top} for"


def caption(seen: Explanation, shading: Shading) -> str:
    marks = [
        "Underlined: unknown to the model." * any(t.read and not t.known for t in seen.tokens),
        "Struck through: not read." * any(not token.read for token in seen.tokens),
    ]
    bars = f"Bars: {shading.bar_title.lower()}."
    return " ".join(filter(None, [bars, shading.note, *marks, outside_note(seen)]))
