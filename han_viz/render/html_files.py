"""Highlighted HTML: one file that needs nothing else."""

import base64
import hashlib
from collections.abc import Sequence
from typing import NamedTuple, get_args

from markupsafe import Markup

from han_viz.errors import HanVizError
from han_viz.render.agreement import agreement, differing_table
from han_viz.render.heatmap import heatmap
from han_viz.render.markup import fill, static, styles
from han_viz.render.matrix import matrix
from han_viz.render.pairs import SIDES, PairView, paired_heatmaps, shadings
from han_viz.render.rows import whole
from han_viz.render.shading import View, shade
from han_viz.render.summaries import hop_table, verdict
from han_viz.render.wording import CAVEAT
from han_viz.results.comparison import Comparison
from han_viz.results.explanation import Explanation, has_evidence
from han_viz.results.notices import notices


class Section(NamedTuple):
    """One model's part of a file."""

    explanation: Explanation
    view: View | None = None
    description: str = ""
    before: Explanation | None = None  # if words are struck out


def to_html(seen: Explanation | Comparison) -> str:
    """A whole page with the verdict, the heatmap, the sentence bars and, for SASE, the matrix.

    For a comparison: both verdicts, the figures, both heatmaps and their difference.
    Save it as UTF-8. It opens offline and asks for nothing outside.
    """
    if isinstance(seen, Comparison):
        return comparison_page(seen)
    if not isinstance(seen, Explanation):
        raise HanVizError(
            "to_html takes an Explanation or a Comparison, as from model.explain(text)."
        )
    return to_page([Section(seen)])


def to_page(sections: Sequence[Section]) -> str:
    names = ", ".join(section.explanation.model.name for section in sections)
    return html_page(f"Attention of {names}", [*map(_section, sections)])


def comparison_page(comparison: Comparison, descriptions: Sequence[str] = ("", "")) -> str:
    title = f"{comparison.first.model.name} compared with {comparison.second.model.name}"
    return html_page(title, [_comparison(comparison, descriptions)])


def to_fragment(explanation: Explanation | Comparison) -> str:
    """For a notebook: no script, and no style that reaches outside it."""
    section = (
        _comparison(explanation)
        if isinstance(explanation, Comparison)
        else _section(Section(explanation))
    )
    return str(fill("fragment", style=styles(), section=section))


def html_page(title: str, sections: Sequence[Markup]) -> str:
    script = static("words.js") + Markup("attachWords(document.body);")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return str(
        fill(
            "page",
            title=title,
            sections=sections,
            style=styles() + static("page.css"),
            script=script,
            script_digest=digest,
            caveat=CAVEAT,
        )
    )


def _section(section: Section) -> Markup:
    explanation = section.explanation
    shading = shade(explanation, "balanced" if section.view in (None, "evidence") else section.view)
    words = heatmap(explanation, shading, whole(explanation))
    if has_evidence(explanation):
        evidence = heatmap(explanation, shade(explanation, "evidence"), whole(explanation))
        words = fill("switch", evidence=[evidence], attention=[words])
    return fill(
        "section",
        verdict=verdict(explanation, section.description, before=section.before),
        notices=notices(section.before or explanation),
        heatmap=words,
        hops=hop_table(explanation, shading.hop) if explanation.hops else None,
        matrix=matrix(explanation) if explanation.hops else None,
    )


def _comparison(comparison: Comparison, descriptions: Sequence[str] = ("", "")) -> Markup:
    both, page = (comparison.first, comparison.second), whole(comparison.aligned[0])

    def pictures(*, evidence: bool) -> list[Markup]:
        pair = shadings(comparison, evidence=evidence)
        heatmaps = (paired_heatmaps(comparison, pair, view, page) for view in get_args(PairView))
        return [*heatmaps, differing_table(comparison, pair)]

    parts = pictures(evidence=False)
    if all(map(has_evidence, both)):
        parts = [fill("switch", evidence=pictures(evidence=True), attention=parts)]
    return fill(
        "comparison",
        verdicts=[*map(verdict, both, descriptions, SIDES)],
        notices=[
            f"{side}: {notice}"
            for side, explanation in zip(SIDES, both, strict=True)
            for notice in notices(explanation)
        ],
        parts=[agreement(comparison), *parts],
    )
