"""An SVG that is written from top to bottom, with real text that an editor can change."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from typing import NamedTuple

from han_viz.render.drawing import Span
from han_viz.render.fonts import FAMILIES, ems, is_in_own_fonts, letters
from han_viz.render.paper import Paper

TEXT_SIZE, SMALL_SIZE, MARGIN = 15, 12, 12
"""In the SVG's own units. The whole is then scaled, so that TEXT_SIZE is the paper's font size."""

INK, MUTED, RULE = "#1d2330", "#555c6a", "#e4e6eb"
_USUAL_WIDTH = 48 * TEXT_SIZE
_SPACE = 0.3  # in ems
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Box(NamedTuple):
    """A piece of text on its line, in ems. A space has no text, but may have a shade."""

    left: float
    width: float
    span: Span


class Canvas:
    """`y` is how far down it is filled."""

    def __init__(self, paper: Paper) -> None:
        self._points_a_unit = paper.text_size / TEXT_SIZE
        self.width = paper.width / self._points_a_unit if paper.width else _USUAL_WIDTH
        self.right = self.width - MARGIN
        self.y: float = MARGIN
        self._parts: list[str] = []

    def add(self, tag: str, text: str = "", **attributes: object) -> None:
        """An underscore in an attribute's name stands for a hyphen. None leaves it out."""
        written = "".join(
            f' {name.rstrip("_").replace("_", "-")}="{_attribute(value)}"'
            for name, value in attributes.items()
            if value is not None
        )
        content = escape(text, quote=False)
        self._parts.append(f"<{tag}{written}>{content}</{tag}>" if text else f"<{tag}{written}/>")

    def rect(self, x: float, y: float, width: float, height: float, **style: object) -> None:
        self.add("rect", "", x=x, y=y, width=width, height=height, **style)

    def word(self, text: str, x: float, y: float, width: float) -> None:
        """A word that keeps to its box in any font, if it is one that we could measure."""
        if is_in_own_fonts(text):
            self.add(
                "text",
                text,
                class_="word",
                x=x,
                y=y,
                textLength=width,
                lengthAdjust="spacingAndGlyphs",
            )
        else:
            self.add("text", text, class_="word", x=x + width / 2, y=y, text_anchor="middle")

    def small(self, text: str, x: float, y: float, **style: object) -> None:
        if text:
            self.add("text", text, x=x, y=y, font_size=SMALL_SIZE, **style)

    def paragraph(
        self, text: str, size: float = SMALL_SIZE, fill: str | None = None, *, is_bold: bool = False
    ) -> None:
        weight = "bold" if is_bold else None
        for line in wrapped([Span(text)], (self.right - MARGIN) / size, is_bold=is_bold):
            self.y += 1.35 * size
            content = "".join(box.span.text or " " for box in line)
            y = self.y - 0.3 * size
            self.add("text", content, x=MARGIN, y=y, font_size=size, fill=fill, font_weight=weight)

    def rule(self) -> None:
        self.rect(MARGIN, self.y, self.right - MARGIN, 0.8, fill=RULE)

    def svg(self, title: str, language: str | None) -> str:
        width, height = self.width, round(self.y + MARGIN)
        across, down = (_attribute(each * self._points_a_unit) for each in (width, height))
        head = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{across}pt" height="{down}pt" '
            f'viewBox="0 0 {_attribute(width)} {height}" xml:lang="{escape(language or "")}" '
            f'font-family="{FAMILIES}" font-size="{TEXT_SIZE}" fill="{INK}">'
        )
        name = f"<title>{escape(title, quote=False)}</title>"
        paper = '<rect width="100%" height="100%" fill="#fff"/>'
        return _NOT_XML.sub("\ufffd", "\n".join([head, name, paper, *self._parts, "</svg>"]))


def _attribute(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}".rstrip("0").rstrip(".")
    return escape(str(value))


def wrapped(spans: Iterable[Span], room: float, *, is_bold: bool = False) -> list[list[Box]]:
    """Lines of at most `room` ems. They break at spaces, and inside a word only if they must."""
    lines: list[list[Box]] = []
    left = 0.0
    for space, word in _words(spans):
        parts = [part for span in word for part in _fitting(span, room, is_bold)]
        widths = [ems(part.text, is_bold=is_bold) for part in parts]
        if lines and left + _SPACE + sum(widths) <= room:
            lines[-1].append(Box(left, _SPACE, space))
            left += _SPACE
        else:
            lines.append([])
            left = 0.0
        for part, width in zip(parts, widths, strict=True):
            if lines[-1] and left + width > room + 1e-9:
                lines.append([])
                left = 0.0
            lines[-1].append(Box(left, width, part))
            left += width
    return lines


def _words(spans: Iterable[Span]) -> Iterator[tuple[Span, list[Span]]]:
    """Runs of spans with no space between them, each after the space before it."""
    space, word = Span(""), list[Span]()
    for span in spans:
        for piece in filter(None, re.split(r"(\s+)", span.text)):
            if not piece.isspace():
                word.append(span._replace(text=piece))
                continue
            if word:
                yield space, word
            space, word = span._replace(text=""), []
    if word:
        yield space, word


def _fitting(span: Span, room: float, is_bold: bool) -> Iterator[Span]:
    text, width = "", 0.0
    for letter in letters(span.text):
        if text and width + ems(letter, is_bold=is_bold) > room:
            yield span._replace(text=text)
            text, width = "", 0.0
        text, width = text + letter, width + ems(letter, is_bold=is_bold)
    yield span._replace(text=text)
