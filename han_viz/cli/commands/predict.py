import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import han_viz
from han_viz.cli.streams import remark
from han_viz.corpus.table import open_corpus
from han_viz.evaluation import predictions
from han_viz.files import check_output, writing
from han_viz.limits import UNREADABLE
from han_viz.progress import Progress, printable, some_lines
from han_viz.render.sheets import ENCODING, csv_lines, prediction_rows


def run(arguments: Namespace) -> None:
    if arguments.output:
        check_output(Path(arguments.output), [Path(arguments.data)])
    model, progress = han_viz.load(arguments.model, arguments.device), Progress(shown=True)
    unread: list[int] = []
    with open_corpus(
        arguments.data, arguments.text_column, arguments.label_column, progress, labelled=False
    ) as corpus:

        def rows() -> Iterator[tuple[Sequence[str], Mapping[str, float] | None]]:
            for row, found in predictions(model, progress.track(corpus, "Predicting")):
                if found is None:
                    unread.append(row.line)
                yield row.cells, found

        lines = csv_lines(prediction_rows(corpus.table.columns, model.labels, rows()))
        if arguments.output:
            with writing(arguments.output) as stream:
                stream.write("".encode(ENCODING))
                stream.writelines(line.encode() for line in lines)
        else:
            lines = (f"{line[:-2]}\n" for line in lines)  # the system gives its own line ends
            sys.stdout.writelines(map(printable, lines) if sys.stdout.isatty() else lines)
    if unread:
        remark(f"No prediction for texts that are {UNREADABLE}, on {some_lines(unread)}.")
