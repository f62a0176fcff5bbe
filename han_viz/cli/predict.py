"""han-viz predict"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence

import han_viz
from han_viz.checkpoints.catalogue import find_model
from han_viz.cli.data_flags import add_data, keep_memory_level, layout_of, print_table
from han_viz.cli.flags import add_device
from han_viz.cli.streams import remark
from han_viz.outputs import check_output, writing
from han_viz.progress import Progress
from han_viz.render.remarks import unscored
from han_viz.render.sheets import prediction_rows, table_format, write_table


def add_flags(parser: ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument("--model", required=True, metavar="M", help="a bundled name or a path")
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        help=".csv, .tsv, .xlsx, .json or .jsonl; default: standard output",
    )
    add_device(parser)


def run(arguments: Namespace) -> None:
    from han_viz.data.evaluation import predictions  # it needs torch
    from han_viz.data.table import open_corpus

    keep_memory_level()
    if arguments.output:
        inputs = arguments.data, find_model(arguments.model)
        check_output(arguments.output, table_format(arguments.output), inputs)
    model, progress = han_viz.load(arguments.model, arguments.device), Progress(shown=True)
    unread: list[int] = []
    layout = layout_of(arguments)
    with open_corpus(arguments.data, progress=progress, labelled=False, **layout) as corpus:

        def rows() -> Iterator[tuple[Sequence[str], Mapping[str, float] | None]]:
            for row, found in predictions(model, progress.track(corpus, "Predicting")):
                if found is None:
                    unread.append(row.line)
                yield row.cells, found

        table = prediction_rows(corpus.table.columns, model.labels, rows())
        if arguments.output:
            with writing(arguments.output) as stream:
                write_table(table, stream, arguments.output)
        else:
            print_table(table)
    for sentence in unscored(model.name, {}, [], unread):
        remark(sentence)
