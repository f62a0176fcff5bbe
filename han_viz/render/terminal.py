"""An explanation for a terminal, or for a pipe."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from han_viz.progress import printable
from han_viz.render.agreement import differing, figures, verdicts_line
from han_viz.render.many import measure_of, summary_lines
from han_viz.render.pairs import SIDES, shadings
from han_viz.render.rows import Stretch, rows, whole
from han_viz.render.shading import View, shade
from han_viz.render.wording import outside_note, percent, reasons, shorten, signed, token_label
from han_viz.results.aims import aim_title, conflict
from han_viz.results.comparison import Comparison
from han_viz.results.explanation import Explanation, shares
from han_viz.results.many import MultiComparison, leader
from han_viz.results.measures import top_tokens
from han_viz.results.what_if import struck_words

_RAMP: tuple[int, ...] = (230, 229, 222, 221, 214, 208)  # of the 256 colours: yellow to orange
_FOR, _AGAINST = (195, 159, 153, 117, 75, 39), (224, 223, 217, 210, 209, 203)  # blues; reds
_TOP_WORDS = 8


def _verdict(explanation: Explanation) -> str:
    probabilities = ", ".join(
        f"{label} {percent(p)}" for label, p in explanation.probabilities.items()
    )
    verdict = f"{explanation.model.name}: {explanation.label or 'no verdict'}"
    verdict += f" ({probabilities})" * bool(probabilities)
    struck = shorten(" ".join(struck_words(explanation)), 80)
    return f"{verdict}, without “{struck}”" if struck else verdict


def comparison_to_terminal(comparison: Comparison, *, evidence: bool = True) -> str:
    both = dict(zip(SIDES, (comparison.first, comparison.second), strict=True))
    lines = [
        f"{side}  {_verdict(explanation)} {outside_note(explanation)}"
        for side, explanation in both.items()
    ]
    lines += [verdicts_line(comparison), ""]
    lines += [f"{title}: {value}. {reading}" for title, value, reading in figures(comparison)]
    pair = shadings(comparison, evidence=evidence)
    number = pair[0].number
    if reason := conflict([*both.values()]):
        lines += ["", reason]
    if words := differing(comparison, pair):
        measure = "attention" if pair[0].target is None else aim_title(comparison.aligned[0])
        lines += ["", f"{'A':>6} {'B':>6}  Where they differ most ({measure})"]
    lines += [
        f"{number(first):>6} {number(second):>6}  {word} (sentence {sentence})"
        for word, sentence, first, second in words
    ]
    return printable("\n".join(map(str.rstrip, lines)))


def many_to_terminal(many: MultiComparison, *, evidence: bool = True) -> str:
    measure, first = measure_of(many, evidence=evidence), many.aligned[0]
    number = percent if measure is many.attention else signed

    def listed(indices: Iterable[int], values: Sequence[float]) -> str:
        return "  ".join(f"{token_label(first, i)} {number(values[i])}" for i in indices)

    title = "shares of attention" if measure is many.attention else f"evidence ({aim_title(first)})"
    lines = [f"Each model's verdict, and its largest {title}", ""]
    for name, seen, values in zip(many.names, many.explanations, measure.values, strict=True):
        lines.append(_verdict(replace(seen, model=replace(seen.model, name=name))))
        lines.append(f"    {listed(top_tokens([*map(abs, values)], 5), values)}")
    lines += ["", *summary_lines(many)]
    lines.append(f"All agree on: {listed(measure.agreed, measure.mean) or 'no word'}")
    lines.append(conflict(many.explanations, leader(many.explanations, ordered=many.ordered)))
    return printable("\n".join(lines).rstrip())


def to_terminal(explanation: Explanation, *, colour: bool, view: View | None = None) -> str:
    shading = shade(explanation, view)
    ramp = _RAMP if shading.target is None else _FOR

    def paint(stretch: Stretch) -> str:
        text = printable(stretch.text)
        if not colour or not stretch.tokens:
            return text
        level = round(shading.strength(stretch.tokens) * len(ramp))
        shades = _AGAINST if level < 0 else ramp
        codes = [f"38;5;16;48;5;{shades[abs(level) - 1]}"] if level else []
        codes += [] if all(explanation.tokens[index].known for index in stretch.tokens) else ["4"]
        codes += [] if any(explanation.tokens[index].read for index in stretch.tokens) else ["9"]
        return f"\x1b[{';'.join(codes)}m{text}\x1b[0m" if codes else text

    lines = [printable(_verdict(explanation))]
    if shading.target is not None and explanation.method == "contribution":
        lines.append(printable(reasons(explanation)))
    lines.append("")
    for sentence, stretches in rows(explanation, whole(explanation)):
        text = "".join(map(paint, stretches)).strip().replace("\n", "\n" + " " * 8)
        lines.append(f"{shading.number(shading.bars[sentence]):>6}  {text}")

    parts = shares(explanation)
    top = (
        f"{token_label(explanation, i)} {percent(parts[i])}" for i in top_tokens(parts, _TOP_WORDS)
    )
    lines += ["", printable(f"Largest shares of the text's attention: {'  '.join(top)}")]
    if shading.target is not None:
        strongest = top_tokens([*map(abs, shading.values)], _TOP_WORDS)
        top = (
            f"{token_label(explanation, i)} {shading.number(shading.values[i])}" for i in strongest
        )
        lines.append(
            printable(f"Strongest evidence for and against {shading.target}: {'  '.join(top)}")
        )
        lines.append(printable(f"Method: {aim_title(explanation)}."))
    if colour:
        codes, low = ramp, "0"
        if shading.target is not None:
            codes, low = (*_AGAINST[::-1], *ramp), shading.number(-shading.darkest)
        swatches = "".join(f"\x1b[48;5;{code}m  " for code in codes)
        scale = f"{low} {swatches}\x1b[0m {shading.number(shading.darkest)}"
        lines.append(f"{printable(shading.title)}: {scale}. Underlined: unknown.")
    return "\n".join([*lines, *filter(None, [outside_note(explanation)])])
