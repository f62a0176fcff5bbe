"""How far two models agree over a whole table."""

import html
import json
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pandas as pd


class Similarity(NamedTuple):
    """How alike two models' attention is on one text, as `han_viz.compare` measures it."""

    rank_correlation: float | None
    top_overlap: float | None
    jensen_shannon: float | None


def mean_similarity(texts: Sequence[Similarity]) -> Similarity:
    """Each figure's mean over the texts that have it."""
    columns = ([text[at] for text in texts] for at in range(len(Similarity._fields)))
    given = ([value for value in column if value is not None] for column in columns)
    return Similarity(*(fmean(values) if values else None for values in given))


class Difference(NamedTuple):
    row: Hashable  # its number in a file, or its index in a DataFrame
    text: str
    first: str
    second: str
    verdict_gap: float | None  # half the summed differences of the probabilities: 0 to 1
    similarity: Similarity


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """How far two models agree over a table, from `han_viz.compare_models`."""

    first: str
    second: str
    count: int  # the texts that both could read
    same_verdict: float | None  # their share; None if the models have no label in common
    unread_lines: tuple[int, ...]
    pictured: int  # the random sample of texts that the next three are means over
    rank_correlation: float | None
    top_overlap: float | None
    jensen_shannon: float | None
    notices: tuple[str, ...] = ()
    differences: Sequence[Difference] = field(repr=False, compare=False)

    def __str__(self) -> str:
        def number(value: float | None, form: str) -> str:
            return "-" if value is None else format(value, form)

        return (
            f"{self.first} and {self.second} on {self.count:,} texts: the same verdict on "
            f"{number(self.same_verdict, '.1%')}. Their attention on {self.pictured:,}: rank "
            f"correlation {number(self.rank_correlation, '.2f')}, top words in common "
            f"{number(self.top_overlap, '.0%')}, distance {number(self.jensen_shannon, '.2f')}."
        )

    def to_frame(self) -> "pd.DataFrame":
        """The sample, and the widest gaps of the whole table. Those that differ most come first."""
        import pandas as pd

        rows = [(*each[:-1], *each.similarity) for each in self.differences]
        frame = pd.DataFrame(rows, columns=[*Difference._fields[:-1], *Similarity._fields])
        return frame.set_index("row").sort_values(
            ["verdict_gap", "jensen_shannon"], ascending=False
        )

    def to_json(self) -> str:
        """Every figure and notice, as a JSON object."""
        found = {name: value for name, value in vars(self).items() if name != "differences"}
        return json.dumps(found, ensure_ascii=False)

    def _repr_html_(self) -> str:
        top = self.to_frame().head(10)
        table = top.assign(
            text=[t if len(t) < 200 else f"{t[:200]}…" for t in top["text"]]
        ).to_html(float_format="{:.2f}".format)
        summary = "<br>".join(map(html.escape, [str(self), *self.notices]))
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{summary}</p>{table}</div>'
