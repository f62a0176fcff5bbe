"""HTML that needs nothing else: a whole page, or a notebook's output."""

import base64
import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from han_viz.errors import HanVizError
from han_viz.i18n import _, page_language
from han_viz.render.browser import drawing_json, viewer_script, viewer_styles, viewer_version
from han_viz.render.draw import draw
from han_viz.render.drawing import Drawing, Grid, Result, Span, View
from han_viz.render.layers import Words, all_layers
from han_viz.render.markup import fill, static, styles
from han_viz.render.paper import Paper
from han_viz.render.scores import report_fragment
from han_viz.render.svg import chart_svg, heatmap_svg
from han_viz.render.wording import CAVEAT
from han_viz.results.explanation import Explanation
from han_viz.results.report import Report

_USUAL_VIEW = View()


def to_html(result: Result | Report) -> str:
    """A whole page of a result, with the viewer's switches.

    Args:
        result: An explanation, a comparison of two or many, or a report.

    Returns:
        The page's source, to be saved as UTF-8. It opens offline, asks for nothing outside, and
        shows a static picture where scripts do not run.
    """
    if isinstance(result, Report):
        return html_page(result.model, [report_fragment(result)])
    if not isinstance(result, Result):
        raise HanVizError(
            "to_html takes an Explanation, as from model.explain(text), a Comparison, "
            "a MultiComparison or a Report."
        )
    return drawing_page(draw(result))


def drawing_page(drawing: Drawing, view: View = _USUAL_VIEW) -> str:
    """A whole page, which opens in this view."""
    return html_page(drawing.title, [embedded(drawing, view)])


def html_page(title: str, sections: Sequence[Markup], script: Markup | None = None) -> str:
    """A page of these sections. Its policy lets only `script` run, by default the viewer's."""
    has_viewer = any(f"<{_element_name()} " in section for section in sections)
    if script is None:
        script = _script() if has_viewer else Markup()
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return str(
        fill(
            "page",
            title=title,
            language=page_language.get(),
            sections=sections,
            style=styles() + static("page.css"),
            script=script,
            script_digest=digest,
            caveat=_(CAVEAT) if has_viewer else "",
        )
    )


def embedded(drawing: Drawing, view: View = _USUAL_VIEW) -> Markup:
    """A viewer for `html_page`, which holds the static pictures until its script has run."""
    return _element(drawing, view, Markup("\n".join(_static_pictures(drawing, view))))


def to_fragment(result: Result | Report) -> str:
    """A notebook's output. No style of it reaches outside it."""
    if isinstance(result, Report):
        return str(fill("fragment", style=styles(), section=report_fragment(result), script=""))
    drawing = draw(result)
    # An untrusted notebook loses its scripts and inline SVG, but keeps its images.
    image = Markup('<img alt="{}" src="data:image/svg+xml;base64,{}">')
    images = Markup("\n").join(
        image.format(drawing.title, base64.b64encode(svg.encode()).decode())
        for svg in _static_pictures(drawing, _USUAL_VIEW)
    )
    viewer = _element(drawing, _USUAL_VIEW, images)
    return str(fill("fragment", style="", section=viewer, script=_script()))


def quote(explanation: Explanation, start: int = 0, end: int | None = None) -> Markup:
    """A stretch of the text as shaded words, to stand inside an element of the class "hv"."""
    words = Words(explanation)
    layers = all_layers(words)
    layer = layers.get("evidence") or next(iter(layers.values()))
    text, end = explanation.text, len(explanation.text) if end is None else end
    joined = {index for phrase in layer.phrases for index in phrase[1:]}
    spans, cursor = list[Span](), start
    for index in words.within(start, end):
        word, shade = words.words[index], layer.shade(index)
        stop = min(word.end, end)
        if index in joined and spans:
            spans[-1] = Span(spans[-1].text + text[cursor:stop], shade)
        else:
            spans += [
                Span(text[cursor : word.start]),
                Span(text[max(start, word.start) : stop], shade),
            ]
        cursor = stop
    shaded = Markup('<span class="hv-word hv-{}" style="--shade:{:.2f}">{}</span>')
    return Markup("").join(
        shaded.format(layer.scale.colour(shade), abs(shade), piece) if shade else piece
        for piece, shade, _mark in [*spans, Span(text[cursor:end])]
    )


def _static_pictures(drawing: Drawing, view: View) -> list[str]:
    panels = drawing.shown_panels(view)
    groups = [panels] if len(panels) <= 2 else [[panel] for panel in panels]
    pictures = [heatmap_svg(drawing, view, Paper(), group) for group in groups]
    for chart in drawing.shown_charts(view):
        has_peaks = isinstance(chart, Grid) and bool(chart.peaks)
        pictures.append(chart_svg(drawing, chart, Paper(), is_whole=not has_peaks))
    return pictures


def _element(drawing: Drawing, view: View, static_pictures: Markup) -> Markup:
    content = {"drawing": drawing_json(drawing), "view": asdict(view)}
    written = htmlsafe_json_dumps(content, ensure_ascii=False, separators=(",", ":"))
    element = Markup("<{0} data-content='{1}'><div class=\"hv-static\">{2}</div></{0}>")
    return element.format(_element_name(), written, static_pictures)


def _element_name() -> str:
    return f"han-viz-{viewer_version()}"


@cache
def _script() -> Markup:
    start = f"defineElement({json.dumps(_element_name())}, {json.dumps(viewer_styles())});"
    return Markup(f'(() => {{\n"use strict";\n{viewer_script()}\n{start}\n}})();')
