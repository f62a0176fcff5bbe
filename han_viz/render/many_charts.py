"""Plotly figures of many models on one text."""

from collections.abc import Sequence
from typing import Any

from han_viz.i18n import _, label_title
from han_viz.render.charts import BLUE, RED, Figure, figure, literal, margins, value_axis
from han_viz.render.many import MOST_ROWS, agreement_grid, peak_units, short_names
from han_viz.render.wording import label_width, token_label
from han_viz.results.many import Measure, MultiComparison

_TEAL, _PALE = "#17947f", "rgba(125,133,144,0.05)"


def words_by_models(many: MultiComparison, measure: Measure) -> Figure:
    units, is_signed = peak_units(measure, MOST_ROWS), measure is many.evidence
    cells = [[row[index] for row in measure.values] for index in units]
    darkest = max(abs(value) for row in cells for value in row) or 1
    words = [token_label(many.aligned[0], index) for index in units]
    form = "+.2f" if is_signed else ".1%"
    return _grid(cells, short_names(many), words, darkest, form, is_signed=is_signed)


def pairwise(many: MultiComparison, measure: Measure) -> Figure:
    grid, names = agreement_grid(many, measure), short_names(many)
    heads = names + [_("Uniform")] * grid.has_uniform
    return _grid(grid.cells, heads, names, 1, ".2f", is_signed=not grid.has_uniform)


def probability_curve(many: MultiComparison) -> Figure:
    names = short_names(many)
    curve = {
        "type": "scatter",
        "mode": "lines+markers" if many.ordered else "markers",
        "x": [*range(len(names))],
        "y": many.probabilities,
        "text": [*map(literal, many.names)],
        "hovertemplate": "%{text}: %{y:.1%}<extra></extra>",
        "line": {"color": _TEAL},
        "cliponaxis": False,
    }
    title = literal(_("Probability of {label}", label=label_title(many.label or "")))
    layout = {
        "height": 280,
        "margin": margins(left=62, right=14, top=14, bottom=48),
        "xaxis": _named_axis(names),
        "yaxis": value_axis(".0%", 0, 1.02) | {"title": {"text": title}},
    }
    return figure([curve], layout)


def _grid(
    cells: Sequence[Sequence[float | None]],
    columns: Sequence[str],
    rows: Sequence[str],
    darkest: float,
    form: str,
    *,
    is_signed: bool,
) -> Figure:
    heatmap = {
        "type": "heatmap",
        "z": cells,
        "zmin": -darkest if is_signed else 0,
        "zmax": darkest,
        "colorscale": [[0, RED], [0.5, _PALE], [1, BLUE]]
        if is_signed
        else [[0, _PALE], [1, _TEAL]],
        "colorbar": {"tickformat": form, "thickness": 10, "outlinewidth": 0},
        "hovertemplate": f"%{{y}}, %{{x}}: %{{z:{form}}}<extra></extra>",
        "xgap": 1,
        "ygap": 1,
    }
    layout = {
        "height": 120 + 22 * len(rows),
        "margin": margins(left=16 + max(map(label_width, rows)), right=80, top=14, bottom=48),
        "xaxis": _named_axis(columns),
        "yaxis": _named_axis(rows) | {"autorange": "reversed"},
    }
    return figure([heatmap], layout)


def _named_axis(names: Sequence[str]) -> dict[str, Any]:
    """Placed by number, since Plotly would merge repeated names and parse numeric ones."""
    ticks = {"tickvals": [*range(len(names))], "ticktext": [*map(literal, names)]}
    return ticks | {"showgrid": False, "zeroline": False}
