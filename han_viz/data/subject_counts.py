"""Subjects counted over the rows that pass a filter: in all, by group, and over time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np

from han_viz.data.mentions import Mentions, Subject
from han_viz.data.slices import Mask, Slice
from han_viz.data.surges import find_surges
from han_viz.data.word_index import Numbers
from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.model import explainer_of
from han_viz.results.explanation import Explanation
from han_viz.results.subjects import (
    SIDES,
    Overview,
    Quote,
    Share,
    Side,
    SubjectCounts,
    SubjectDetail,
    Surge,
    Trend,
    TrendLine,
    Where,
    group_title,
)

_WATCHED_SUBJECTS, _MOST_WATCHED_GROUPS = 100, 500  # for surges, beside the themes
_SHOWN_GROUPS, _QUOTES = 12, 3
_LISTED, _DETAILED = 12, 4  # subjects on the page to send on, beside the themes


@dataclass(frozen=True, eq=False)
class SubjectCounter:
    """Counts `subjects` in the rows that are `among` and in the groups `where`.

    The two are apart so that a chosen group can still be set against the others.
    """

    mentions: Mentions
    subjects: Sequence[Subject]
    slices: Sequence[Slice]
    among: Mask
    where: Where = field(default_factory=dict)
    chosen_group: Slice | None = None  # by default, the column with the surest surge

    def _rows(self, *ignored: Slice | None) -> Mask:
        """The rows that pass, were there no filter on the `ignored` columns."""
        rows = self.among & self.mentions.is_read
        for column in self.slices:
            if column.key in self.where and column not in ignored:
                rows &= column.having(self.where[column.key])
        return rows

    @cached_property
    def rows(self) -> Mask:
        return self._rows()

    @cached_property
    def time(self) -> Slice | None:
        candidates = [self.chosen_group, *self.slices]
        return next((column for column in candidates if column and column.is_time), None)

    @cached_property
    def _watched(self) -> list[Slice]:
        """The columns whose groups are set against one another."""
        if self.chosen_group:
            return [self.chosen_group]
        found = [
            column
            for column in self.slices
            if 1 < len(column.groups) <= min(_MOST_WATCHED_GROUPS, len(self.among) / 5)
            and not (column.is_time or column.is_verdict)
        ]
        return found or ([self.time] if self.time else [])

    @cached_property
    def surges(self) -> list[Surge]:
        """The surges in the groups and periods that pass the filter, the surest first."""
        named = [subject for subject in self.subjects if not subject.is_complaint]
        named = named[: sum(bool(subject.words) for subject in named) + _WATCHED_SUBJECTS]
        complaints = {subject.name: subject for subject in self.subjects if subject.is_complaint}
        blamed = {
            subject.name: self.mentions.rows_of(subject.clauses, "negative")
            for subject in [*named, *complaints.values()]
        }
        columns = [(column, self._rows(column, self.time)) for column in self._watched]
        surges, found = find_surges(blamed, columns, self.time, self.where), []
        for surge in surges:
            if surge.subject in complaints:
                noun = self._named_with(complaints[surge.subject], surge.where, named)
                if any((other.subject, other.where) == (noun, surge.where) for other in surges):
                    continue  # that surge tells the same
                surge = surge._replace(is_complaint=True, named_with=noun)
            found.append(surge)
        return found

    def _named_with(self, complaint: Subject, where: Where, named: Sequence[Subject]) -> str:
        """The subject that shares most clauses with a word there, if it shares a good part."""
        clauses = self._clauses(complaint, self._rows_at(where))
        shared = {each.name: len(np.intersect1d(each.clauses, clauses)) for each in named}
        name = max(shared, key=shared.__getitem__, default="")
        return name if name and 3 * shared[name] >= len(clauses) else ""

    def _rows_at(self, where: Where) -> Mask:
        """The rows that pass, and are also in these groups."""
        rows = self.rows.copy()
        for column in self.slices:
            if column.key in where:
                rows &= column.having(where[column.key])
        return rows

    def _clauses(self, subject: Subject, rows: Mask) -> Numbers:
        return subject.clauses[rows[self.mentions.row_of(subject.clauses)]]

    @cached_property
    def group(self) -> Slice | None:
        for surge in self.surges[:1]:
            return next(column for column in self._watched if column.key in surge.where)
        return next(iter(self._watched), None)

    @cached_property
    def _shown_groups(self) -> list[int]:
        """The groups to show: the latest periods, or those with a surge and then the largest."""
        if (group := self.group) is None:
            return []
        sizes = group.count(self.rows)
        present: list[int] = np.flatnonzero(sizes).tolist()
        if group.is_time:
            return present[-_SHOWN_GROUPS:]
        flagged = {name for surge in self.surges for name in surge.where.get(group.key, ())}
        present.sort(key=lambda place: (group.groups[place] not in flagged, -sizes[place]))
        return sorted(present[:_SHOWN_GROUPS])

    def _found(self, subject: Subject, side: Side | None, rows: Mask) -> Numbers:
        found = self.mentions.rows_of(subject.clauses, side)
        return found[rows[found]]

    def counts(self, subject: Subject) -> SubjectCounts:
        named, blamed, praised = (self._found(subject, side, self.rows) for side in (None, *SIDES))
        by_group = self.group.count(blamed)[self._shown_groups].tolist() if self.group else []
        return SubjectCounts(
            subject.name, subject.words, len(named), len(blamed), len(praised), by_group
        )

    @cached_property
    def ranked(self) -> list[Subject]:
        """Subjects with a surge, then themes, then the others by their texts."""
        surging = [*dict.fromkeys(surge.subject for surge in self.surges)]
        texts = {each.name: len(self._found(each, None, self.rows)) for each in self.subjects}

        def order(subject: Subject) -> tuple[int, bool, int]:
            place = surging.index(subject.name) if subject.name in surging else len(surging)
            return place, not subject.words, -texts[subject.name]

        shown = [each for each in self.subjects if not each.is_complaint or each.name in surging]
        return sorted((each for each in shown if each.words or texts[each.name]), key=order)

    def overview(self, most: int) -> Overview:
        """The first `most` subjects, by group."""
        total, counts = int(self.rows.sum()), [*map(self.counts, self.ranked[:most])]
        if (group := self.group) is None:
            return Overview(total, counts, self.surges)
        sizes = group.count(self.rows)
        groups = [(group.groups[place], int(sizes[place])) for place in self._shown_groups]
        hidden = int(np.count_nonzero(sizes)) - len(groups)
        return Overview(total, counts, self.surges, group.key, group.name, groups, hidden)

    def detail(self, subject: Subject, side: Side | None, at: Where) -> SubjectDetail:
        """A subject's trend and quotes: in the groups `at`, or else where it surges."""
        if not at and side != "positive":
            at = next((each.where for each in self.surges if each.subject == subject.name), {})
            side = "negative" if at else side
        counts, rows = self.counts(subject), self._rows_at(at)
        return SubjectDetail(
            counts, self._trend(subject, at), self._quotes(subject, side, rows), at
        )

    def summary(self) -> tuple[Overview, list[SubjectDetail]]:
        """What the page to send on holds: every theme, and the first few other subjects."""
        nouns = [subject.name for subject in self.ranked if not subject.words]
        detailed = [each for each in self.ranked if each.words or each.name in nouns[:_DETAILED]]
        overview = self.overview(len(self.ranked) - len(nouns) + _LISTED)
        return overview, [self.detail(subject, None, {}) for subject in detailed]

    def _trend(self, subject: Subject, at: Where) -> Trend | None:
        """One group's blame against that of the others; or, of all groups, blame and praise."""
        if (time := self.time) is None or len(time.positions) < 2:
            return None

        def shares(side: Side, rows: Mask) -> list[Share]:
            counts, totals = time.count(self._found(subject, side, rows)), time.count(rows)
            return [*map(Share, counts.tolist(), totals.tolist())][: len(time.positions)]

        chosen = {**self.where, **at}
        column = next((c for c in self._watched if c.key in chosen and c is not time), None)
        if column is None:
            titles: dict[Side, str] = {"negative": _("Blame"), "positive": _("Praise")}
            lines = [TrendLine(titles[s], s, {}, shares(s, self._rows(time))) for s in SIDES]
        else:
            rows, groups = self._rows(column, time), chosen[column.key]
            inside = column.having(groups)
            others = {column.key: [group for group in column.groups if group not in groups]}
            title = _("Blame: {group}", group=", ".join(map(group_title, groups)))
            lines = [
                TrendLine(
                    title, "negative", {column.key: groups}, shares("negative", rows & inside)
                ),
                TrendLine(
                    _("Elsewhere"), "negative", others, shares("negative", rows & ~inside), True
                ),
            ]
        return Trend(time.key, time.groups[: len(time.positions)], time.positions, lines)

    def _quotes(self, subject: Subject, side: Side | None, rows: Mask) -> list[Quote]:
        """Quotes of one side; or two of the commoner side and one of the other, if it has any."""
        sides = [side] if side else [*SIDES]
        sides.sort(key=lambda each: -len(self._found(subject, each, rows)))
        clauses = self._clauses(subject, rows)
        found = [
            [(each, *said) for said in islice(self.mentions.quotes(clauses, each), _QUOTES)]
            for each in sides
        ]
        commoner, rarer = found[0], found[1] if len(found) > 1 else []
        chosen = (commoner[: _QUOTES - 1] + rarer[:1] + commoner[_QUOTES - 1 :] + rarer[1:])[
            :_QUOTES
        ]
        return [
            Quote(self.mentions.rows[row].line, each, self._with_phrases(said))
            for each, row, said in chosen
        ]

    def _with_phrases(self, text: str) -> Explanation | str:
        try:
            return explainer_of(self.mentions.model, text).explain("phrases")
        except HanVizError:  # such as a clause in English, out of a Korean text
            return text
