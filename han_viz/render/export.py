"""An explanation or a comparison of two or many, as a file of each kind."""

from numbers import Integral
from pathlib import PurePath

from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.outputs import check_output, named_format, write_whole
from han_viz.render import print_style
from han_viz.render.html_files import Result, result_page
from han_viz.render.latex import heatmap_latex
from han_viz.render.printing import printed
from han_viz.render.shading import View, shade
from han_viz.render.sheets import ENCODING, csv_lines
from han_viz.render.svg import heatmap_svg, matrix_svg
from han_viz.results.aims import conflict
from han_viz.results.comparison import Comparison, unit_rows
from han_viz.results.explanation import Explanation, has_evidence, token_rows
from han_viz.results.many import MultiComparison, model_rows

FORMATS = ("json", "html", "csv", "svg", "latex", "png", "pdf")
SHADINGS: dict[str, View] = {
    "attention": "balanced",
    "balanced": "balanced",
    "sentence": "sentence",
    "text": "text",
    "evidence": "evidence",
}
_NOT_OURS = (".tsv", ".jsonl", ".ndjson")  # they promise another layout than we write


def export(
    seen: Result,
    path: PathLike,
    *,
    figure: str = "heatmap",
    shading: str | None = None,
    hop: int | None = None,
) -> None:
    """Write a file of the kind that its suffix names: .html, .json, .csv, .svg, .tex, .png or .pdf.

    `figure` may be "matrix" for SASE's, or "difference" for a comparison. `shading` is "evidence"
    (the default if there is any), "attention", "balanced", "sentence" or "text". `hop` shades by
    one of SASE's hops, counted from 1.
    """
    if not isinstance(seen, Result):
        raise HanVizError(
            "export takes an Explanation or a Comparison (of two or many), and then a path."
        )
    form = format_of(path)
    check_output(path, form)
    write_whole(path, file_bytes(rendered(seen, form, figure, view_of(seen, shading, hop)), form))


def format_of(path: PathLike) -> str:
    form = named_format(path)
    if form is None or form not in FORMATS or PurePath(path).suffix.lower() in _NOT_OURS:
        raise HanVizError(
            f"The name {path} gives no format. "
            "End it in .html, .json, .csv, .svg, .tex, .png or .pdf."
        )
    return form


def view_of(result: Result, shading: str | None, hop: int | None) -> View | None:
    """Refuses what the result cannot show."""
    if hop is not None:
        if shading is not None:
            raise HanVizError("A hop is a shading of its own. Give a shading or a hop, not both.")
        if not isinstance(result, Explanation) or not result.hops:
            raise HanVizError("Only one SASE model's explanation has hops. Leave the hop out.")
        if not isinstance(hop, Integral) or not 1 <= hop <= len(result.hops):
            raise HanVizError(f"There is no hop {hop!r}. Choose from 1 to {len(result.hops)}.")
        return int(hop) - 1
    if shading is None:
        return None
    is_one = isinstance(result, Explanation)
    offered = [*SHADINGS] if is_one else ["attention", "text", "evidence"]
    if shading not in offered:
        raise HanVizError(
            f"There is no shading {shading!r} here. Choose from: {', '.join(offered)}."
        )
    drawn = result if isinstance(result, Explanation) else result.aligned[0]
    if shading == "evidence" and not has_evidence(drawn):
        cause = conflict(_explanations(result)) or "There is no evidence to shade by."
        raise HanVizError(f"{cause} Explain with one method, such as contribution, and one target.")
    return SHADINGS[shading]


def rendered(result: Result, form: str, figure: str = "heatmap", view: View | None = None) -> str:
    """For PNG and PDF, this is the SVG that `file_bytes` draws."""
    _check_figure(result, form, figure)
    if form in ("html", "json"):
        return result_page(result, view) if form == "html" else result.to_json()
    if form == "csv":
        if isinstance(result, Explanation):
            rows = token_rows(result)
        else:
            rows = unit_rows(result) if isinstance(result, Comparison) else model_rows(result)
        return "".join(csv_lines(rows)).removesuffix("\r\n")
    evidence = view in (None, "evidence")
    if isinstance(result, Comparison):
        difference = figure == "difference"
        drawing = print_style.two_heatmaps(result, evidence=evidence, difference=difference)
    elif isinstance(result, MultiComparison):
        drawing = print_style.small_multiples(result, evidence=evidence)
    elif figure == "matrix":
        return matrix_svg(result, evidence=evidence)
    else:
        drawing = print_style.one_heatmap(result, shade(result, view))
    return heatmap_latex(drawing) if form == "latex" else heatmap_svg(drawing)


def file_bytes(text: str, form: str) -> bytes:
    if form in ("png", "pdf"):
        return printed(text, "png" if form == "png" else "pdf")
    return f"{text}\r\n".encode(ENCODING) if form == "csv" else f"{text}\n".encode()


def _check_figure(result: Result, form: str, figure: str) -> None:
    if figure == "heatmap":
        return
    other, forms = "", ["svg", "png", "pdf"]
    if isinstance(result, Explanation):
        other = "matrix"
    elif isinstance(result, Comparison):
        other, forms = "difference", [*forms, "latex"]
    if not other or figure != other or form not in forms:
        offer = f", or {other} as {', '.join(forms)}" if other else ""
        raise HanVizError(f"There is no {figure} as {form}. Ask for the heatmap{offer}.")


def _explanations(result: Result) -> tuple[Explanation, ...]:
    if isinstance(result, Comparison):
        return result.first, result.second
    return (result,) if isinstance(result, Explanation) else result.explanations
