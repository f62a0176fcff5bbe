"""An explanation or a comparison, as a file of each kind."""

from pathlib import PurePath

from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.outputs import check_output, write_whole
from han_viz.render.html_files import to_html
from han_viz.render.latex import heatmap_latex
from han_viz.render.shading import View, shade
from han_viz.render.sheets import ENCODING, csv_lines
from han_viz.render.svg import heatmap_svg, matrix_svg
from han_viz.results.comparison import Comparison
from han_viz.results.explanation import Explanation, token_rows

_SUFFIXES = {
    ".html": "html",
    ".htm": "html",
    ".json": "json",
    ".csv": "csv",
    ".svg": "svg",
    ".tex": "latex",
    ".latex": "latex",
}


def export(seen: Explanation | Comparison, path: PathLike, *, figure: str = "heatmap") -> None:
    """Write a file of the kind that its suffix names: .html, .json, .csv, .svg or .tex.

    The last three are for an explanation. `figure` may be "matrix" for SASE's, as SVG.
    """
    if not isinstance(seen, Explanation | Comparison):
        raise HanVizError("export takes an Explanation or a Comparison, and then a path.")
    form = format_of(path)
    check_output(path, form)
    write_whole(path, file_bytes(rendered(seen, form, figure), form))


def format_of(path: PathLike) -> str:
    if (form := _SUFFIXES.get(PurePath(path).suffix.lower())) is None:
        raise HanVizError(
            f"The name {path} gives no format. End it in .html, .json, .csv, .svg or .tex."
        )
    return form


def rendered(
    explanation: Explanation | Comparison,
    form: str,
    figure: str = "heatmap",
    view: View | None = None,
) -> str:
    if figure != "heatmap" and (figure, form) != ("matrix", "svg"):
        raise HanVizError(f"There is no {figure} as {form}. Ask for the heatmap, or matrix as SVG.")
    if form in ("html", "json"):
        return to_html(explanation) if form == "html" else explanation.to_json()
    if isinstance(explanation, Comparison):
        raise HanVizError("A comparison is exported as HTML or JSON. End the name in one of those.")
    if form == "csv":
        return "".join(csv_lines(token_rows(explanation))).removesuffix("\r\n")
    if form == "latex":
        return heatmap_latex(explanation, shade(explanation, view))
    return (
        matrix_svg(explanation)
        if figure == "matrix"
        else heatmap_svg(explanation, shade(explanation, view))
    )


def file_bytes(text: str, form: str) -> bytes:
    return f"{text}\r\n".encode(ENCODING) if form == "csv" else f"{text}\n".encode()
