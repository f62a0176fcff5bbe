from argparse import Namespace

import han_viz
from han_viz.cli.streams import remark
from han_viz.limits import MAX_CHARACTERS
from han_viz.render.terminal import printable


def run(arguments: Namespace) -> None:
    report = han_viz.evaluate(
        arguments.data,
        han_viz.load(arguments.model, arguments.device),
        label_map=arguments.label_map,
        limit=arguments.limit,
        text_column=arguments.text_column,
        label_column=arguments.label_column,
        progress=True,
    )
    if report.unread_lines:
        remark(
            f"Counted as mistakes, having no word that the model reads or over {MAX_CHARACTERS:,} "
            f"characters: the texts on lines {', '.join(map(str, report.unread_lines))}."
        )
    summary = (
        f"{report.model} on {report.count:,} texts: accuracy {report.accuracy:.2%}, "
        f"macro F1 {report.macro_f1:.2%}, calibration error {report.calibration_error:.3f}"
    )
    print(report.to_json() if arguments.json else printable(summary))
