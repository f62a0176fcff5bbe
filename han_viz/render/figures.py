"""A result as a Plotly figure to restyle, made from the same description as the page's chart."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from han_viz.errors import HanVizError
from han_viz.render.charts import Figure, hop_matrix, literal, sentence_bars
from han_viz.render.drawing import Result
from han_viz.render.export import view_of
from han_viz.render.many import agreement_grid, measure_of
from han_viz.render.many_charts import pairwise, probability_curve, words_by_models
from han_viz.render.pairs import SIDES, shadings
from han_viz.render.print_style import (
    many_title,
    named_notes,
    pair_title,
    reservations,
    with_roughness,
)
from han_viz.render.rows import whole
from han_viz.render.score_charts import REPORT_KINDS, report_figure
from han_viz.render.shading import View, shade
from han_viz.render.wording import headline, shorten
from han_viz.results.aims import aim_title
from han_viz.results.comparison import Comparison
from han_viz.results.explanation import Explanation, has_evidence
from han_viz.results.many import MultiComparison
from han_viz.results.report import Report
from han_viz.results.what_if import struck_words

if TYPE_CHECKING:
    from plotly import graph_objects

_FITS, _WINDOW = 64, 40  # a matrix with more columns than fit shows a window of them
_TITLE_HEIGHT, _LINE_HEIGHT = 68, 16
_LINE_LENGTH = 100  # letters that fit Plotly's usual width


def figure(
    result: Result | Report,
    kind: str | None = None,
    *,
    shading: str | None = None,
    hop: int | None = None,
) -> "graph_objects.Figure":
    """A `plotly.graph_objects.Figure`. The first kind of each result is its default.

    An Explanation has "sentences" and, from SASE, "matrix". A Comparison has "sentences".
    A MultiComparison has "matrix", "probability" and "agreement". A Report has "confusion",
    "calibration" and "distribution". `shading` and `hop` are as in `export`.
    """
    from plotly import graph_objects

    if isinstance(result, Report):
        if (shading, hop) != (None, None):
            raise HanVizError("A Report's figures have no shading and no hop. Leave them out.")
        scores = report_figure(result, kind or REPORT_KINDS[0])
        layout = caption_layout(
            scores, f"{result.model}, on {result.count:,} texts", [result.details.caution]
        )
        return graph_objects.Figure(scores).update_layout(layout, template="none")
    if not isinstance(result, Result):
        raise HanVizError(
            "figure takes an Explanation, a Comparison, a MultiComparison or a Report."
        )
    view = view_of(result, shading, hop)
    kinds = _kinds(result, view)
    if (kind := next(iter(kinds)) if kind is None else kind) not in kinds:
        raise HanVizError(f"This result has no figure {kind!r}. Choose from: {', '.join(kinds)}.")
    drawn = graph_objects.Figure(described := kinds[kind]())
    if isinstance(result, Comparison):
        for bars, side, each in zip(drawn.data, SIDES, result.aligned, strict=True):
            bars.name = literal(f"{side}: {each.model.name}")
    title, *notes = _captions(result, kind, view)
    return drawn.update_layout(
        caption_layout(described, title, notes),
        template="none",
        showlegend=isinstance(result, Comparison),
        xaxis_automargin=isinstance(result, MultiComparison),
    )


def caption_layout(figure: Figure, title: str, notes: Sequence[str]) -> dict[str, object]:
    """The parts of its layout that change when a figure gets a title, and notes below that."""
    lines = [literal(line) for note in notes for line in textwrap.wrap(note, _LINE_LENGTH)]
    room, layout = _TITLE_HEIGHT + _LINE_HEIGHT * len(lines[1:]), figure["layout"]
    heading = {
        "text": literal(title),
        "subtitle": {"text": "<br>".join(lines), "font": {"size": 12}},
        "font": {"size": 15},
        "x": 0.01,
        "y": 1 - 22 / (layout["height"] + room),
        "yref": "container",
    }
    margin = layout["margin"] | {"t": layout["margin"]["t"] + room, "autoexpand": True}
    return {"title": heading, "height": layout["height"] + room, "margin": margin}


def _kinds(result: Result, view: View | None) -> dict[str, Callable[[], Figure]]:
    evidence = view in (None, "evidence")
    if isinstance(result, Comparison):
        first, pair = result.aligned[0], shadings(result, evidence=evidence)
        return {"sentences": lambda: sentence_bars(first, pair, whole(first))}
    if isinstance(result, MultiComparison):
        measure = measure_of(result, evidence=evidence)
        return {
            "matrix": lambda: words_by_models(result, measure),
            "probability": lambda: probability_curve(result),
            "agreement": lambda: pairwise(result, measure),
        }
    seen, page = result if evidence else replace(result, hop_evidence=None), whole(result)
    window = _FITS if len(page.tokens) <= _FITS else _WINDOW
    kinds = {"sentences": lambda: sentence_bars(seen, [shade(seen, view)], page)}
    return kinds | ({"matrix": lambda: hop_matrix(seen, page.tokens, window)} if seen.hops else {})


def _captions(result: Result, kind: str, view: View | None) -> list[str]:
    """A figure leaves the page, so it names its models, its measure and any doubts itself."""
    seen = result if isinstance(result, Explanation) else result.aligned[0]
    is_signed = view in (None, "evidence") and has_evidence(seen)
    if isinstance(result, Explanation):
        is_signed &= kind != "matrix" or bool(seen.hop_evidence)
    measure = aim_title(seen) if is_signed else "Attention"
    doubts = with_roughness if is_signed and kind != "probability" else reservations

    def notes(each: Explanation) -> list[str]:
        struck = shorten(" ".join(struck_words(each)), 80)
        return [*([f"Read without “{struck}”."] if struck else []), *doubts(each)]

    if isinstance(result, MultiComparison):
        if kind == "agreement":
            measure += f": {agreement_grid(result, measure_of(result, evidence=is_signed)).title}"
        own = named_notes(result.names, map(notes, result.explanations))
        return [many_title(result), measure * (kind != "probability"), *own]
    if isinstance(view, int) and kind == "sentences":
        measure += f", hop {view + 1}"
    if isinstance(result, Comparison):
        own = named_notes(SIDES, map(notes, (result.first, result.second)))
        return [pair_title(result), measure, *own]
    return [headline(result), measure, *doubts(result)]
