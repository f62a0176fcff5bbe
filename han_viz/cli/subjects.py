"""han-viz subjects"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import han_viz
from han_viz.checkpoints.catalogue import find_model
from han_viz.cli.data_flags import add_data, keep_memory_level, layout_of, print_table
from han_viz.cli.flags import add_device
from han_viz.cli.streams import remark
from han_viz.data.themes import checked_themes
from han_viz.errors import HanVizError
from han_viz.files import opened, read_text_file
from han_viz.outputs import CSV_ENCODING, check_writable, csv_lines, write_whole
from han_viz.progress import Progress


def add_flags(parser: ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument(
        "--model", metavar="M", help="a bundled name or a path; default: the everyday model"
    )
    parser.add_argument(
        "--by", action="append", default=[], metavar="COLUMN", help="count by it; may be repeated"
    )
    parser.add_argument(
        "--period", choices=["month", "week"], default="month", help="for dates; default: month"
    )
    parser.add_argument(
        "--themes", metavar="FILE", help='JSON, as in {"delivery": ["delivery", "driver"]}'
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        help=".csv, or .html for a page to send on; default: CSV on standard output",
    )
    add_device(parser)


def run(arguments: Namespace) -> None:
    from han_viz.data.subjects import find_subjects  # it needs torch
    from han_viz.render.subjects import summary_page

    keep_memory_level()
    suffix = Path(arguments.output or "").suffix.lower()
    if arguments.output:
        if suffix not in (".csv", ".html"):
            raise HanVizError(f"The output cannot be {arguments.output}. End it in .csv or .html.")
        model_file = arguments.model and find_model(arguments.model)
        check_writable(arguments.output, [arguments.data, arguments.themes, model_file])
    found = find_subjects(
        arguments.data,
        han_viz.load(arguments.model, arguments.device) if arguments.model else None,
        arguments.by,
        _read_themes(arguments.themes) if arguments.themes else {},
        arguments.period,
        layout_of(arguments),
        Progress(shown=True),
        arguments.device,
    )
    if suffix == ".html":
        model = found.counter.mentions.model.name
        page = summary_page(found.name, model, [], found.notices, *found.counter.summary())
        write_whole(arguments.output, page.encode(errors="replace"))
    else:
        frame = found.to_frame()
        rows = [[*frame.columns], *frame.to_numpy().tolist()]
        if arguments.output:
            write_whole(arguments.output, "".join(csv_lines(rows)).encode(CSV_ENCODING))
        else:
            print_table(rows)
    for notice in found.notices:
        remark(notice)
    for surge in found.counter.surges:
        remark(f"Stands out: {surge.sentence()}")


def _read_themes(path: str) -> dict[str, list[str]]:
    with opened(path) as stream:
        file = read_text_file(stream, path)
    for notice in file.notices:
        remark(notice)
    return checked_themes(file.text)
