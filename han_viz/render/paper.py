"""What the figures for paper share: their size, and the words around the picture."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Real

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.render.drawing import Chart, Drawing, Panel, View

MAX_DRAWN_WORDS = 20_000
"""In a figure of more than two models: the words times the models."""

_FONT_SIZES = (4, 72)
_WIDTHS_IN_EMS = (16, 400)


@dataclass(frozen=True, kw_only=True)
class Paper:
    """The size of a figure in points, and whether it has its title and its caption."""

    width: float | None = None  # by default, 48 times the font size; in LaTeX, the line's
    font_size: float | None = None  # by default, 11.25; in LaTeX, the document's
    has_title: bool = True
    has_caption: bool = True

    def __post_init__(self) -> None:
        low, high = _FONT_SIZES
        if self.font_size is not None and not _is_between(self.font_size, low, high):
            raise HanVizError(f"Give a font size from {low} to {high} points.")
        low_width, high_width = (ems * self.text_size for ems in _WIDTHS_IN_EMS)
        if self.width is not None and not _is_between(self.width, low_width, high_width):
            raise HanVizError(
                f"At this font size, give a width from {low_width:g} to {high_width:g} points. "
                "An inch has 72."
            )

    @property
    def text_size(self) -> float:
        return self.font_size or 11.25


def _is_between(value: object, low: float, high: float) -> bool:
    return isinstance(value, Real) and low <= float(value) <= high


def check_size(panels: Sequence[Panel]) -> None:
    if len(panels) > 2 and (words := sum(len(each.words) for each in panels)) > MAX_DRAWN_WORDS:
        raise HanVizError(
            _(
                "The figure would hold {words:,} words, and the limit is {most:,}. "
                "Use a shorter text or fewer models, or export HTML.",
                words=words,
                most=MAX_DRAWN_WORDS,
            )
        )


def heatmap_title(drawing: Drawing, panels: Sequence[Panel]) -> str:
    return panels[0].heading.line if len(panels) == 1 else drawing.title


def heatmap_caption(drawing: Drawing, panels: Sequence[Panel], view: View, paper: Paper) -> str:
    """How to read the heatmaps. The notices stay even where the caption is left out."""
    parts = []
    if paper.has_caption:
        parts.append(drawing.finding)
        for panel in panels:
            layer = panel.layer(view)
            if len(panel.rows) > 1 and len(panels) == 1:
                parts.append(_("Bars: {title}.", title=layer.bar_title.lower()))
            elif len(panel.rows) > 1 and len(panels) == 2:
                parts.append(_("A bar stands for its whole sentence."))
            parts.append(layer.note)
        parts += mark_notes(word.mark for panel in panels for word in panel.words)
    return _sentences([*parts, *_notices(drawing, panels)])


def chart_title(drawing: Drawing, chart: Chart) -> list[str]:
    """A chart that leaves the page names its model and verdict itself."""
    whose = drawing.title if chart.panel is None else drawing.panels[chart.panel].heading.line
    return [whose, chart.title]


def chart_notices(drawing: Drawing, chart: Chart) -> list[str]:
    if chart.panel is not None:
        return _notices(drawing, [drawing.panels[chart.panel]])
    struck = [panel.heading.line + "." for panel in drawing.panels if panel.heading.without]
    return [*struck[:2], *drawing.notices]


def mark_notes(marks: Iterable[str]) -> list[str]:
    notes = {
        "unknown": _("Dotted underline: unknown to the model."),
        "corrected": _("Wavy underline: taken for a typo, and read as another word."),
        "unread": _("Struck through: not read."),
    }
    found = {*marks}
    return [note for mark, note in notes.items() if mark in found]


def _notices(drawing: Drawing, panels: Sequence[Panel]) -> list[str]:
    own = [
        f"{panel.heading.name}: {notice}" if len(panels) > 1 else notice
        for panel in panels
        for notice in panel.notices
    ]
    return [*drawing.notices, *own]


def _sentences(parts: Iterable[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, parts)))
