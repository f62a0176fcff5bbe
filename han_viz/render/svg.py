"""Figures as SVG, with real text that an editor can change."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from han_viz.errors import HanVizError
from han_viz.render import print_style
from han_viz.render.fonts import FONTS, ems, letters
from han_viz.render.heatmap import Span, shaded_rows
from han_viz.render.markup import fill
from han_viz.render.matrix import COLUMNS, strips
from han_viz.render.rows import whole
from han_viz.render.shading import Shading
from han_viz.render.wording import headline, outside_note, percent
from han_viz.results.explanation import Explanation

_WIDTH, _MARGIN = 720, 16
_TEXT_LEFT, _TEXT_SIZE = 150, 15
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class _Box(NamedTuple):
    left: float
    width: float
    span: Span


def heatmap_svg(explanation: Explanation, shading: Shading) -> str:
    room = (_WIDTH - _MARGIN - _TEXT_LEFT) / _TEXT_SIZE
    rows = [
        (number, bar, _wrapped(spans, room))
        for number, bar, spans in shaded_rows(explanation, shading, whole(explanation))
    ]
    return _figure(
        "heatmap.svg",
        explanation,
        _WIDTH,
        legend=shading.title,
        ends=print_style.scale_ends(shading),
        caption=print_style.caption(explanation, shading),
        hue=print_style.hue(explanation, shading),
        is_signed=shading.target is not None,
        rows=rows,
        shading=shading,
        left=_TEXT_LEFT,
        size=_TEXT_SIZE,
    )


def matrix_svg(explanation: Explanation) -> str:
    if not explanation.hops:
        raise HanVizError(
            f"{explanation.model.name} has no hops, and so no matrix. Use a SASE model."
        )
    darkest, found = strips(explanation)
    return _figure(
        "matrix.svg",
        explanation,
        max(420, 2 * _MARGIN + 24 + 17 * min(COLUMNS, len(explanation.tokens))),
        legend="Weight in the hop, on a square-root scale",
        ends=("0%", percent(darkest)),
        caption=f"A row for each hop, a column for each token. {outside_note(explanation)}",
        hue=print_style.BLUE,
        is_signed=False,
        strips=found,
        hops=len(explanation.hops),
    )


def _figure(
    template: str, explanation: Explanation, width: int, legend: str, caption: str, **values: object
) -> str:
    def lines(text: str, size: int) -> list[str]:
        wrapped = _wrapped([Span(text)], (width - 2 * _MARGIN) / size)
        return [" ".join(box.span.text for box in line) for line in wrapped]

    drawn = fill(
        template,
        headline=lines(headline(explanation), 17),  # 15, in bold
        legend=lines(legend, 12),
        caption=lines(caption, 12),
        language=explanation.model.language or "",
        width=width,
        margin=_MARGIN,
        fonts=FONTS,
        against=print_style.AGAINST,
        ems=ems,
        **values,
    )
    return _NOT_XML.sub("\ufffd", drawn)


def _wrapped(spans: Iterable[Span], room: float) -> list[list[_Box]]:
    """In ems. Lines break at spaces, and inside a word only if it is longer than a line."""
    lines: list[list[_Box]] = [[]]
    left = 0.0
    for word in _words(spans):
        parts = [part for span in word for part in _fitting(span, room)]
        breaks = left + sum(ems(part.text) for part in parts) > room
        for part in parts:
            if lines[-1] and (breaks or left + ems(part.text) > room):
                lines.append([])
                left = 0
            lines[-1].append(_Box(left, ems(part.text), part))
            left, breaks = left + ems(part.text), False
        left += 0.33
    return lines


def _words(spans: Iterable[Span]) -> Iterator[list[Span]]:
    """Runs of spans with no space between them."""
    word: list[Span] = []
    for span in spans:
        for piece in filter(None, re.split(r"(\s+)", span.text)):
            if not piece.isspace():
                word.append(span._replace(text=piece))
            elif word:
                yield word
                word = []
    if word:
        yield word


def _fitting(span: Span, room: float) -> Iterator[Span]:
    text, width = "", 0.0
    for letter in letters(span.text):
        if width + ems(letter) > room:
            yield span._replace(text=text)
            text, width = "", 0
        text, width = text + letter, width + ems(letter)
    yield span._replace(text=text)
