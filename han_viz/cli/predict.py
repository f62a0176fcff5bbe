"""han-viz predict"""

from argparse import ArgumentParser, Namespace

import han_viz
from han_viz.checkpoints.catalogue import find_model
from han_viz.cli.data_flags import add_data, keep_memory_level, layout_of, print_table
from han_viz.cli.flags import add_device
from han_viz.outputs import check_writable, writing
from han_viz.progress import Progress


def add_flags(parser: ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument(
        "--model",
        metavar="M",
        help="a bundled name or a path; default: the everyday model of the texts' language",
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        help=".csv, .tsv, .xlsx, .json or .jsonl; default: standard output",
    )
    add_device(parser)


def run(arguments: Namespace) -> None:
    from han_viz.data import sheets  # these need pandas and torch
    from han_viz.data.corpus import open_corpus
    from han_viz.data.runner import Run

    keep_memory_level()
    out, progress, notices = arguments.output, Progress(shown=True), []
    if out:
        check_writable(out, [arguments.data, arguments.model and find_model(arguments.model)])
    model = han_viz.load(arguments.model, arguments.device) if arguments.model else None
    layout = layout_of(arguments)
    with open_corpus(
        arguments.data, progress=progress, labelled=False, model=model, **layout
    ) as corpus:
        if out:
            sheets.check_format(corpus.table, out)
        predictions = Run(corpus, model, progress, arguments.device)
        labels = predictions.model.labels
        names = sheets.prediction_names(labels)
        rows = ((row, sheets.prediction_cells(labels, found)) for row, found in predictions)
        if out:
            with writing(out) as stream:
                notices = sheets.write_table(corpus.table, names, rows, stream, out)
        else:
            print_table(sheets.joined_rows(corpus.table, names, rows))
    for notice in predictions.notices() + notices:
        progress.say(notice)
