"""What a browser gets: a `Drawing` as JSON, and the viewer's code."""

import hashlib
import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from han_viz.i18n import _, page_language
from han_viz.render.drawing import Bars, Chart, Detail, Drawing, Grid, Heading, Layer, Panel, Scale
from han_viz.render.terms import terms
from han_viz.render.wording import percent

FOLDER = Path(__file__).with_name("viewer")
_SHEETS = ("colours.css", "words.css", "viewer.css")
CHARACTERS_A_PAGE = 8_000
SENTENCES_A_PAGE = 150

Json = dict[str, Any]


def drawing_json(drawing: Drawing) -> Json:
    """The drawing for the viewer, which works out no number and writes no caption itself."""
    numbers = _Numbers()
    panels = [_panel(panel, numbers) for panel in drawing.panels]
    charts = [
        _grid(chart, numbers) if isinstance(chart, Grid) else _bars(chart)
        for chart in drawing.charts
    ]
    return {
        "language": page_language.get(),
        "title": drawing.title,
        "finding": drawing.finding,
        "notices": drawing.notices,
        "hasOneScale": drawing.has_one_scale,
        "arrangements": [
            each._asdict() | {"panels": [*each.panels]} for each in drawing.arrangements
        ],
        "panels": panels,
        "facts": [fact._asdict() for fact in drawing.facts],
        "charts": charts,
        "numbers": [*numbers.places],
        "terms": terms(),
        "labels": _labels(),
    }


class _Numbers:
    """Thousands of values are written in few ways, so each way is sent once, and then its place."""

    def __init__(self) -> None:
        self.places: dict[str, int] = {}

    def written(self, values: Iterable[float | None], number: Callable[[float], str]) -> list[int]:
        texts = ("–" if value is None else number(value) for value in values)
        return [self.places.setdefault(text, len(self.places)) for text in texts]


def _shades(values: Iterable[float | None], scale: Scale) -> list[int]:
    """The values' shades, in hundredths."""
    return [round(100 * scale.shade(value)) if value else 0 for value in values]


def _panel(panel: Panel, numbers: _Numbers) -> Json:
    words = [*enumerate(panel.words)]
    return {
        "heading": _heading(panel.heading),
        "text": panel.text,
        "language": panel.language,
        "starts": [word.start for word in panel.words],
        "lengths": [word.end - word.start for word in panel.words],
        "marks": {index: word.mark for index, word in words if word.mark},
        "readings": {index: word.reading for index, word in words if word.reading},
        "changed": panel.changed,
        "rows": [(row.start, row.end, row.words.start, row.words.stop) for row in panel.rows],
        "pages": _pages(panel),
        "layers": {name: _layer(layer, numbers) for name, layer in panel.layers.items()},
        "details": [_detail(detail, numbers) for detail in panel.details],
        "notices": panel.notices,
    }


def _pages(panel: Panel) -> list[Json]:
    """Whole sentences, few enough that a browser draws them at once."""
    firsts = [0]
    for index, row in enumerate(panel.rows[1:], 1):
        is_long = row.end - panel.rows[firsts[-1]].start > CHARACTERS_A_PAGE
        if is_long or index - firsts[-1] >= SENTENCES_A_PAGE:
            firsts.append(index)
    count = len(panel.rows)
    return [
        {
            "first": first,
            "stop": stop,
            "title": _(
                "Sentences {first:,} to {last:,} of {count:,}",
                first=first + 1,
                last=stop,
                count=count,
            ),
        }
        for first, stop in zip(firsts, [*firsts[1:], count], strict=True)
    ]


def _heading(heading: Heading) -> Json:
    probabilities = [
        {
            "label": each.label,
            "length": round(each.value, 3),
            "number": percent(each.value),
            "before": "" if each.before is None else percent(each.before),
            "lengthBefore": round(each.before or 0, 3),
            "colour": each.colour,
            "isVerdict": each.is_verdict,
        }
        for each in heading.probabilities
    ]
    return vars(heading) | {"probabilities": probabilities}


def _scale(scale: Scale) -> Json:
    return {"ends": scale.ends, "plus": scale.plus, "minus": scale.minus, "isRoot": scale.is_root}


def _detail(detail: Detail, numbers: _Numbers) -> Json:
    return {"pattern": detail.pattern, "numbers": numbers.written(detail.values, detail.number)}


