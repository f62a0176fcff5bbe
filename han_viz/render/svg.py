"""Figures as SVG, with real text that an editor can change."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.render import print_style
from han_viz.render.fonts import FONTS, ems, letters
from han_viz.render.heatmap import Span
from han_viz.render.markup import fill
from han_viz.render.matrix import COLUMNS, legend, strips
from han_viz.render.print_style import Drawing
from han_viz.render.wording import headline
from han_viz.results.explanation import Explanation

_WIDTH, _MARGIN = 720, 16
_TEXT_LEFT, _TEXT_SIZE = 150, 15
_SMALL_LEFT, _SMALL_SIZE = 186, 13  # in small multiples, where a panel's title is at its left
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class _Box(NamedTuple):
    left: float
    width: float
    span: Span


def heatmap_svg(drawing: Drawing) -> str:
    left, size = (_SMALL_LEFT, _SMALL_SIZE) if drawing.is_compact else (_TEXT_LEFT, _TEXT_SIZE)
    room = (_WIDTH - _MARGIN - left) / size
    if drawing.is_compact:
        panels: object = [
            (
                [line for part in title.splitlines() for line in _lines(part, left - 28, 12)],
                _wrapped([span for *_start, spans in rows for span in spans], room),
            )
            for title, rows in drawing.panels
        ]
    else:
        panels = [
            (
                _lines(title, _WIDTH - 2 * _MARGIN, 14),  # 13, in bold
                [(number, bar, _wrapped(spans, room)) for number, bar, spans in rows],
            )
            for title, rows in drawing.panels
        ]
    template = "multiples.svg" if drawing.is_compact else "heatmap.svg"
    return _figure(
        template, drawing, _WIDTH, panels=panels, longest=drawing.longest, left=left, size=size
    )


def matrix_svg(explanation: Explanation, *, evidence: bool = True) -> str:
    """Signed, if `evidence` is wanted and each cell has some."""
    if not explanation.hops:
        raise HanVizError(
            f"{explanation.model.name} has no hops, and so no matrix. Use a SASE model."
        )
    is_signed = evidence and bool(explanation.hop_evidence)
    darkest, found = strips(explanation, is_signed=is_signed)
    drawing = Drawing(
        headline=headline(explanation),
        legend=legend(is_signed=is_signed),
        ends=print_style.scale_ends(darkest, is_signed=is_signed),
        caption=print_style.sentences(
            print_style.method_note(explanation) * is_signed,
            _("A row for each hop, a column for each token."),
            _("Struck through: not read.") * any(strip.unread for strip in found),
            *print_style.reservations(explanation),
        ),
        language=explanation.model.language,
        hue=print_style.FOR if is_signed else print_style.BLUE,
        minus=print_style.AGAINST if is_signed else None,
    )
    width = max(420, 2 * _MARGIN + 24 + 17 * min(COLUMNS, len(explanation.tokens)))
    return _figure("matrix.svg", drawing, width, strips=found, hops=len(explanation.hops))


def _figure(template: str, drawing: Drawing, width: int, **values: object) -> str:
    room = width - 2 * _MARGIN
    drawn = fill(
        template,
        drawing=drawing,
        headline=_lines(drawing.headline, room, 17),  # 15, in bold
        legend=_lines(drawing.legend, room, 12),
        caption=_lines(drawing.caption, room, 12),
        width=width,
        margin=_MARGIN,
        fonts=FONTS,
        ems=ems,
        **values,
    )
    return _NOT_XML.sub("\ufffd", drawn)


def _lines(text: str, room: float, size: int) -> list[str]:
    wrapped = _wrapped([Span(text)], room / size)
    return [" ".join(box.span.text for box in line) for line in wrapped if line]


def _wrapped(spans: Iterable[Span], room: float) -> list[list[_Box]]:
    """In ems. Lines break at spaces, and inside a word only if it is longer than a line."""
    lines: list[list[_Box]] = [[]]
    left = 0.0
    for word in _words(spans):
        parts = [part for span in word for part in _fitting(span, room)]
        widths = [ems(part.text) for part in parts]
        breaks = left + sum(widths) > room
        for part, width in zip(parts, widths, strict=True):
            if lines[-1] and (breaks or left + width > room):
                lines.append([])
                left = 0
            lines[-1].append(_Box(left, width, part))
            left, breaks = left + width, False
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
    if ems(span.text) <= room:
        yield span
        return
    text, width = "", 0.0
    for letter in letters(span.text):
        if width + ems(letter) > room:
            yield span._replace(text=text)
            text, width = "", 0
        text, width = text + letter, width + ems(letter)
    yield span._replace(text=text)
