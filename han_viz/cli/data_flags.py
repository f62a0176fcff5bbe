"""The flags of whatever reads a data file."""

from argparse import ArgumentParser


def add_data(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="CSV, TSV, JSON, xlsx, or a text on each line")
    parser.add_argument("--text-column", metavar="NAME")
    parser.add_argument("--label-column", metavar="NAME")
