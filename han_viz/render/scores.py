"""A whole file at a glance: scores, the confusion matrix, the telling words, and its texts."""

import html
import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from han_viz.i18n import N_, _, label_title, ngettext
from han_viz.render.agreement import Figure
from han_viz.render.heatmap import heatmap
from han_viz.render.markup import fill
from han_viz.render.remarks import match_line, unscored
from han_viz.render.rows import whole
from han_viz.render.shading import shade
from han_viz.render.summaries import verdict
from han_viz.render.wording import shorten, signed
from han_viz.results.agreement import Pictures, mean_pictures
from han_viz.results.explanation import Explanation
from han_viz.results.notices import notices
from han_viz.results.report import Report, Tally, Word, WordKind
from han_viz.text.cleaning import composed

_NAMED_COLUMNS = 4  # past this, the matrix numbers its columns
_SHOWN_CHARACTERS, _SHOWN_ERRORS = 220, 5
_LINE_BREAK = re.compile(r"(?i)<br\s*/?>|\\n")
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


def score_figures(name: str, tally: Tally) -> Figure:
    reading = ngettext(
        "Of {count:,} labelled text. Macro F1 {f1:.1%}, calibration error {error:.3f}.",
        "Of {count:,} labelled texts. Macro F1 {f1:.1%}, calibration error {error:.3f}.",
        tally.pairs.total(),
        f1=tally.macro_f1,
        error=tally.calibration_error,
    )
    return Figure(_("Accuracy of {model}", model=name), f"{tally.accuracy:.1%}", reading)


def picture_figure(texts: Sequence[Pictures]) -> Figure:
    rank, overlap, distance = mean_pictures(texts)
    reading = _(
        "The mean rank correlation over {count:,} texts: 1 is the same order of words. Top words "
        "in common {overlap:.0%}, distance {distance:.2f}.",
        count=len(texts),
        overlap=overlap,
        distance=distance,
    )
    return Figure(_("Agreement of attention"), "–" if rank is None else f"{rank:z.2f}", reading)


def figure_row(figures: Sequence[Figure]) -> Markup:
    return fill("agreement", line="", figures=figures)


def confusion(
    labels: Sequence[str],
    tally: Tally,
    chosen: tuple[int, int] | None = None,
    *,
    is_live: bool = True,
) -> Markup:
    """Each cell is shaded by its share of the row. The row ends in its label's scores."""
    is_named, scores, pairs = len(labels) <= _NAMED_COLUMNS, tally.scores, tally.pairs
    titles = [*map(label_title, labels)]
    rows = [
        (index, titles[index], [pairs[label, other] for other in labels], scores[label])
        for index, label in enumerate(labels)
        if label in scores
    ]
    heads = [shorten(title, 14) if is_named else n for n, title in enumerate(titles, 1)]
    return fill(
        "confusion",
        labels=titles,
        heads=heads,
        is_named=is_named,
        rows=rows,
        chosen=chosen,
        is_live=is_live,
    )


def word_lists(
    labels: Sequence[str],
    words: Sequence[Sequence[Word]],
    kind: WordKind,
    chosen: tuple[int, str] | None,
) -> Markup:
    def tip(word: Word) -> str:
        if kind == "attention":
            return _("{weight:.1f} times an even share", weight=word.weight)
        return _("{weight} in log-odds, on average", weight=signed(word.weight))

    lists: Mapping[int, Sequence[Word]] = {i: found for i, found in enumerate(words) if found}
    return fill(
        "attended",
        labels=[*map(label_title, labels)],
        lists=lists,
        kind=kind,
        note=_(_WORD_NOTES[kind]),
        chosen=chosen,
        shorten=shorten,
        tip=tip,
    )


def excerpt(text: str) -> str:
    """The start of a text as it was meant, on one line."""
    start = _LINE_BREAK.sub(" ", html.unescape(text[: 4 * _SHOWN_CHARACTERS]))
    return shorten(composed(start), _SHOWN_CHARACTERS)


class Listed(NamedTuple):
    """One row of the list."""

    place: int  # among all the file's
    line: object
    text: str
    label: str
    verdicts: Sequence[tuple[str | None, float | None, bool]]  # label, confidence, whether wrong


def listing(
    rows: Sequence[Listed],
    models: Sequence[str],
    *,
    is_labelled: bool = True,
    is_live: bool = True,
    sort: tuple[str, bool] = ("", False),
    ticked: Collection[int] = (),
    chosen: int | None = None,
) -> Markup:
    heads = {"row": _("Row"), "text": _("Text"), **({"label": _("Label")} if is_labelled else {})}
    for place, name in enumerate(models):
        heads[f"prediction-{place}"] = shorten(name, 24) if len(models) > 1 else _("Prediction")
        heads[f"confidence-{place}"] = _("Confidence")
    return fill(
        "listing",
        rows=rows,
        heads=heads,
        is_live=is_live,
        sort=sort,
        ticked=ticked,
        chosen=chosen,
        excerpt=excerpt,
        title=lambda label: shorten(composed(label_title(label)), 30),
    )


def report_fragment(report: Report) -> Markup:
    """For a notebook."""
    details = report.details
    if not details.tally.texts:
        return figure_row(
            [Figure(_("Accuracy of {model}", model=report.model), f"{report.accuracy:.1%}", "")]
        )
    worst = sorted(details.mistakes, key=lambda each: -(each.confidence or 0))[:_SHOWN_ERRORS]
    rows = [Listed(0, each.row, each.text, each.label, [(*each[3:], True)]) for each in worst]
    notes = [
        details.caution and _(details.caution),
        report.layout + ".",
        match_line(report.label_map),
        *unscored(report.model, report.left_out, report.unlabelled_lines, report.unread_lines),
    ]
    return fill(
        "report",
        figures=figure_row([score_figures(report.model, details.tally)]),
        notes=filter(None, notes),
        confusion=confusion(details.labels, details.tally, is_live=False),
        errors=rows and listing(rows, [report.model], is_live=False),
    )


class Entry(NamedTuple):
    """One row of a report."""

    line: int
    label: str
    found: Sequence[Explanation | str]  # from each model; or why it could not read the text


def entry_section(entry: Entry) -> Markup:
    notice = Markup('<p class="hv-notice">{}</p>').format

    def parts(explanation: Explanation | str) -> list[Markup]:
        if isinstance(explanation, str):
            return [notice(explanation)]
        words = heatmap(explanation, shade(explanation), whole(explanation))
        return [verdict(explanation), *map(notice, notices(explanation)), words]

    title = entry_title(entry.line, entry.label)
    return fill("entry", title=title, parts=[part for each in entry.found for part in parts(each)])


def entry_title(line: int, label: str) -> str:
    if not label:
        return _("Row {row}", row=line)
    return _("Row {row}, labelled {label}", row=line, label=label)
