"""The verdict, and the table of hops."""

from markupsafe import Markup

from han_viz.render.markup import fill
from han_viz.render.wording import architecture_name, token_label
from han_viz.results.explanation import Explanation
from han_viz.results.hops import hop_overlap, top_tokens

_TOP_WORDS = 3


def verdict(
    seen: Explanation, description: str = "", side: str = "", before: Explanation | None = None
) -> Markup:
    """`side` is its letter in a comparison; `before`, its verdict with nothing struck out."""
    architecture = architecture_name(seen.model.architecture)
    labels = [*seen.probabilities]
    if len(labels) > 2:  # two keep their places, so that a flip shows
        labels.sort(key=lambda label: -seen.probabilities[label])
    return fill(
        "verdict",
        seen=seen,
        labels=labels,
        architecture=architecture,
        description=description,
        side=side,
        before=before,
    )


def hop_table(seen: Explanation, chosen: int | None = None) -> Markup:
    """Each hop's top words over the whole text, and how much the hops overlap."""
    hops = seen.hops or ()
    tops = [
        [(token_label(seen, index), hop[index]) for index in top_tokens(hop, _TOP_WORDS)]
        for hop in hops
    ]
    return fill("hops", tops=tops, overlap=hop_overlap(hops), chosen=chosen)
