"""Highlighted HTML: one file that needs nothing else."""

import base64
import hashlib
from collections.abc import Callable, Sequence
from typing import NamedTuple, get_args

from markupsafe import Markup

from han_viz.errors import HanVizError
from han_viz.i18n import _, page_language
from han_viz.render.agreement import agreement, differing_table
from han_viz.render.heatmap import heatmap
from han_viz.render.many import many_pictures
from han_viz.render.markup import fill, static, styles
from han_viz.render.matrix import matrix
from han_viz.render.pairs import SIDES, PairView, paired_heatmaps, shadings
from han_viz.render.print_style import many_title, named_notes, pair_title
from han_viz.render.rows import whole
from han_viz.render.scores import report_fragment
from han_viz.render.shading import View, shade
from han_viz.render.summaries import hop_table, lean_summary, verdict
from han_viz.render.wording import CAVEAT
from han_viz.results.aims import aim_title
from han_viz.results.comparison import Comparison
from han_viz.results.explanation import Explanation, has_evidence
from han_viz.results.many import MultiComparison
from han_viz.results.notices import gradients_notice, notices
from han_viz.results.report import Report

Result = Explanation | Comparison | MultiComparison
_NO_SCRIPT = Markup()


class Section(NamedTuple):
    """One model's part of a file."""

    explanation: Explanation
    view: View | None = None
    description: str = ""


def to_html(seen: Result) -> str:
    """A whole page with the verdict, the heatmap, the sentence bars and, for SASE, the matrix.

    For a comparison: both verdicts, the figures, both heatmaps and their difference. For many
    models: the heatmap with its slider, or their mean and agreement.
    Save it as UTF-8. It opens offline and asks for nothing outside.
    """
    if not isinstance(seen, Result):
        raise HanVizError(
            "to_html takes an Explanation or a Comparison, as from model.explain(text), "
            "or a MultiComparison."
        )
    return result_page(seen)


def result_page(result: Result, view: View | None = None) -> str:
    """`view` is what it opens on. By default that is the evidence, if there is any."""
    if isinstance(result, Comparison):
        return comparison_page(result, view=view)
    if isinstance(result, MultiComparison):
        player = static("many.js") + Markup("attachPlayers(document.body);")
        return html_page(many_title(result), [_many(result, view)], player)
    return to_page([Section(result, view)])


def to_page(sections: Sequence[Section]) -> str:
    names = ", ".join(section.explanation.model.name for section in sections)
    return html_page(_("Attention of {names}", names=names), [*map(_section, sections)])


def comparison_page(
    comparison: Comparison, descriptions: Sequence[str] = ("", ""), view: View | None = None
) -> str:
    return html_page(pair_title(comparison), [_comparison(comparison, descriptions, view)])


def to_fragment(result: Result | Report) -> str:
    """For a notebook: no script, and no style that reaches outside it."""
    if isinstance(result, Report):
        section = report_fragment(result)
    elif isinstance(result, Comparison):
        section = _comparison(result)
    elif isinstance(result, MultiComparison):
        section = _many(result)
    else:
        section = _section(Section(result))
    return str(fill("fragment", style=styles(), section=section))


def html_page(title: str, sections: Sequence[Markup], more_script: Markup = _NO_SCRIPT) -> str:
    script = static("words.js") + Markup("attachWords(document.body);") + more_script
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
            caveat=_(CAVEAT),
        )
    )


def all_notices(explanation: Explanation) -> list[str]:
    """For a picture of several models, whose legend has no room for each one's."""
    return [*notices(explanation), *filter(None, [gradients_notice(explanation)])]


def _switched(
    explanation: Explanation, view: View | None, pictures: Callable[[bool], list[Markup]]
) -> list[Markup]:
    """`pictures` draws evidence, or else attention. With evidence, both go behind a switch."""
    if not has_evidence(explanation):
        return pictures(False)
    switch = fill(
        "switch",
        title=aim_title(explanation),
        evidence=pictures(True),
        attention=pictures(False),
        is_second=view not in (None, "evidence"),
    )
    return [switch]


def _section(section: Section) -> Markup:
    explanation, view = section.explanation, section.view

    def pictures(evidence: bool) -> list[Markup]:
        plain = "balanced" if view is None or view == "evidence" else view
        shading = shade(explanation, "evidence" if evidence else plain)
        parts = [heatmap(explanation, shading, whole(explanation))]
        if evidence and explanation.base_log_odds is not None:
            parts.insert(0, lean_summary(explanation))
        if explanation.hops and not evidence:
            parts += [hop_table(explanation, shading.hop), matrix(explanation)]
        elif explanation.hop_evidence:
            parts.append(matrix(explanation, is_signed=True))
        return parts

    return fill(
        "section",
        verdict=verdict(explanation, section.description),
        notices=notices(explanation),
        parts=_switched(explanation, view, pictures),
    )


def _comparison(
    comparison: Comparison, descriptions: Sequence[str] = ("", ""), view: View | None = None
) -> Markup:
    both, page = (comparison.first, comparison.second), whole(comparison.aligned[0])

    def pictures(evidence: bool) -> list[Markup]:
        pair = shadings(comparison, evidence=evidence)
        heatmaps = (paired_heatmaps(comparison, pair, each, page) for each in get_args(PairView))
        return [*heatmaps, differing_table(comparison, pair)]

    return fill(
        "comparison",
        verdicts=[*map(verdict, both, descriptions, SIDES)],
        notices=named_notes(SIDES, map(all_notices, both)),
        parts=[agreement(comparison), *_switched(comparison.aligned[0], view, pictures)],
    )


def _many(many: MultiComparison, view: View | None = None) -> Markup:
    def pictures(evidence: bool) -> list[Markup]:
        # With no evidence to compare, asking for it is what gets the reason said.
        return [many_pictures(many, whole(many.aligned[0]), evidence=evidence or not many.evidence)]

    return fill(
        "section",
        verdict="",
        notices=named_notes(many.names, map(all_notices, many.explanations)),
        parts=_switched(many.aligned[0], view, pictures),
    )
