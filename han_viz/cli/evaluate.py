"""han-viz evaluate"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from dataclasses import astuple
from typing import TYPE_CHECKING

import han_viz
from han_viz.cli.data_flags import add_data, keep_memory_level, layout_of, print_table
from han_viz.cli.flags import add_device, add_json
from han_viz.cli.streams import remark
from han_viz.errors import HanVizError
from han_viz.limits import UNREADABLE
from han_viz.progress import printable
from han_viz.render.remarks import match_line, some_rows, unscored
from han_viz.results.report import RANKINGS, Faithfulness, Report

if TYPE_CHECKING:
    import pandas as pd

_TABLES: "dict[str, Callable[[Report], pd.DataFrame]]" = {
    "confusion": Report.confusion,
    "scores": Report.scores,
    "errors": Report.errors,
    "words": Report.words,
    "error-words": lambda report: report.words("errors"),
    "attended-words": lambda report: report.words("attention"),
}


def add_flags(parser: ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument("--model", required=True, metavar="M", help="a bundled name or a path")
    parser.add_argument(
        "--label-map",
        type=_pairs,
        metavar="A=B,...",
        help="such as 0=negative,1=positive; 2= leaves the rows of 2 out",
    )
    parser.add_argument(
        "--limit", type=int, metavar="N", help="use a fixed random sample of N rows"
    )
    parser.add_argument(
        "--faithfulness", action="store_true", help="also test whether the highlights decide; slow"
    )
    parser.add_argument("--against", metavar="M", help="compare with this model; needs no labels")
    parser.add_argument("--table", choices=[*_TABLES, "differences"], help="print this as CSV")
    add_json(parser)
    add_device(parser)


def run(arguments: Namespace) -> None:
    if arguments.json and arguments.table:
        raise HanVizError("--table prints CSV. Give it or --json, not both.")
    keep_memory_level()
    if arguments.against or arguments.table == "differences":
        _compare(arguments)
        return
    report = han_viz.evaluate(
        arguments.data,
        han_viz.load(arguments.model, arguments.device),
        label_map=arguments.label_map,
        limit=arguments.limit,
        faithfulness=arguments.faithfulness,
        progress=True,
        **layout_of(arguments),
    )
    if line := match_line(report.label_map):
        remark(f"{line} --label-map sets it.")
    for sentence in unscored(
        report.model, report.left_out, report.unlabelled_lines, report.unread_lines
    ):
        remark(sentence)
    if arguments.table:
        _print_frame(_TABLES[arguments.table](report))
        return
    by_label = report.scores().join(report.confusion().add_prefix("as "))
    summary = (
        f"{report.model} on {report.count:,} texts: accuracy {report.accuracy:.2%}, "
        f"macro F1 {report.macro_f1:.2%}, calibration error {report.calibration_error:.3f}\n\n"
        + by_label.rename_axis(None).to_string(float_format="{:.1%}".format, na_rep="-")
    )
    if figures := report.faithfulness:
        summary += f"\n\n{_table(figures)}"
        if figures.skipped_lines:
            remark(
                "Left out of faithfulness, being unreadable or too long for occlusion: "
                f"{some_rows(figures.skipped_lines)}."
            )
    print(report.to_json() if arguments.json else printable(summary))


def _compare(arguments: Namespace) -> None:
    from han_viz.data.agreement import compare_models  # it needs torch

    scoring = arguments.faithfulness, arguments.label_map, arguments.label_column
    if not arguments.against or any(scoring) or arguments.table not in (None, "differences"):
        raise HanVizError(
            "--against M compares two models and uses no labels. Its one table is --table "
            "differences. Score each model in a command of its own."
        )
    options = {
        name: value
        for name, value in (layout_of(arguments) | {"limit": arguments.limit}).items()
        if value is not None
    }
    first, second = (
        han_viz.load(name, arguments.device) for name in (arguments.model, arguments.against)
    )
    agreement = compare_models(arguments.data, first, second, progress=True, **options)
    if agreement.unread_lines:
        remark(f"Left out, being {UNREADABLE}: {some_rows(agreement.unread_lines)}.")
    if arguments.table:
        _print_frame(agreement.to_frame())
    else:
        print(agreement.to_json() if arguments.json else printable(str(agreement)))


def _print_frame(frame: "pd.DataFrame") -> None:
    flat = frame.reset_index(drop=frame.index.name is None).round(6)
    print_table([[*flat.columns], *flat.astype(object).where(flat.notna(), "").to_numpy()])


def _table(figures: Faithfulness) -> str:
    heads = ["comprehensiveness", "sufficiency", "τ with occlusion"]
    if figures.rationale_count:
        heads.append(f"agreement with people ({figures.rationale_count:,} texts)")
    lines = ["  ".join(["ranked by", *heads])]
    for name in RANKINGS:
        cells = ("-" if v is None else f"{v:z.3f}" for v in astuple(getattr(figures, name)))
        lines.append("  ".join([f"{name:<9}", *map(str.rjust, cells, map(len, heads))]))
    return "\n".join(lines)


def _pairs(value: str) -> dict[str, str]:
    pairs = [pair.split("=", 1) for pair in value.split(",") if pair.strip()]
    if not all(len(pair) == 2 for pair in pairs):
        raise ArgumentTypeError("write it as in 0=negative,1=positive")
    return dict(pairs)
