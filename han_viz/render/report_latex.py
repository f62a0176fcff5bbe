"""A report's tables for a paper, in LaTeX with booktabs."""

from collections.abc import Sequence

from han_viz.i18n import _, label_title
from han_viz.render.faithfulness import Cell, findings, ranking_table, table_note
from han_viz.render.latex import escape
from han_viz.render.scores import accuracy_headline
from han_viz.results.report import Report


def report_latex(report: Report) -> str:
    """A document with the table of scores, and that of faithfulness if it was measured."""
    headline = accuracy_headline(report)
    caption = f"{headline.title}: {headline.value} ({headline.interval}). {headline.reading}"
    scores = [
        [escape(label_title(label)), f"{texts:,}", *map(_share, shares)]
        for label, (texts, *shares) in report.label_scores().items()
    ]
    heads = [_("Label"), _("Texts"), _("Precision"), _("Recall"), "F1"]
    tables = [_table([caption, *report.notices], heads, scores)]
    if (figures := report.faithfulness) and figures.count:
        heads, rankings = ranking_table(figures)
        rows = [[escape(row.title), *map(_cell, row.cells)] for row in rankings]
        tables.append(_table([table_note(figures), *findings(figures)], ["", *heads], rows))
    body = "\n".join(tables)
    packages = [r"\usepackage[T1]{fontenc}", r"\usepackage[margin=2cm]{geometry}"]
    if any("가" <= character <= "힣" or "ㄱ" <= character <= "ㅣ" for character in body):
        packages.append(r"\usepackage{kotex}")
    start = [r"\documentclass{article}", *packages, r"\usepackage{booktabs}", r"\begin{document}"]
    return "\n".join([*start, body, r"\end{document}", ""])


def _share(value: float | None) -> str:
    return "--" if value is None else escape(f"{value:.1%}")


def _cell(cell: Cell) -> str:
    if not cell.interval:
        return escape(cell.value)
    return rf"\shortstack[r]{{{escape(cell.value)}\\{{\tiny {escape(cell.interval)}}}}}"


def _table(caption: Sequence[str], heads: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """`rows` are LaTeX already. Each begins with a group, or a bracket would be an argument."""
    head = " & ".join(r"$\tau$".join(map(escape, title.split("τ"))) for title in heads)
    return "\n".join(
        [
            r"\begin{table}[ht]\centering\footnotesize",
            rf"\caption{{{escape(' '.join(caption))}}}\smallskip",
            rf"\begin{{tabular}}{{l{'r' * (len(heads) - 1)}}}",
            r"\toprule",
            rf"{{}}{head} \\",
            r"\midrule",
            *(rf"{{}}{' & '.join(row)} \\" for row in rows),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
    )
