"""A result as a file of each kind."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from pathlib import PurePath
from typing import NamedTuple

from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.i18n import _
from han_viz.outputs import CSV_ENCODING, check_writable, csv_lines, write_whole
from han_viz.render.draw import draw
from han_viz.render.drawing import BOTH_SIDES, Drawing, Panel, Result, Side, View
from han_viz.render.html_files import drawing_page, to_html
from han_viz.render.latex import heatmap_latex
from han_viz.render.paper import Paper
from han_viz.render.printing import printed
from han_viz.render.report_latex import report_latex
from han_viz.render.svg import chart_svg, heatmap_svg
from han_viz.results.comparison import as_many
from han_viz.results.explanation import Explanation, has_evidence, token_rows
from han_viz.results.report import Report
from han_viz.results.targets import target_conflict

SUFFIXES = {
    "json": ".json",
    "html": ".html",
    "csv": ".csv",
    "svg": ".svg",
    "latex": ".tex",
    "png": ".png",
    "pdf": ".pdf",
}
FORMATS = tuple(SUFFIXES)
SHADINGS = {
    "attention": View(side="attention"),
    "balanced": View(side="attention"),
    "sentence": View(side="attention", scale="sentence"),
    "text": View(side="attention", scale="text"),
    "evidence": View(side="evidence"),
}
_PICTURES = ("svg", "png", "pdf")
_USUAL_VIEW, _USUAL_PAPER = View(), Paper()


def export(
    result: Result | Report,
    path: PathLike,
    *,
    figure: str = "heatmap",
    shading: str | None = None,
    hop: int | None = None,
    width: float | None = None,
    font_size: float | None = None,
    title: bool = True,
    caption: bool = True,
) -> None:
    """Write a result as a figure, a page or data.

    Args:
        result: An explanation, a comparison of two or many, or a report (as .html or .tex).
        path: The file. Its suffix gives the kind: .html, .json, .csv, .svg, .tex, .png or .pdf.
        figure: "heatmap"; "matrix" for SASE or many models; "difference" for two. The message
            for any other name lists all that this result has.
        shading: "evidence" (the default if there is any), "attention", or for one explanation
            "balanced", "sentence" or "text".
        hop: Shades by one of SASE's hops, counted from 1.
        width: The figure's width in points, of which an inch has 72.
        font_size: The size of the shaded text, in points.
        title: False leaves out the title and the line of reasons.
        caption: False leaves out the caption. The legend and any notices stay.
    """
    if not isinstance(result, Result | Report):
        raise HanVizError(
            "export takes an Explanation or a Comparison (of two or many) or a Report, and then "
            "a path."
        )
    form = format_of(path)
    paper = Paper(width=width, font_size=font_size, has_title=title, has_caption=caption)
    check_writable(path)
    if not isinstance(result, Report):
        source = result_source(result, form, figure, chosen_view(result, shading, hop), paper)
    elif form not in ("html", "latex"):
        raise HanVizError(f"A Report cannot be written as {path}. End the name in .html or .tex.")
    elif (figure, shading, hop, paper) != ("heatmap", None, None, _USUAL_PAPER):
        raise HanVizError("A Report is written whole. Leave out the keywords.")
    else:
        source = to_html(result) if form == "html" else report_latex(result)
    write_whole(path, file_bytes(source, form))


def format_of(path: PathLike) -> str:
    """The format that a file's name asks for."""
    forms = {suffix: form for form, suffix in SUFFIXES.items()} | {
        ".htm": "html",
        ".latex": "latex",
    }
    if (form := forms.get(PurePath(path).suffix.lower())) is None:
        raise HanVizError(
            f"The name {path} gives no format. "
            "End it in .html, .json, .csv, .svg, .tex, .png or .pdf."
        )
    return form


def chosen_view(result: Result, shading: str | None, hop: int | None = None) -> View:
    """The view that these keywords ask for. What the result cannot show is refused."""
    if hop is not None:
        if shading is not None:
            raise HanVizError("A hop is a shading of its own. Give a shading or a hop, not both.")
        if not isinstance(result, Explanation) or not result.hops:
            raise HanVizError("Only one SASE model's explanation has hops. Leave the hop out.")
        if not isinstance(hop, Integral) or not 1 <= hop <= len(result.hops):
            raise HanVizError(f"There is no hop {hop!r}. Choose from 1 to {len(result.hops)}.")
        return View(side="attention", hop=int(hop))
    if shading is None:
        return View()
    if isinstance(result, Explanation):
        offered, drawn, conflict = [*SHADINGS], result, ""
    else:
        many = as_many(result)
        offered, drawn = ["attention", "text", "evidence"], many.aligned[0]
        conflict = target_conflict(many.explanations, many.leader)
    if shading not in offered:
        raise HanVizError(
            f"There is no shading {shading!r} here. Choose from: {', '.join(offered)}."
        )
    if shading == "evidence" and not has_evidence(drawn):
        cause = conflict or "There is no evidence to shade by."
        raise HanVizError(f"{cause} Explain with one method, such as phrases, and one target.")
    return SHADINGS[shading]


