"""What the texts of a table speak of, as counts: in all, by group, and over time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from han_viz.i18n import N_, _
from han_viz.results.explanation import Explanation

Side = Literal["negative", "positive"]
SIDES: tuple[Side, Side] = ("negative", "positive")

Where = Mapping[str, Sequence[str]]
"""Some of a table's rows: for the key of each slice, the groups that they are in."""

_BLAMED = N_(
    "“{subject}” is blamed in {count:,} of {total:,} texts ({share:.0%}), against {other:.0%} "
    "elsewhere."
)
_COMPLAINT = N_(
    "{count:,} of {total:,} texts ({share:.0%}) complain with the word “{subject}”, against "
    "{other:.0%} elsewhere."
)
_COMPLAINT_ABOUT = N_(
    "{count:,} of {total:,} texts ({share:.0%}) complain with the word “{subject}”, most often of "
    "“{noun}”, against {other:.0%} elsewhere."
)


class Share(NamedTuple):
    """A count of texts, out of a total."""

    texts: int
    total: int


class Surge(NamedTuple):
    """A group or a period that blames a subject more often than chance explains."""

    subject: str
    where: Where  # one group, one period, or one of each
    here: Share
    elsewhere: Share  # in the other groups at the same time, or else in the other periods
    p_value: float
    is_complaint: bool = False  # the subject is a word of complaint, such as "late"
    named_with: str = ""  # the subject that such a word is most often said of

    @property
    def title(self) -> str:
        return where_title(self.where)

    @property
    def finding(self) -> str:
        if not self.is_complaint:
            message = _BLAMED
        else:
            message = _COMPLAINT_ABOUT if self.named_with else _COMPLAINT
        return _(
            message,
            subject=self.subject,
            noun=self.named_with,
            count=self.here.texts,
            total=self.here.total,
            share=self.here.texts / self.here.total,
            other=self.elsewhere.texts / self.elsewhere.total,
        )

    def sentence(self) -> str:
        return f"{self.title}: {self.finding}"


class SubjectCounts(NamedTuple):
    name: str
    words: Sequence[str]  # those of a theme; none for a subject that was found
    texts: int
    negative: int
    positive: int
    by_group: Sequence[int]  # the texts that blame it, in each of the overview's groups


@dataclass(frozen=True)
class Overview:
    """The subjects of the texts that pass a filter."""

    total: int
    subjects: Sequence[SubjectCounts]
    surges: Sequence[Surge]  # the surest first
    slice_key: str = ""  # of the column that they are grouped by
    slice_name: str = ""
    groups: Sequence[tuple[str, int]] = ()  # those that are shown, each with its texts
    hidden_groups: int = 0


class TrendLine(NamedTuple):
    title: str
    side: Side
    where: Where
    shares: Sequence[Share]  # one for each period
    is_reference: bool = False  # it is there to compare the other line with


class Trend(NamedTuple):
    slice_key: str
    periods: Sequence[str]
    positions: Sequence[int]  # of the periods in time, which may have gaps
    lines: Sequence[TrendLine]


class Quote(NamedTuple):
    line: int
    side: Side
    text: Explanation | str  # with its phrases, if the model can give them


class SubjectDetail(NamedTuple):
    counts: SubjectCounts
    trend: Trend | None
    quotes: Sequence[Quote]
    where: Where  # the quotes are from


def group_title(group: str) -> str:
    return group or _("(blank)")


def where_title(where: Where) -> str:
    return ", ".join(group_title(group) for groups in where.values() for group in groups)
