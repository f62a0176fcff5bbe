"""An explanation for a terminal, or for a pipe."""

import re

from han_viz.render.agreement import differing, figures, verdicts_line
from han_viz.render.pairs import SIDES
from han_viz.render.rows import Stretch, rows, whole
from han_viz.render.shading import shade
from han_viz.render.wording import outside_note, percent, token_label
from han_viz.results.comparison import Comparison
from han_viz.results.explanation import Explanation, shares
from han_viz.results.hops import top_tokens

_RAMP = (230, 229, 222, 221, 214, 208)  # of the 256 colours, pale yellow to orange, under black
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_TOP_WORDS = 8


def printable(text: str) -> str:
    """A terminal would obey control characters in a label, a name or a text."""
    return _CONTROLS.sub("\ufffd", text)


def _verdict(seen: Explanation) -> str:
    probabilities = ", ".join(f"{label} {percent(p)}" for label, p in seen.probabilities.items())
    verdict = f"{seen.model.name}: {seen.label or 'no verdict'}"
    return f"{verdict} ({probabilities})" if probabilities else verdict


def comparison_to_terminal(comparison: Comparison) -> str:
    both = dict(zip(SIDES, (comparison.first, comparison.second), strict=True))
    lines = [f"{side}  {_verdict(seen)} {outside_note(seen)}" for side, seen in both.items()]
    lines += [verdicts_line(comparison), ""]
    lines += [f"{title}: {value}. {reading}" for title, value, reading in figures(comparison)]
    if words := differing(comparison):
        lines += ["", f"{'A':>6} {'B':>6}  Where they differ most"]
    lines += [
        f"{percent(first):>6} {percent(second):>6}  {word} (sentence {sentence})"
        for word, sentence, first, second in words
    ]
    return printable("\n".join(map(str.rstrip, lines)))


def to_terminal(seen: Explanation, *, colour: bool) -> str:
    shading = shade(seen)

    def paint(stretch: Stretch) -> str:
        text = printable(stretch.text)
        if not colour or not stretch.tokens:
            return text
        level = round(shading.strength(stretch.tokens) * len(_RAMP))
        codes = [f"38;5;16;48;5;{_RAMP[level - 1]}"] if level else []
        codes += [] if all(seen.tokens[index].known for index in stretch.tokens) else ["4"]
        codes += [] if any(seen.tokens[index].read for index in stretch.tokens) else ["9"]
        return f"\x1b[{';'.join(codes)}m{text}\x1b[0m" if codes else text

    lines = [printable(_verdict(seen)), ""]
    for sentence, stretches in rows(seen, whole(seen)):
        text = "".join(map(paint, stretches)).strip().replace("\n", "\n" + " " * 8)
        lines.append(f"{percent(shading.bars[sentence]):>6}  {text}")

    parts = shares(seen)
    top = (f"{token_label(seen, i)} {percent(parts[i])}" for i in top_tokens(parts, _TOP_WORDS))
    lines += ["", printable(f"Largest shares of the text's attention: {'  '.join(top)}")]
    if colour:
        ramp = "".join(f"\x1b[48;5;{code}m  " for code in _RAMP)
        scale = f"0 {ramp}\x1b[0m {percent(shading.darkest)}"
        lines.append(f"{shading.title}: {scale}. Underlined: unknown.")
    return "\n".join([*lines, *filter(None, [outside_note(seen)])])
