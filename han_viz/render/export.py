"""Highlighted HTML: one file that needs nothing else."""

import base64
import hashlib
from collections.abc import Sequence
from typing import NamedTuple, get_args

from markupsafe import Markup

from han_viz.errors import HanVizError
from han_viz.render.agreement import agreement, differing_table
from han_viz.render.heatmap import heatmap
from han_viz.render.markup import fill, static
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

    seen: Explanation
    view: View | None = None
    description: str = ""
    before: Explanation | None = None  # if words are struck out


class Entry(NamedTuple):
    """One row of a report."""

    line: int
    label: str
    found: Sequence[Explanation | str]  # from each model; or why it could not read the text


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
    names = ", ".join(section.seen.model.name for section in sections)
    return _page(f"Attention of {names}", [*map(_section, sections)])


def comparison_page(comparison: Comparison, descriptions: Sequence[str] = ("", "")) -> str:
    title = f"{comparison.first.model.name} compared with {comparison.second.model.name}"
    return _page(title, [_comparison(comparison, descriptions)])


def report_page(title: str, entries: Sequence[Entry]) -> str:
    def parts(seen: Explanation | str) -> list[Markup]:
        if isinstance(seen, str):
            return [Markup('<p class="hv-notice">{}</p>').format(seen)]
        return [verdict(seen), heatmap(seen, shade(seen), whole(seen))]

    drawn = ([part for seen in entry.found for part in parts(seen)] for entry in entries)
    return _page(
        title, [fill("entry", entry=e, parts=p) for e, p in zip(entries, drawn, strict=True)]
    )


def to_fragment(seen: Explanation | Comparison) -> str:
    """For a notebook: no script, and no style that reaches outside it."""
    section = _comparison(seen) if isinstance(seen, Comparison) else _section(Section(seen))
    return str(fill("fragment", style=static("pictures.css"), section=section))


def _page(title: str, sections: Sequence[Markup]) -> str:
    script = static("words.js") + Markup("attachWords(document.body);")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return str(
        fill(
            "page",
            title=title,
            sections=sections,
            style=static("pictures.css") + static("page.css"),
            script=script,
            script_digest=digest,
            caveat=CAVEAT,
        )
    )


def _section(section: Section) -> Markup:
    seen = section.seen
    shading = shade(seen, "balanced" if section.view in (None, "evidence") else section.view)
    words = heatmap(seen, shading, whole(seen))
    if has_evidence(seen):
        evidence = heatmap(seen, shade(seen, "evidence"), whole(seen))
        words = fill("switch", evidence=[evidence], attention=[words])
    return fill(
        "section",
        verdict=verdict(seen, section.description, before=section.before),
        notices=notices(section.before or seen),
        heatmap=words,
        hops=hop_table(seen, shading.hop) if seen.hops else None,
        matrix=matrix(seen) if seen.hops else None,
    )


def _comparison(comparison: Comparison, descriptions: Sequence[str] = ("", "")) -> Markup:
    both, page = (comparison.first, comparison.second), whole(comparison._aligned[0])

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
            for side, seen in zip(SIDES, both, strict=True)
            for notice in notices(seen)
        ],
        parts=[agreement(comparison), *parts],
    )