def _layer(layer: Layer, numbers: _Numbers) -> Json:
    return {
        "shades": [round(100 * layer.shade(word)) for word in range(len(layer.values))],
        "numbers": numbers.written(layer.values, layer.scale.number) if any(layer.tips) else [],
        "lengths": [round(100 * bar / (layer.longest or 1)) for bar in layer.bars],
        "bars": numbers.written(layer.bars, layer.scale.number),
        "scale": _scale(layer.scale),
        "title": layer.title,
        "note": layer.note,
        "barTitle": layer.bar_title,
        "tips": layer.tips,
        "details": [_detail(detail, numbers) for detail in layer.details],
        "phrases": {phrase.start: phrase.stop for phrase in layer.phrases},
        "reasons": layer.reasons,
        "spread": [round(100 * each) for each in layer.spread],
        "spreadNote": layer.spread_note,
    }


def _chart(chart: Chart) -> Json:
    return {name: getattr(chart, name) for name in ("name", "title", "note", "sides", "panel")}


def _grid(grid: Grid, numbers: _Numbers) -> Json:
    return _chart(grid) | {
        "rows": grid.rows,
        "rowNotes": grid.row_notes,
        "columns": grid.columns,
        "shades": [_shades(row, grid.scale) for row in grid.values],
        "numbers": [numbers.written(row, grid.scale.number) for row in grid.values],
        "scale": _scale(grid.scale),
        "legend": grid.legend,
        "unread": grid.unread,
        "peaks": grid.peaks,
        "peaksTitle": _("Only the {count} most attended tokens", count=len(grid.peaks)),
        "chooses": grid.chooses,
        "hasNumbers": grid.has_numbers,
    }


def _bars(chart: Bars) -> Json:
    bars = [
        {
            "title": bar.title,
            "start": round(bar.start, 3),
            "end": round(bar.end, 3),
            "number": chart.number(bar.value),
            "colour": bar.colour,
        }
        for bar in chart.bars
    ]
    return _chart(chart) | {"bars": bars, "zero": round(chart.zero, 3)}


def _labels() -> Json:
    """The words on the viewer's own controls."""
    return {
        "attention": _("Attention"),
        "evidence": _("For and against"),
        "attentionHint": _("The colour shows where a model looked, not which way a word pushed."),
        "evidenceHint": _("Which words pushed the verdict, and which way."),
        "strikeHint": _("Click a word to strike it out."),
        "working": _("Working out what speaks for and against…"),
        "more": _("More"),
        "scale": _("Scale"),
        "scales": {
            "balanced": _("Balanced"),
            "sentence": _("Within sentence"),
            "text": _("Share of text"),
        },
        "hop": _("Hop"),
        "allHops": _("Mean of the hops"),
        "text": _("Shaded text. The arrow keys move between words."),
        "marks": {
            "unknown": _("unknown to the model"),
            "corrected": _("read as another word"),
            "unread": _("not read"),
        },
        "framed": _(
            "Framed words differ. Each picture has its own scale, so compare their numbers."
        ),
        "previous": _("Previous sentences"),
        "next": _("Next sentences"),
        "paged": _("The verdict is on the whole text, and every page has the same scale."),
        "play": _("Play"),
        "pause": _("Pause"),
        "frame": _("Model in the run"),
        "whatIf": _("What if?"),
        "whatIfHelp": _(
            "Click a word, or a sentence's number, to strike it out (keys: Enter, Shift+Enter)."
        ),
        "flip": _("Flip the verdict"),
        "fix": _("Fix sentences"),
        "fixHint": _(
            "Click the word that should start a sentence, or a sentence's number to join it to "
            "the one above."
        ),
        "done": _("Done"),
        "undo": _("Undo"),
        "reset": _("Reset"),
        "read": _("What the model read"),
        "copyText": _("Copy this text"),
        "copied": _("Copied"),
        "export": _("Export"),
        "link": _("Link to this view"),
        "copyLink": _("Copy link"),
    }


def _source(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")


@cache
def viewer_styles() -> str:
    return "\n".join(map(_source, _SHEETS))


@cache
def viewer_script(entry: str = "embed.js") -> str:
    """A module and all that it imports, as one script for a file that must need no other.

    The modules import only by name, each import on one line, and no two declare the same name.
    """
    ordered: dict[str, str] = {}
    imports = re.compile(r'^import .* from "\./(.+)";\n', re.MULTILINE)

    def add(name: str) -> None:
        source = _source(name)
        for needed in imports.findall(source):
            if needed not in ordered:
                add(needed)
        ordered[name] = re.sub(r"^export ", "", imports.sub("", source), flags=re.MULTILINE)

    add(entry)
    return "\n".join(ordered.values())


@cache
def viewer_version() -> str:
    """A digest of the viewer's code, so that a notebook never mixes two releases of it."""
    return hashlib.sha256((viewer_script() + viewer_styles()).encode()).hexdigest()[:10]
