"""The word heatmap: a row for each sentence, with its bar. The page and the export share it."""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from han_viz.i18n import _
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


def live_heatmap(
    explanation: Explanation, shadings: Mapping[str, Shading], page: Page
) -> tuple[Markup, dict[str, object]]:
    """Drawn in the first shading, with what the browser needs to repaint it in each of them."""
    first = next(iter(shadings.values()))
    stretches = [*rows(explanation, page)]
    words = [stretch.tokens for _row, row in stretches for stretch in row if stretch.tokens]
    views: dict[str, object] = {}
    for name, shading in shadings.items():
        values = shading.values
        views[name] = {
            "values": [
                float(f"{values[w[0]] if len(w) == 1 else sum(values[i] for i in w):.4g}")
                for w in words
            ],
            "darkest": shading.darkest,
            "bars": [
                (round(shading.bars[row] / shading.longest, 3), shading.number(shading.bars[row]))
                for row in page.sentences
            ],
            "barTitle": shading.bar_title,
            "legend": fill("legend", shading=shading, outside=outside_note(explanation)),
            "tips": _tip_patterns(shading),
            "signed": shading.target is not None,
        }
    return _drawn(explanation, first, _spans(explanation, first, page, (), stretches)), views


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
