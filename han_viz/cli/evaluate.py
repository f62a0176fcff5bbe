"""han-viz evaluate"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import han_viz
from han_viz.checkpoints.catalogue import default_model, find_model
from han_viz.cli.data_flags import add_data, keep_memory_level, layout_of, print_table
from han_viz.cli.flags import add_device, add_json
from han_viz.errors import HanVizError
from han_viz.outputs import check_writable
from han_viz.progress import printable
from han_viz.render.faithfulness import findings, ranking_table
from han_viz.results.faithfulness import RANKINGS, Faithfulness
from han_viz.results.report import Report

if TYPE_CHECKING:
    import pandas as pd


def _faithfulness_frame(report: Report) -> "pd.DataFrame":
    assert report.faithfulness is not None
    return report.faithfulness.to_frame()


_TABLES: "dict[str, Callable[[Report], pd.DataFrame]]" = {
    "confusion": Report.confusion,
    "scores": Report.scores,
    "errors": Report.errors,
    "words": Report.words,
    "error-words": lambda report: report.words("errors"),
    "attended-words": lambda report: report.words("attention"),
    "faithfulness": _faithfulness_frame,
}


def add_flags(parser: ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument(
        "--model", metavar="M", help="a bundled name or a path; default: the everyday model"
    )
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
        "--training-rows", action="store_true", help="also score rows that the model was trained on"
    )
    parser.add_argument(
        "--faithfulness", action="store_true", help="also test whether the highlights decide; slow"
    )
    parser.add_argument(
        "--rankings", metavar="A,B,...", help=f"test only these of: {', '.join(RANKINGS[:-1])}"
    )
    parser.add_argument("--against", metavar="M", help="compare with this model; needs no labels")
    parser.add_argument("--table", choices=[*_TABLES, "differences"], help="print this as CSV")
    parser.add_argument(
        "-o", "--output", metavar="OUT", help="also write the report: .html or .tex"
    )
    add_json(parser)
    add_device(parser)


def run(arguments: Namespace) -> None:
    if arguments.json and arguments.table:
        raise HanVizError("--table prints CSV. Give it or --json, not both.")
    keep_memory_level()
    if arguments.against or arguments.table == "differences":
        _compare(arguments)
        return
    if arguments.output:
        if Path(arguments.output).suffix.lower() not in (".html", ".tex"):
            raise HanVizError(f"The report cannot be {arguments.output}. End it in .html or .tex.")
        model_file = arguments.model and find_model(arguments.model)
        check_writable(arguments.output, [arguments.data, model_file])
    faithfulness = arguments.faithfulness or arguments.table == "faithfulness"
    if arguments.rankings:
        faithfulness = [name.strip() for name in arguments.rankings.split(",")]
    report = han_viz.evaluate(
        arguments.data,
        han_viz.load(arguments.model, arguments.device) if arguments.model else None,
        label_map=arguments.label_map,
        limit=arguments.limit,
        faithfulness=faithfulness,
        training_rows=arguments.training_rows,
        device=arguments.device,
        progress=True,
        **layout_of(arguments),
    )
    if arguments.output:
        han_viz.export(report, arguments.output)
    if arguments.table:
        _print_frame(_TABLES[arguments.table](report))
    else:
        print(report.to_json() if arguments.json else printable(_summary(report)))


def _summary(report: Report) -> str:
    low, high = report.accuracy_interval
    by_label = report.scores().join(report.confusion().add_prefix("as "))
    parts = [
        f"{report.model} on {report.count:,} texts: accuracy {report.accuracy:.2%} (95% interval "
        f"{low:.2%} to {high:.2%}), macro F1 {report.macro_f1:.2%}, calibration error "
        f"{report.calibration_error:.3f}",
        by_label.rename_axis(None).to_string(float_format="{:.1%}".format, na_rep="-"),
    ]
    if report.faithfulness and report.faithfulness.count:
        parts += [_rankings(report.faithfulness), "\n".join(findings(report.faithfulness))]
    return "\n\n".join(filter(None, parts))


def _rankings(figures: Faithfulness) -> str:
    """A table with each ranking's means, and their 95% intervals on the line below."""
    heads, rows = ranking_table(figures)
    lines = [["Ranked by", *heads]]
    for row in rows:
        lines.append([row.title, *(cell.value for cell in row.cells)])
        lines.append(["", *(cell.interval for cell in row.cells)])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join([title.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for title, *cells in lines
    ).replace("−", "-")


def _compare(arguments: Namespace) -> None:
    scoring = "faithfulness", "rankings", "label_map", "label_column", "training_rows", "output"
    is_scoring = any(getattr(arguments, flag) for flag in scoring)
    if not arguments.against or is_scoring or arguments.table not in (None, "differences"):
        raise HanVizError(
            "--against M compares two models and uses no labels. Its one table is --table "
            "differences. Score each model in a command of its own."
        )
    options = layout_of(arguments) | {"limit": arguments.limit}
    second = han_viz.load(arguments.against, arguments.device)
    first = han_viz.load(arguments.model or default_model(second.language), arguments.device)
    agreement = han_viz.compare_models(
        arguments.data,
        first,
        second,
        progress=True,
        **{name: value for name, value in options.items() if value is not None},
    )
    if arguments.table:
        _print_frame(agreement.to_frame())
    else:
        print(agreement.to_json() if arguments.json else printable(str(agreement)))


def _print_frame(frame: "pd.DataFrame") -> None:
    flat = frame.reset_index(drop=frame.index.name is None).round(6)
    print_table([[*flat.columns], *flat.astype(object).where(flat.notna(), "").to_numpy()])


def _pairs(value: str) -> dict[str, str]:
    pairs = [pair.split("=", 1) for pair in value.split(",") if pair.strip()]
    if not all(len(pair) == 2 for pair in pairs):
        raise ArgumentTypeError("write it as in 0=negative,1=positive")
    return dict(pairs)
