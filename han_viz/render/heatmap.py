"""The word heatmap: a row for each sentence, with its bar. The page and the export share it."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from han_viz.render.markup import fill
from han_viz.render.rows import Page, Stretch, rows
from han_viz.render.shading import Shading
from han_viz.render.wording import outside_note, percent, shorten
from han_viz.results.explanation import Explanation, Token


class Span(NamedTuple):
    text: str
    shade: float | None = None  # 0 to 1, or -1 to 1 on a diverging scale; None between words
    mark: str = ""
    tip: str = ""


def shaded_rows(
    explanation: Explanation, shading: Shading, page: Page
) -> list[tuple[int, float, list[Span]]]:
    """Each sentence's number, bar and spans. Every page of a text has the same scales."""

    def span(stretch: Stretch) -> Span:
        if not stretch.tokens:
            return Span(stretch.text)
        mark = mark_of([explanation.tokens[index] for index in stretch.tokens])
        tip = "\n".join(_describe(explanation, index, shading) for index in stretch.tokens)
        return Span(stretch.text, shading.strength(stretch.tokens), mark, tip)

    return [
        (sentence + 1, shading.bars[sentence], [*map(span, stretches)])
        for sentence, stretches in rows(explanation, page)
    ]


def heatmap(explanation: Explanation, shading: Shading, page: Page) -> Markup:
    drawn = shaded_rows(explanation, shading, page)
    return fill(
        "heatmap",
        explanation=explanation,
        shading=shading,
        rows=drawn,
        marks={span.mark for *_, spans in drawn for span in spans},
        outside=outside_note(explanation),
    )


def mark_of(tokens: Sequence[Token]) -> str:
    """For tokens that are drawn as one."""
    if not any(token.read for token in tokens):
        return "unread"
    return "" if all(token.known for token in tokens) else "unknown"


def reading_of(token: Token) -> str:
    form = shorten(token.form, 60)
    if token.read:
        return f"Read as {form}" if token.known else f"{form}: unknown to the model"
    return f"{form}: not read" if token.known else f"{form}: unknown to the model, and not read"


def _describe(explanation: Explanation, index: int, shading: Shading) -> str:
    token = explanation.tokens[index]
    lines = [reading_of(token)]
    share = percent(token.attention * explanation.sentences[token.sentence].attention)
    if token.read and shading.target is not None:
        lines += [shading.amount(shading.values[index]), f"{share} of the attention"]
    elif token.read and shading.hop is None:
        lines += [f"{percent(token.attention)} of its sentence", f"{share} of the text"]
    elif token.read:
        lines += [f"{percent(shading.values[index])} of this hop", f"{share} of the hops' mean"]
    return "\n".join(lines)
