"""An explanation for a terminal, or for a pipe."""

import re

from han_viz.render.rows import Stretch, rows, whole
from han_viz.render.shading import shade
from han_viz.render.wording import outside_note, percent, token_label
from han_viz.results.explanation import Explanation
from han_viz.results.hops import top_tokens

_RAMP = (230, 229, 222, 221, 214, 208)  # of the 256 colours, pale yellow to orange, under black
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_TOP_WORDS = 8


def printable(text: str) -> str:
    """A terminal would obey control characters in a label, a name or a text."""
    return _CONTROLS.sub("\ufffd", text)


def to_terminal(seen: Explanation, *, colour: bool) -> str:
    shading = shade(seen)

    def paint(stretch: Stretch) -> str:
        text = printable(stretch.text)
        if not colour or not stretch.tokens:
            return text
        level = round(shading.strength(stretch.tokens) * len(_RAMP))
        codes = [f"38;5;16;48;5;{_RAMP[level - 1]}"] if level else []
        codes += [] if all(seen.tokens[index].known for index in stretch.tokens) else ["4"]
        return f"\x1b[{';'.join(codes)}m{text}\x1b[0m" if codes else text

    probabilities = ", ".join(f"{label} {percent(p)}" for label, p in seen.probabilities.items())
    lines = [printable(f"{seen.model.name}: {seen.label} ({probabilities})"), ""]
    for sentence, stretches in rows(seen, whole(seen)):
        text = "".join(map(paint, stretches)).strip().replace("\n", "\n" + " " * 8)
        lines.append(f"{percent(shading.bars[sentence]):>6}  {text}")

    shares = shade(seen, "text").values
    top = (f"{token_label(seen, i)} {percent(shares[i])}" for i in top_tokens(shares, _TOP_WORDS))
    lines += ["", printable(f"Largest shares of the text's attention: {'  '.join(top)}")]
    if colour:
        ramp = "".join(f"\x1b[48;5;{code}m  " for code in _RAMP)
        scale = f"0 {ramp}\x1b[0m {percent(shading.darkest)}"
        lines.append(f"{shading.title}: {scale}. Underlined: unknown.")
    return "\n".join([*lines, *filter(None, [outside_note(seen)])])
