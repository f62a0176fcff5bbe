"""What the SVG and LaTeX figures share: colours on white paper, and the words around a picture."""

from han_viz.render.shading import Shading
from han_viz.render.wording import outside_note
from han_viz.results.explanation import Explanation

AMBER, BLUE, FOR, AGAINST = "F7A51F", "66A8F7", "62A8EC", "F2806F"  # as pictures.css, light


def hue(explanation: Explanation, shading: Shading) -> str:
    return FOR if shading.target is not None else BLUE if explanation.hops else AMBER


def scale_ends(shading: Shading) -> tuple[str, str]:
    top = shading.number(shading.darkest)
    if shading.target is None:
        return "0%", top
    return f"against {shading.number(-shading.darkest)}", f"{top} for"


def caption(explanation: Explanation, shading: Shading) -> str:
    marks = [
        "Underlined: unknown to the model."
        * any(t.read and not t.known for t in explanation.tokens),
        "Struck through: not read." * any(not token.read for token in explanation.tokens),
    ]
    bars = f"Bars: {shading.bar_title.lower()}."
    return " ".join(filter(None, [bars, shading.note, *marks, outside_note(explanation)]))
