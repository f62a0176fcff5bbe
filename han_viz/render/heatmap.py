"""The word heatmap: a row for each sentence, with its bar. The page and the export share it."""

from typing import NamedTuple

from markupsafe import Markup

from han_viz.render.markup import fill
from han_viz.render.rows import Page, Stretch, rows
from han_viz.render.shading import Shading
from han_viz.render.wording import outside_note, percent, shorten
from han_viz.results.explanation import Explanation


class _Span(NamedTuple):
    text: str
    shade: float | None = None  # 0 to 1; None between words
    mark: str = ""
    tip: str = ""


def heatmap(seen: Explanation, shading: Shading, page: Page) -> Markup:
    """Every page of a text has the same scales."""

    def span(stretch: Stretch) -> _Span:
        if not stretch.tokens:
            return _Span(stretch.text)
        tokens = [seen.tokens[index] for index in stretch.tokens]
        mark = "unknown" if not all(token.known for token in tokens) else ""
        mark = "unread" if not any(token.read for token in tokens) else mark
        tip = "\n".join(_describe(seen, index, shading) for index in stretch.tokens)
        return _Span(stretch.text, shading.strength(stretch.tokens), mark, tip)

    drawn = [
        (sentence + 1, shading.bars[sentence], [*map(span, stretches)])
        for sentence, stretches in rows(seen, page)
    ]
    return fill(
        "heatmap",
        seen=seen,
        shading=shading,
        rows=drawn,
        longest=max(shading.bars) or 1,
        marks={span.mark for *_, spans in drawn for span in spans},
        outside=outside_note(seen),
    )


def _describe(seen: Explanation, index: int, shading: Shading) -> str:
    token = seen.tokens[index]
    form = shorten(token.form, 60)
    if not token.read:
        return f"{form}: past the model's length limit, not read"
    lines = [f"Read as {form}" if token.known else f"{form}: unknown to the model"]
    share = percent(token.attention * seen.sentences[token.sentence].attention)
    if shading.hop is None:
        lines += [f"{percent(token.attention)} of its sentence", f"{share} of the text"]
    else:
        lines += [f"{percent(shading.values[index])} of this hop", f"{share} of the hops' mean"]
    return "\n".join(lines)
