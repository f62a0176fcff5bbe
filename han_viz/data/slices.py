"""A table's columns as slices: each puts every row in one group."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from han_viz.data.corpus import Corpus, Row
from han_viz.data.word_index import Numbers
from han_viz.i18n import _
from han_viz.labels import fold, match_labels, tidy

Mask = NDArray[np.bool_]
Period = Literal["month", "week"]

_MOST_NUMBERS = 200  # a column with more different numbers holds amounts, and not names
_DATED_SHARE = 0.9
_YEARS = range(1970, 2100)
_CLOCK = re.compile(r"(?:[T ]|오전|오후)+\d{1,2}:\d\d.*")
_BETWEEN_FIELDS = re.compile(r"[\W년월일]+")
_DATE_FORMATS = (
    *("%Y-%m-%d", "%m-%d-%Y", "%d-%m-%Y", "%Y%m%d", "%Y-%m"),
    *("%b-%d-%Y", "%B-%d-%Y", "%d-%b-%Y", "%d-%B-%Y"),
)
_SHORT_DATE_FORMATS = ("%m-%d-%y", "%d-%m-%y")  # only with slashes: 1.2.10 is a version


@dataclass(frozen=True, eq=False)
class Slice:
    key: str  # unlike the name, it is never that of another slice
    name: str
    groups: Sequence[str]  # in order; rows with a blank cell are in the group ""
    codes: Numbers  # each row's group
    positions: Sequence[int] = ()  # for dates: where each group but the blank is in time
    period: Period | None = None  # for dates: what a group is
    is_verdict: bool = False  # its groups are ratings or labels, so they differ in blame anyway
    notice: str = ""

    @property
    def is_time(self) -> bool:
        return bool(self.positions)

    def having(self, groups: Sequence[str]) -> Mask:
        """Whether each row is in one of these groups."""
        wanted = {*groups}
        return np.array([group in wanted for group in self.groups], bool)[self.codes]

    def count(self, rows: Mask | Numbers) -> Numbers:
        """How many of these rows are in each group."""
        return np.bincount(self.codes[rows], minlength=len(self.groups))


def table_slices(corpus: Corpus, rows: Sequence[Row], period: Period | None = None) -> list[Slice]:
    """A slice for each column but the text. With no `period`, dates go by what suits their span."""
    found = []
    for place, name in enumerate(corpus.table.columns):
        if place != corpus.text:
            key, cells = f"column {place}", [str(row.cells[place]) for row in rows]
            found.append(
                date_slice(key, name, cells, period)
                or _range_slice(key, name, cells)
                or value_slice(key, name, cells, is_label=place == corpus.label)
            )
    return found


def value_slice(key: str, name: str, cells: Sequence[str], *, is_label: bool = False) -> Slice:
    """A group for each value. Spellings that differ only in case or spaces are one value."""
    spellings: dict[str, str] = {}
    names = {cell: spellings.setdefault(fold(cell), tidy(cell)) for cell in dict.fromkeys(cells)}
    groups = sorted(spellings.values(), key=_order)
    numbers = {group: number for number, group in enumerate(groups)}
    codes = np.array([numbers[names[cell]] for cell in cells], np.intp)
    is_rating = len(groups) < 50 and any(match_labels(groups, ["negative", "positive"]).values())
    return Slice(key, name, groups, codes, is_verdict=is_label or is_rating)


def _order(group: str) -> tuple[int, float, str]:
    """Numbers by size, then words, then the blank."""
    if re.fullmatch(r"[+-]?[0-9]+(?:\.[0-9]+)?", group):
        return 0, float(group), group
    return 1 if group else 2, 0, fold(group)


def _range_slice(key: str, name: str, cells: Sequence[str]) -> Slice | None:
    """Quartiles, if the cells are many different numbers."""
    filled = pd.Series(cells).str.strip().ne("")
    numbers = pd.to_numeric(pd.Series(cells), errors="coerce")
    if not np.isfinite(numbers[filled]).all() or numbers.nunique() <= _MOST_NUMBERS:
        return None
    quartiles = pd.qcut(numbers, 4, labels=False, duplicates="drop")
    codes, _quartiles = pd.factorize(quartiles, sort=True, use_na_sentinel=False)
    ranges = numbers.groupby(codes).agg(["min", "max"]).to_numpy()
    groups = ["" if np.isnan(low) else f"{low:.10g} – {high:.10g}" for low, high in ranges]
    return Slice(key, name, groups, codes)


def date_slice(key: str, name: str, cells: Sequence[str], period: Period | None) -> Slice | None:
    """A group for each month or week, if nearly all of the filled cells are dates."""
    sample = [cell for cell in cells[:: len(cells) // 500 + 1] if cell.strip()]
    if not sample or max(map(len, sample)) > 40:
        return None
    formats = _DATE_FORMATS + _SHORT_DATE_FORMATS if "/" in sample[0] else _DATE_FORMATS
    fields = _date_fields(sample)
    read = {form: int(_dates(fields, form).notna().sum()) for form in formats}
    if max(read.values()) < _DATED_SHARE * len(sample):
        return None
    fields = _date_fields(cells)
    readings = [_dates(fields, form) for form in formats if read[form] == max(read.values())]
    dates = max(readings, key=lambda each: int(each.notna().sum()))
    if period is None:
        period = "month" if dates.max() - dates.min() > pd.Timedelta(days=100) else "week"
    codes, periods = pd.factorize(dates.dt.to_period("M" if period == "month" else "W"), sort=True)
    groups = [
        each.start_time.strftime("%Y-%m" if period == "month" else "%Y-%m-%d") for each in periods
    ]
    if (codes < 0).any():
        codes, groups = np.where(codes < 0, len(groups), codes), [*groups, ""]
    notice = ""
    if any(each.count() == dates.count() and not each.equals(dates) for each in readings):
        notice = _(
            "The dates in '{column}' are read with the month first. If the day comes first, "
            "write them as in 2026-03-31.",
            column=name,
        )
    return Slice(
        key, name, groups, codes, [each.ordinal for each in periods], period, notice=notice
    )


def _date_fields(cells: Sequence[str]) -> "pd.Series[str]":
    """Each cell without its time of day, and with a hyphen between its fields."""
    return pd.Series([_BETWEEN_FIELDS.sub("-", _CLOCK.sub("", cell)).strip("-") for cell in cells])


def _dates(fields: "pd.Series[str]", form: str) -> "pd.Series[pd.Timestamp]":
    if form == "%Y%m%d":
        fields = fields.where(fields.str.len() == 8)
    dates = pd.to_datetime(fields, format=form, errors="coerce")
    return dates.where(dates.dt.year.isin(_YEARS))
