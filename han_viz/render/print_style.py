"""What the SVG and LaTeX figures share: colours on white paper, and the words around a picture.

Every caption comes from the result that is drawn.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.render.heatmap import Span, shaded_rows
from han_viz.render.many import frame_title, measure_of, summary_lines
from han_viz.render.pairs import SIDES, differences, joined_note, shadings, unit_spans
from han_viz.render.rows import rows, whole
from han_viz.render.shading import Shading, shade
from han_viz.render.wording import headline, outside_note, percent, reasons, signed
from han_viz.results.aims import aim_title, conflict
from han_viz.results.comparison import Comparison
from han_viz.results.explanation import Explanation
from han_viz.results.many import MultiComparison, leader
from han_viz.results.notices import gradients_notice

AMBER, BLUE, FOR, AGAINST = "F7A51F", "66A8F7", "62A8EC", "F2806F"  # as pictures.css, light
TEAL, PURPLE = "3CC2AE", "B195F5"
MAX_DRAWN_WORDS = 20_000
"""In a figure of many models: the words times the models."""


class Panel(NamedTuple):
    title: str
    rows: Sequence[tuple[int, float, list[Span]]]  # each sentence's number, bar and words


@dataclass(frozen=True, kw_only=True)
class Drawing:
    """A figure, before it is put into a format."""

    headline: str
    legend: str
    ends: tuple[str, str]  # of the scale
    caption: str
    language: str | None
    hue: str
    minus: str | None  # the hue below zero, if the scale has a sign
    panels: Sequence[Panel] = ()
    number: Callable[[float], str] = percent  # how a bar's value is written
    is_compact: bool = False  # small multiples: the sentences run on, without bars

    @property
    def longest(self) -> float:
        return max(abs(bar) for panel in self.panels for _number, bar, _words in panel.rows) or 1


def one_heatmap(explanation: Explanation, shading: Shading) -> Drawing:
    is_signed = shading.target is not None
    panels = [Panel("", shaded_rows(explanation, shading, whole(explanation)))]
    return Drawing(
        headline=headline(explanation),
        legend=shading.title,
        ends=scale_ends(shading.darkest, is_signed=is_signed),
        caption=sentences(
            reasons(explanation) if is_signed and explanation.method == "contribution" else "",
            _("Bars: {title}.", title=shading.bar_title.lower()),
            shading.note,
            *_marks(panels),
            *reservations(explanation),
        ),
        language=explanation.model.language,
        hue=FOR if is_signed else BLUE if explanation.hops else AMBER,
        minus=AGAINST if is_signed else None,
        panels=panels,
        number=shading.number,
    )


def two_heatmaps(comparison: Comparison, *, evidence: bool, difference: bool) -> Drawing:
    given, both = (comparison.first, comparison.second), comparison.aligned
    pair = shadings(comparison, evidence=evidence)
    is_signed = pair[0].target is not None
    titles = [f"{side}. {headline(each)}" for side, each in zip(SIDES, given, strict=True)]
    if difference:
        gaps = differences(pair)
        darkest = max(map(abs, gaps))
        bars = [a - b for a, b in zip(pair[0].bars, pair[1].bars, strict=True)]
        panels = [_panel(" − ".join(titles), both, gaps, bars, darkest)]
        most = pair[0].number(darkest).lstrip("+")
        ends = _("B has {amount} more", amount=most), _("A has {amount} more", amount=most)
        legend = _("Difference in evidence, in log-odds") if is_signed else _("Difference in share")
    else:
        darkest = max(abs(value) for side in pair for value in side.values)
        panels = [
            _panel(title, [each], side.values, side.bars, darkest)
            for title, each, side in zip(titles, both, pair, strict=True)
        ]
        ends, legend = scale_ends(darkest, is_signed=is_signed), _one_scale(is_signed=is_signed)
    return Drawing(
        headline=pair_title(comparison),
        legend=legend,
        ends=ends,
        caption=sentences(
            method_note(both[0]) if is_signed else conflict(given) * evidence,
            _("A bar stands for its whole sentence."),
            joined_note(),
            *_marks(panels),
            *named_notes(SIDES, map(with_roughness, given)),
        ),
        language=comparison.first.model.language,
        hue=AMBER if difference else FOR if is_signed else TEAL,
        minus=PURPLE if difference else AGAINST if is_signed else None,
        panels=panels,
        number=signed if is_signed else _signed_percent if difference else percent,
    )


def small_multiples(many: MultiComparison, *, evidence: bool) -> Drawing:
    check_size(many)
    measure = measure_of(many, evidence=evidence)
    is_signed = measure is many.evidence
    darkest = max(abs(value) for row in measure.values for value in row)
    bars = [shade(each, "evidence" if is_signed else "text").bars for each in many.aligned]
    panels = [
        _panel(frame_title(many, index), [each], measure.values[index], bars[index], darkest)
        for index, each in enumerate(many.aligned)
    ]
    if not many.ordered:
        means = [sum(column) / len(column) for column in zip(*bars, strict=True)]
        panels.append(_panel(_("Mean of the models"), many.aligned, measure.mean, means, darkest))
    lead = leader(many.explanations, ordered=many.ordered)
    return Drawing(
        headline=many_title(many),
        legend=_one_scale(is_signed=is_signed),
        ends=scale_ends(darkest, is_signed=is_signed),
        caption=sentences(
            method_note(many.aligned[0])
            if is_signed
            else conflict(many.explanations, lead) * evidence,
            *([] if many.ordered else summary_lines(many)),
            *_marks(panels),
            *named_notes(many.names, map(with_roughness, many.explanations)),
        ),
        language=many.aligned[0].model.language,
        hue=FOR if is_signed else TEAL,
        minus=AGAINST if is_signed else None,
        panels=panels,
        number=signed if is_signed else percent,
        is_compact=True,
    )


def check_size(many: MultiComparison) -> None:
    if (words := len(many.names) * len(many.units)) > MAX_DRAWN_WORDS:
        raise HanVizError(
            _(
                "The figure would hold {words:,} words, and the limit is {most:,}. "
                "Use a shorter text or fewer models, or export HTML.",
                words=words,
                most=MAX_DRAWN_WORDS,
            )
        )


def pair_title(comparison: Comparison) -> str:
    first, second = comparison.first.model.name, comparison.second.model.name
    return _("{first} compared with {second}", first=first, second=second)


def many_title(many: MultiComparison) -> str:
    return _("{count} models on one text", count=len(many.names))


def method_note(explanation: Explanation) -> str:
    return _("Method: {aim}.", aim=aim_title(explanation))


def scale_ends(darkest: float, *, is_signed: bool) -> tuple[str, str]:
    if not is_signed:
        return "0%", percent(darkest)
    return _("against {amount}", amount=signed(-darkest)), _("{amount} for", amount=signed(darkest))


def reservations(explanation: Explanation) -> list[str]:
    """What must stay with its numbers wherever they go."""
    caution = explanation.model.caution
    return [*filter(None, [outside_note(explanation), caution and _(caution)])]


def chart_notes(explanation: Explanation) -> list[str]:
    return [headline(explanation), *reservations(explanation)]


def with_roughness(explanation: Explanation) -> list[str]:
    """One model's figure has this in its shading's note."""
    return [*reservations(explanation), *filter(None, [gradients_notice(explanation)])]


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


def named_notes(names: Sequence[str], notes: Iterable[Iterable[str]]) -> list[str]:
    """Several models' notes, each once, naming its models unless it holds for all."""
    whose: dict[str, list[str]] = {}
    for name, own in zip(names, notes, strict=True):
        for note in own:
            whose.setdefault(note, []).append(name)
    return [
        note if len(found) == len(names) else f"{', '.join(found)}: {note}"
        for note, found in whose.items()
    ]


def _panel(
    title: str,
    aligned: Sequence[Explanation],
    values: Sequence[float],
    bars: Sequence[float],
    darkest: float,
) -> Panel:
    return Panel(
        title,
        [
            (row + 1, bars[row], unit_spans(aligned, stretches, values, darkest))
            for row, stretches in rows(aligned[0], whole(aligned[0]))
        ],
    )


def _marks(panels: Iterable[Panel]) -> list[str]:
    found = {span.mark for panel in panels for *_start, spans in panel.rows for span in spans}
    notes = {
        "unknown": _("Underlined: unknown to the model."),
        "unread": _("Struck through: not read."),
    }
    return [note for mark, note in notes.items() if mark in found]


def _one_scale(*, is_signed: bool) -> str:
    if is_signed:
        return _("Evidence in log-odds, on one scale")
    return _("Share of the whole text's attention, on one scale")


def _signed_percent(share: float) -> str:
    return f"{'−' if share < 0 else '+' * (share > 0)}{percent(abs(share))}"
