"""A model's scores on a table: its figures, confusion matrix, slices and telling words."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from han_viz.i18n import N_, _, label_title, ngettext
from han_viz.render.faithfulness import faithfulness_section
from han_viz.render.listing import Listed, Verdict, listing
from han_viz.render.markup import fill
from han_viz.render.wording import shorten, signed
from han_viz.results.agreement import Agreement
from han_viz.results.intervals import share_of
from han_viz.results.report import Report, TellingWord, WordKind
from han_viz.results.subjects import Share, group_title

_NAMED_COLUMNS = 4  # past this, the matrix numbers its columns
_SHOWN_ERRORS, _SHOWN_GROUPS = 5, 24
_WORD_NOTES = {
    "attention": N_(
        "Ranked by attention each time that a word occurs, so being common is no help. A name or "
        "a subject here, in place of a reason, is a shortcut that the model has learnt."
    ),
    "contribution": N_(
        "Ranked by contribution to the verdict each time that a word occurs, in a sample of the "
        "texts if there are many. A state has read its neighbours, so “not” may show on “good”."
    ),
    "errors": N_(
        "The words that contributed most to wrong verdicts, by the label that was wrongly "
        "predicted."
    ),
}
_WORD_COLOURS = {"attention": "attention", "contribution": "for", "errors": "against"}


class Headline(NamedTuple):
    """One large figure."""

    title: str
    value: str
    reading: str
    interval: str = ""


def accuracy_headline(report: Report) -> Headline:
    reading = ngettext(
        "Of {count:,} labelled text. Macro F1 {f1:.1%}, calibration error {error:.3f}.",
        "Of {count:,} labelled texts. Macro F1 {f1:.1%}, calibration error {error:.3f}.",
        report.count,
        f1=report.macro_f1,
        error=report.calibration_error,
    )
    low, high = report.accuracy_interval
    interval = _("95% interval: {low:.1%} to {high:.1%}", low=low, high=high)
    title = _("Accuracy of {model}", model=report.model)
    return Headline(title, f"{report.accuracy:.1%}", reading, interval)


def attention_headline(agreement: Agreement) -> Headline:
    reading = _(
        "The mean rank correlation over {count:,} texts: 1 is the same order of words. Top words "
        "in common {overlap:.0%}, distance {distance:.2f}.",
        count=agreement.pictured,
        overlap=agreement.top_overlap or 0,
        distance=agreement.jensen_shannon or 0,
    )
    rank = agreement.rank_correlation
    return Headline(_("Agreement of attention"), "–" if rank is None else f"{rank:z.2f}", reading)


def headlines(figures: Sequence[Headline]) -> Markup:
    return fill("table/figures", figures=figures)


def remarks(lines: Sequence[str], warnings: Sequence[str] = ()) -> Markup:
    """Quiet notes and then warnings, as plain text whatever they hold."""
    return fill("table/remarks", lines=filter(None, lines), warnings=filter(None, warnings))


def confusion(report: Report, *, is_live: bool = True) -> Markup:
    """The confusion matrix. A cell is shaded by its share of its row, which ends in its scores."""
    labels, pairs, scores = report.details.labels, report.details.tally.pairs, report.label_scores()
    is_named, titles = len(labels) <= _NAMED_COLUMNS, [*map(label_title, labels)]
    rows = [
        (index, [pairs[label, other] for other in labels], scores[label])
        for index, label in enumerate(labels)
        if label in scores and scores[label].texts
    ]
    heads = [shorten(title, 14) if is_named else n for n, title in enumerate(titles, 1)]
    return fill(
        "table/confusion", titles=titles, heads=heads, is_named=is_named, rows=rows, is_live=is_live
    )


def accuracy_by_group(key: str, name: str, right: Mapping[str, Share]) -> Markup:
    """Each group's accuracy with its interval. Of many groups, the largest."""
    largest = {*sorted(right, key=lambda group: -right[group].total)[:_SHOWN_GROUPS]}
    rows = [(group, share, share_of(*share)) for group, share in right.items() if group in largest]
    return fill(
        "table/slices",
        key=key,
        name=shorten(name, 30),
        rows=rows,
        lowest=min(estimate.low for _group, _share, estimate in rows),
        hidden=len(right) - len(rows),
        title=lambda group: shorten(group_title(group), 40),
    )


def word_lists(
    labels: Sequence[str], words: Sequence[Sequence[TellingWord]], kind: WordKind
) -> Markup:
    """Each label's telling words, as buttons."""

    def tip(word: TellingWord) -> str:
        if kind == "attention":
            return _("{weight:.1f} times an even share", weight=word.weight)
        return _("{weight} in log-odds, on average", weight=signed(word.weight))

    return fill(
        "table/words",
        lists=[(label, found) for label, found in zip(labels, words, strict=True) if found],
        colour=_WORD_COLOURS[kind],
        note=_(_WORD_NOTES[kind]),
        shorten=shorten,
        tip=tip,
    )


def report_fragment(report: Report) -> Markup:
    """A whole report, for a notebook or a file."""
    errors = [
        Listed(0, row, text, label, [Verdict(prediction, confidence, is_wrong=True)])
        for row, text, label, prediction, confidence in report.details.mistakes[:_SHOWN_ERRORS]
    ]
    return fill(
        "table/report",
        figures=headlines([accuracy_headline(report)]),
        remarks=remarks([report.layout and f"{report.layout}.", *report.notices]),
        confusion=confusion(report, is_live=False),
        faithfulness=faithfulness_section(report.faithfulness) if report.faithfulness else "",
        errors=listing(errors, [report.model], is_live=False) if errors else "",
    )
