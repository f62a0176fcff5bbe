"""Highlighted HTML: one file that needs nothing else."""

import base64
import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from han_viz.errors import HanVizError
from han_viz.render.heatmap import heatmap
from han_viz.render.markup import fill, static
from han_viz.render.matrix import matrix
from han_viz.render.rows import whole
from han_viz.render.shading import View, shade
from han_viz.render.summaries import hop_table, verdict
from han_viz.render.wording import CAVEAT
from han_viz.results.explanation import Explanation
from han_viz.results.notices import notices


class Section(NamedTuple):
    """One model's part of a file."""

    seen: Explanation
    view: View | None = None
    description: str = ""


def to_html(seen: Explanation) -> str:
    """A whole page with the verdict, the heatmap, the sentence bars and, for SASE, the matrix.

    Save it as UTF-8. It opens offline and asks for nothing outside.
    """
    if not isinstance(seen, Explanation):
        raise HanVizError("to_html takes an Explanation, as from model.explain(text).")
    return to_page([Section(seen)])


def to_page(sections: Sequence[Section]) -> str:
    script = static("words.js") + Markup("attachWords(document.body);")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return str(
        fill(
            "page",
            names=", ".join(section.seen.model.name for section in sections),
            sections=[*map(_section, sections)],
            style=static("pictures.css") + static("page.css"),
            script=script,
            script_digest=digest,
            caveat=CAVEAT,
        )
    )


def to_fragment(seen: Explanation) -> str:
    """For a notebook: no script, and no style that reaches outside it."""
    return str(fill("fragment", style=static("pictures.css"), section=_section(Section(seen))))


def _section(section: Section) -> Markup:
    seen = section.seen
    shading = shade(seen, section.view)
    return fill(
        "section",
        verdict=verdict(seen, section.description),
        notices=notices(seen),
        heatmap=heatmap(seen, shading, whole(seen)),
        hops=hop_table(seen, shading.hop) if seen.hops else None,
        matrix=matrix(seen) if seen.hops else None,
    )
