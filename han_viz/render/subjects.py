"""Subjects: what stands out, the table by group, a subject's trend and quotes, and their page."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup, escape

from han_viz.i18n import _, ngettext
from han_viz.render.html_files import html_page, quote
from han_viz.render.line_chart import Line, Point, line_chart
from han_viz.render.markup import fill
from han_viz.render.scores import remarks
from han_viz.render.wording import shorten
from han_viz.results.intervals import Estimate, share_of
from han_viz.results.subjects import (
    Overview,
    Share,
    SubjectCounts,
    SubjectDetail,
    Trend,
    TrendLine,
    group_title,
    where_title,
)

_SHOWN_SURGES, _MOST_TICKS = 3, 6
_DARKEST = 0.35  # of a cell's fill, so that a framed cell stands out among them


class _Cell(NamedTuple):
    group: str
    estimate: Estimate
    shade: float
    tip: str
    is_flagged: bool


def subject_table(overview: Overview, chosen: str = "", *, is_live: bool = True) -> Markup:
    """The surges, and each subject's counts. On a live page, every count lists its texts."""
    flagged = {
        (surge.subject, group)
        for surge in overview.surges
        for group in surge.where.get(overview.slice_key, ())
    }

    def estimates(subject: SubjectCounts) -> list[Estimate]:
        return [*map(share_of, subject.by_group, (total for _group, total in overview.groups))]

    # A cell is shaded by the low end of its interval, so that a few texts leave it pale.
    every = [each for row in overview.subjects for each in estimates(row)]
    darkest = max([0.1, *(each.low for each in every)])

    def cells(subject: SubjectCounts) -> Iterator[_Cell]:
        found = estimates(subject)
        for (group, total), count, each in zip(
            overview.groups, subject.by_group, found, strict=True
        ):
            tip = _tip(f"{subject.name}, {group_title(group)}", Share(count, total))
            yield _Cell(
                group, each, _DARKEST * each.low / darkest, tip, (subject.name, group) in flagged
            )

    return fill(
        "table/subjects",
        overview=overview,
        surges=overview.surges[:_SHOWN_SURGES],
        chosen=chosen,
        is_live=is_live,
        longest=max([1, *(max(each.negative, each.positive) for each in overview.subjects)]),
        cells=cells,
        highest=max((each.high for each in every), default=1),
        notes=_notes(overview, is_live),
        shorten=shorten,
        title=group_title,
    )


def _notes(overview: Overview, is_live: bool) -> list[str]:
    notes = [_("The model reads the clause that names a subject, so one text can take both sides.")]
    if overview.groups:
        notes.append(_("The line under a share is its 95% interval."))
        if overview.surges:
            notes.append(_("A framed one stands out, in all or in one period."))
        else:
            notes.append(_("No group stands out by more than chance explains."))
    if hidden := overview.hidden_groups:
        notes.append(
            ngettext(
                "{count:,} more group is not shown. Filter to see it.",
                "{count:,} more groups are not shown. Filter to see them.",
                hidden,
            )
        )
    if (more := len(overview.surges) - _SHOWN_SURGES) > 0:
        notes.append(_("Further rises that stand out: {count:,}.", count=more))
    if is_live:
        notes.append(_("Choose a subject for its quotes, or any number for its texts."))
    return notes


def _tip(title: str, share: Share) -> str:
    estimate = share_of(*share)
    return _(
        "{title}: {count:,} of {total:,} texts, {share:.0%} ({low:.0%} to {high:.0%})",
        title=title,
        count=share.texts,
        total=share.total,
        share=estimate.value,
        low=estimate.low,
        high=estimate.high,
    )


def subject_detail(detail: SubjectDetail, *, is_live: bool = True) -> Markup:
    """One subject's trend, beside its quotes with their phrases shaded."""
    quotes = [
        (each, escape(each.text) if isinstance(each.text, str) else quote(each.text))
        for each in detail.quotes
    ]
    return fill(
        "table/subject",
        counts=detail.counts,
        trend=_trend(detail.counts.name, detail.trend, is_live) if detail.trend else "",
        quotes=quotes,
        where=where_title(detail.where),
        is_live=is_live,
    )


def _trend(subject: str, trend: Trend, is_live: bool) -> Markup:
    first, last = trend.positions[0], trend.positions[-1]
    places = [(position - first) / (last - first) for position in trend.positions]

    def points(line: TrendLine) -> Iterator[Point]:
        for x, period, share in zip(places, trend.periods, line.shares, strict=True):
            if not share.total:
                continue
            selects = None
            if is_live:
                where = {**line.where, trend.slice_key: [period]}
                selects = {"subject": subject, "side": line.side, "where": where}
            value, low, high = share_of(*share)
            yield Point(x, value, _tip(f"{line.title}, {period}", share), (low, high), selects)

    ticks = [(places[0], trend.periods[0])]
    for x, period in zip(places, trend.periods, strict=True):
        if x - ticks[-1][0] >= 1 / _MOST_TICKS:
            ticks.append((x, period))
    lines = [
        Line(shorten(line.title, 40), "plain" if line.is_reference else line.side, [*points(line)])
        for line in trend.lines
    ]
    return line_chart(_("Share of texts, with 95% intervals"), lines, ticks)


def summary_page(
    name: str,
    model: str,
    filters: Sequence[str],
    notices: Sequence[str],
    overview: Overview,
    details: Sequence[SubjectDetail],
) -> str:
    """The one page to send on: offline HTML with the counts, trends and quotes of a table."""
    lines = [
        ngettext(
            "{count:,} text, read by {model}.",
            "{count:,} texts, read by {model}.",
            overview.total,
            model=model,
        ),
        _("Filters: {filters}.", filters="; ".join(filters)) if filters else _("No filters."),
    ]
    parts = [
        remarks([" ".join(lines), *notices]),
        subject_table(overview, is_live=False),
        *(subject_detail(detail, is_live=False) for detail in details),
    ]
    body = Markup('<div class="hv-stack hv-summary">{}</div>').format(Markup().join(parts))
    return html_page(_("What people praise and blame in {name}", name=name), [body])
