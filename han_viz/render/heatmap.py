"""The word heatmap: a row for each sentence, with its bar. The page and the export share it."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from han_viz.i18n import _
from han_viz.render.markup import fill
from han_viz.render.rows import Page, Stretch, rows
from han_viz.render.shading import Shading
from han_viz.render.wording import outside_note, percent, shorten
from han_viz.results.explanation import Explanation, Token

_FAINT = 0.005  # on a scale that ends below this, rounding would show in the shades


class Span(NamedTuple):
    text: str
    shade: float | None = None  # 0 to 1, or -1 to 1 on a diverging scale; None between words
    mark: str = ""
    tip: str = ""
    at: str = ""  # its offsets, for a page that takes clicks


_Rows = list[tuple[int, float, list[Span]]]


def shaded_rows(explanation: Explanation, shading: Shading, page: Page) -> _Rows:
    """Each sentence's number, bar and spans. Every page of a text has the same scales."""
    return _spans(explanation, shading, page, ())


def _spans(
    explanation: Explanation,
    shading: Shading,
    page: Page,
    changed: Container[int],
    stretches: Iterable[tuple[int, list[Stretch]]] | None = None,
) -> _Rows:
    def span(stretch: Stretch) -> Span:
        if not stretch.tokens:
            return Span(stretch.text)
        tokens = [explanation.tokens[index] for index in stretch.tokens]
        tip = "\n".join([_describe(explanation, index, shading) for index in stretch.tokens])
        mark = "changed" if stretch.tokens[0] in changed else mark_of(tokens)
        at = f"{tokens[0].start} {tokens[0].start + len(stretch.text)}" if stretches else ""
        return Span(stretch.text, shading.strength(stretch.tokens), mark, tip, at)

    return [
        (sentence + 1, shading.bars[sentence], [*map(span, row)])
        for sentence, row in stretches or rows(explanation, page)
    ]


def heatmap(
    explanation: Explanation, shading: Shading, page: Page, changed: Container[int] = ()
) -> Markup:
    """The `changed` tokens are framed."""
    return _drawn(explanation, shading, _spans(explanation, shading, page, changed))


class LiveHeatmap:
    """Drawn in one shading. The browser repaints it in any other, from that one's `view`."""

    def __init__(self, explanation: Explanation, shading: Shading, page: Page) -> None:
        stretches = [*rows(explanation, page)]
        spans = _spans(explanation, shading, page, (), stretches)
        self.markup = _drawn(explanation, shading, spans)
        self._page, self._outside = page, outside_note(explanation)
        self._firsts = [word.tokens[0] for _row, row in stretches for word in row if word.tokens]

    def view(self, shading: Shading) -> dict[str, object]:
        values = np.add.reduceat(shading.values[: self._page.tokens.stop], self._firsts)
        # Five decimals are short to send. What is not 0 or 1 must not become so.
        rounded = values.round(5) if shading.darkest > _FAINT else values
        bars = [shading.bars[row] for row in self._page.sentences]
        return {
            "values": np.where(np.isin(rounded, (0, 1)), values, rounded).tolist(),
            "darkest": shading.darkest,
            "bars": [(round(bar / shading.longest, 3), shading.number(bar)) for bar in bars],
            "barTitle": shading.bar_title,
            "legend": fill("legend", shading=shading, outside=self._outside),
            "tips": _tip_patterns(shading),
            "signed": shading.target is not None,
        }


def _tip_patterns(shading: Shading) -> list[str]:
    """For a value of 0 or more, and for one below. The browser writes the value in place of {}."""
    if shading.target is not None:
        named = {"amount": "{}", "label": shorten(shading.target, 40)}
        return [_("{amount} for {label}", **named), _("{amount} against {label}", **named)]
    return [] if shading.hop is None else [_("{share} of this hop", share="{}")]


def _drawn(explanation: Explanation, shading: Shading, drawn: _Rows) -> Markup:
    return fill(
        "heatmap",
        explanation=explanation,
        shading=shading,
        rows=drawn,
        marks={span.mark for *_numbers, spans in drawn for span in spans},
        outside=outside_note(explanation),
    )


def mark_of(tokens: Sequence[Token]) -> str:
    """For tokens that are drawn as one."""
    if not any(token.read for token in tokens):
        return "unread"
    return "" if all(token.known for token in tokens) else "unknown"


def reading_of(token: Token) -> str:
    form = shorten(token.form, 60)
    if token.read and token.known:
        return _("Read as {form}", form=form)
    if token.read:
        return _("{form}: unknown to the model", form=form)
    if token.known:
        return _("{form}: not read", form=form)
    return _("{form}: unknown to the model, and not read", form=form)


def _describe(explanation: Explanation, index: int, shading: Shading) -> str:
    token = explanation.tokens[index]
    lines = [reading_of(token)]
    if not token.read:
        return lines[0]
    if shading.target is not None:
        lines.append(shading.amount(shading.values[index]))
    elif shading.hop is not None:
        lines.append(_("{share} of this hop", share=percent(shading.values[index])))
    if not explanation.hops:
        lines.append(_("{share} of its sentence", share=percent(token.attention)))
    share = percent(token.attention * explanation.sentences[token.sentence].attention)
    return "\n".join([*lines, _("{share} of the text's attention", share=share)])