def result_source(
    result: Result,
    form: str,
    figure: str = "heatmap",
    view: View = _USUAL_VIEW,
    paper: Paper = _USUAL_PAPER,
) -> str:
    """The text of a result's file, for `export` and the commands. See `drawing_source`."""
    if paper != _USUAL_PAPER and form not in (*_PICTURES, "latex"):
        raise HanVizError(
            f"A width, font size, title or caption is for a figure, and {form} is none. "
            "Leave them out, or write SVG, PNG, PDF or LaTeX."
        )
    if figure == "heatmap" and form in ("json", "csv"):
        return _data(result, form)
    drawing = draw(result)
    forms = {"heatmap": FORMATS}
    if any(each.name == "difference" for each in drawing.arrangements):
        forms["difference"] = (*_PICTURES, "latex")
    forms |= {chart.name: _PICTURES for chart in drawing.shown_charts(view)}
    if figure == "matrix" and figure not in forms and isinstance(result, Explanation):
        raise HanVizError(f"{result.model.name} has no hops, and so no matrix. Use a SASE model.")
    if form not in forms.get(figure, ()):
        others = [f"{name} as {', '.join(each)}" for name, each in [*forms.items()][1:]]
        offer = "; or ".join(["the heatmap", *others])
        raise HanVizError(f"There is no {figure} as {form}. Ask for {offer}.")
    if figure == "difference":
        figure, view = "heatmap", replace(view, arrangement="difference")
    elif form != "html":  # paper has no slider, so a figure of many models shows them all
        view = replace(view, arrangement="each")
    return drawing_source(drawing, form, figure, view, paper)


def drawing_source(
    drawing: Drawing, form: str, figure: str, view: View, paper: Paper = _USUAL_PAPER
) -> str:
    """The text of one of `offers`. For PNG and PDF, this is the SVG that `file_bytes` draws."""
    if form == "html":
        return drawing_page(drawing, view)
    for chart in drawing.shown_charts(view):
        if chart.name == figure:
            return chart_svg(drawing, chart, paper)
    panels: Sequence[Panel] = drawing.shown_panels(view)
    place = 0
    if figure != "heatmap":
        place = int(figure.removeprefix("heatmap-"))
        panels = [drawing.panels[place]]
    if form in ("json", "csv"):
        return _data(drawing.results[place], form)
    lay_out = heatmap_latex if form == "latex" else heatmap_svg
    return lay_out(drawing, view, paper, panels)


def _data(result: Result, form: str) -> str:
    if form == "json":
        return result.to_json()
    rows = token_rows(result) if isinstance(result, Explanation) else result.rows()
    return "".join(csv_lines(rows)).removesuffix("\r\n")


def file_bytes(source: str, form: str) -> bytes:
    """A file's content, from its text."""
    if form in ("png", "pdf"):
        return printed(source, "png" if form == "png" else "pdf")
    return f"{source}\r\n".encode(CSV_ENCODING) if form == "csv" else f"{source}\n".encode()


class Offer(NamedTuple):
    """One line of the Export menu."""

    figure: str
    title: str
    forms: Sequence[str]
    file_stem: str
    sides: Sequence[Side] = BOTH_SIDES  # those under which it is offered


def offers(drawing: Drawing) -> list[Offer]:
    """Every file that a drawing comes as."""
    figures, data = (*_PICTURES, "latex"), ("csv", "json")
    stem = "comparison" if drawing.has_one_scale else "attention"
    found = [Offer("heatmap", _("Everything, with its switches"), ["html"], stem)]
    if drawing.has_one_scale:
        found.append(Offer("heatmap", _("Heatmap, as shown"), (*figures, *data), stem))
    else:
        if len(drawing.panels) > 1:
            found.append(Offer("heatmap", _("All heatmaps"), figures, "heatmaps"))
        for place, panel in enumerate(drawing.panels):
            name = f"{panel.heading.badge} {panel.heading.name}".strip()
            title = _("Heatmap of {name}", name=name)
            found.append(Offer(f"heatmap-{place}", title, (*figures, *data), name))
    for chart in drawing.charts:
        whose = stem if chart.panel is None else drawing.panels[chart.panel].heading.name
        found.append(
            Offer(chart.name, chart.title, _PICTURES, f"{whose}-{chart.name}", chart.sides)
        )
    return found
