"""han-viz evaluate"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import astuple

import han_viz
from han_viz.cli.data_flags import add_data
from han_viz.cli.flags import add_device, add_json
from han_viz.cli.streams import remark
from han_viz.limits import UNREADABLE
from han_viz.progress import printable, some_lines
from han_viz.results.report import RANKINGS, Faithfulness


def add_flags(parser: ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument("--model", required=True, metavar="M", help="a bundled name or a path")
    parser.add_argument(
        "--label-map", type=_pairs, metavar="A=B,...", help="for example 0=negative,1=positive"
    )
    parser.add_argument(
        "--limit", type=int, metavar="N", help="use a fixed random sample of N rows"
    )
    parser.add_argument(
        "--faithfulness", action="store_true", help="also test whether the highlights decide; slow"
    )
    add_json(parser)
    add_device(parser)


def run(arguments: Namespace) -> None:
    report = han_viz.evaluate(
        arguments.data,
        han_viz.load(arguments.model, arguments.device),
        label_map=arguments.label_map,
        limit=arguments.limit,
        faithfulness=arguments.faithfulness,
        text_column=arguments.text_column,
        label_column=arguments.label_column,
        progress=True,
    )
    if lines := report.unread_lines:
        remark(f"Counted as mistakes: texts that are {UNREADABLE}, on {some_lines(lines)}.")
    if lines := report.unlabelled_lines:
        remark(f"Not counted, having no label: {some_lines(lines)}.")
    summary = (
        f"{report.model} on {report.count:,} texts: accuracy {report.accuracy:.2%}, "
        f"macro F1 {report.macro_f1:.2%}, calibration error {report.calibration_error:.3f}"
    )
    if figures := report.faithfulness:
        summary += f"\n\n{_table(figures)}"
        if figures.skipped_lines:
            remark(
                "Left out of faithfulness, being unreadable or too long for occlusion: the texts "
                f"on {some_lines(figures.skipped_lines)}."
            )
    print(report.to_json() if arguments.json else printable(summary))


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
