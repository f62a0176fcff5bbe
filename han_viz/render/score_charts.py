"""Plotly figures of a whole file."""

from collections.abc import Mapping, Sequence

from han_viz.errors import HanVizError
from han_viz.i18n import _, label_title
from han_viz.render.charts import Figure, figure, literal, margins, value_axis
from han_viz.render.colours import colour
from han_viz.render.fonts import label_pixels
from han_viz.render.wording import shorten
from han_viz.results.report import Report
from han_viz.results.tally import Tally

REPORT_KINDS = ("confusion", "calibration", "distribution")


def report_figure(report: Report, kind: str) -> Figure:
    labels, tally = report.details.labels, report.details.tally
    if kind == "calibration":
        return calibration_plot({report.model: tally})
    if kind == "distribution":
        pairs = tally.pairs
        return label_counts({top: sum(pairs[true, top] for true in labels) for top in labels})
    if kind == "confusion":
        return _confusion_plot(labels, tally)
    raise HanVizError(f"A Report has no figure {kind!r}. Choose from: {', '.join(REPORT_KINDS)}.")


def _confusion_plot(labels: Sequence[str], tally: Tally) -> Figure:
    """The confusion matrix. Each cell is shaded by its share of the row."""
    pairs, names = tally.pairs, [shorten(label_title(label), 24) for label in labels]
    counts = [[pairs[true, top] for top in labels] for true in labels]
    cells = {
        "type": "heatmap",
        "z": [[count / max(1, sum(row)) for count in row] for row in counts],
        "text": [[f"{count:,}" for count in row] for row in counts],
        "texttemplate": "%{text}",
        "textfont": {"color": "#12151c"},
        "colorscale": [[0, "#f4f5f7"], [1, colour("plain")]],
        "zmin": 0,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
        "showscale": False,
        "hovertemplate": "%{text} (%{z:.1%})<extra></extra>",
    }
    axis = {
        "tickvals": [*range(len(labels))],
        "ticktext": [*map(literal, names)],
        "showgrid": False,
        "zeroline": False,
    }
    widest = label_pixels(names)
    bottom = 56 + widest if len(labels) > 4 else 56  # many names are turned upright
    layout = {
        "height": 200 + 44 * len(labels),
        "margin": margins(left=48 + widest, right=20, top=28, bottom=bottom),
        "xaxis": axis | {"title": {"text": _("Predicted")}},
        "yaxis": axis | {"title": {"text": _("True label")}, "autorange": "reversed"},
    }
    return figure([cells], layout)


def calibration_plot(tallies: Mapping[str, Tally]) -> Figure:
    """Accuracy against confidence, by model. A marker's area follows the texts in its bin."""
    bins = {name: tally.bins for name, tally in tallies.items()}
    every = [found for each in bins.values() for found in each]
    most = max((found.texts for found in every), default=1)
    low = max(0, min((found.confidence for found in every), default=0) - 0.05)
    lines = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": literal(shorten(name, 24)),
            "x": [found.confidence for found in each],
            "y": [found.accuracy for found in each],
            "customdata": [found.texts for found in each],
            "line": {"color": colour(ink), "width": 2},
            "marker": {"symbol": symbol, "size": [5 + 13 * (b.texts / most) ** 0.5 for b in each]},
            "cliponaxis": False,
            "hovertemplate": _(
                "{texts} texts at {confidence}: {right} right",
                texts="%{customdata:,}",
                confidence="%{x:.0%}",
                right="%{y:.0%}",
            )
            + "<extra></extra>",
        }
        for (name, each), ink, symbol in zip(
            bins.items(), ("first-ink", "second-ink"), ("circle", "diamond"), strict=False
        )
    ]
    perfect = {"color": colour("plain-ink"), "width": 1.5, "dash": "dash"}
    layout = {
        "height": 280,
        "margin": margins(left=58, right=20, top=36, bottom=48),
        "xaxis": value_axis(".0%", low, 1)
        | {"title": {"text": _("Confidence (dashed: perfect calibration)")}},
        "yaxis": value_axis(".0%", 0, 1.02) | {"title": {"text": _("Share that is right")}},
        "shapes": [{"type": "line", "x0": low, "y0": low, "x1": 1, "y1": 1, "line": perfect}],
        "showlegend": True,
        "legend": {"orientation": "h", "y": 1.04, "yanchor": "bottom", "x": 0},
    }
    return figure(lines, layout)


def label_counts(counts: Mapping[str, int]) -> Figure:
    """A bar for each label. They are placed by number, since Plotly would parse them."""
    names = [shorten(label_title(label), 24) for label in counts]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [*counts.values()],
        "y": [*range(len(counts))],
        "text": [f"{n:,} ({n / max(1, sum(counts.values())):.0%})" for n in counts.values()],
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
        "marker": {"color": colour("plain-ink")},
    }
    layout = {
        "height": 34 + 30 * len(counts),
        "margin": margins(left=16 + label_pixels(names), right=96, top=28, bottom=6),
        "xaxis": {"visible": False, "fixedrange": True},
        "yaxis": {
            "tickvals": bars["y"],
            "ticktext": [f"{literal(name)} " for name in names],
            "autorange": "reversed",
            "fixedrange": True,
            "showgrid": False,
            "zeroline": False,
        },
    }
    return figure([bars], layout)
