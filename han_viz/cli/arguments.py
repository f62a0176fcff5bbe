"""The commands and their flags."""

from argparse import ArgumentParser, ArgumentTypeError


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="han-viz",
        description="See what HAN and SASE text classifiers attend to, in Korean and English.",
        allow_abbrev=False,
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary, add_flags in (
        ("app", "serve the web page", _app),
        ("models", "list the bundled models", _json),
        ("explain", "classify one text and show its attention", _explain),
        ("evaluate", "score a model on a labelled file", _evaluate),
        ("train", "train a model on a labelled file", _train),
    ):
        # Without abbreviations, a new flag cannot break a script.
        add_flags(commands.add_parser(name, help=summary, description=summary, allow_abbrev=False))
    return parser


def _app(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=_port, metavar="N", help="default: 8501 or the next free one"
    )
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        metavar="PATH",
        help="a checkpoint to show beside the bundled models of its language; may be repeated",
    )
    _device(parser)


def _explain(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", metavar="TEXT", help="default: standard input")
    source.add_argument("--file", metavar="F", help="read the text from a file")
    parser.add_argument(
        "--model",
        metavar="M",
        help="a bundled name or a path; default: the HAN of the text's language",
    )
    parser.add_argument(
        "--format", choices=["json", "html"], help="default: the suffix of OUT, or coloured text"
    )
    parser.add_argument("-o", "--output", metavar="OUT", help="default: standard output")
    _device(parser)


def _evaluate(parser: ArgumentParser) -> None:
    _data(parser)
    parser.add_argument("--model", required=True, metavar="M", help="a bundled name or a path")
    parser.add_argument(
        "--label-map", type=_pairs, metavar="A=B,...", help="for example 0=negative,1=positive"
    )
    parser.add_argument(
        "--limit", type=int, metavar="N", help="use a fixed random sample of N rows"
    )
    _json(parser)
    _device(parser)


def _train(parser: ArgumentParser) -> None:
    _data(parser)
    parser.add_argument("--arch", choices=["han", "sase"], help="default: the recipe's, or han")
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="a .safetensors file")
    parser.add_argument("--language", choices=["ko", "en"], help="default: detected")
    parser.add_argument("--epochs", type=int, metavar="N")
    parser.add_argument("--seed", type=int, metavar="N")
    parser.add_argument("--recipe", metavar="R", help="a TOML file, or a bundled model's name")
    parser.add_argument("--vectors", metavar="FILE", help="word2vec or GloVe; default: learn them")
    parser.add_argument("--unlabelled", metavar="FILE", help="more texts to learn words from")
    parser.add_argument(
        "--work-dir", metavar="DIR", help="keep tokens, vectors and epochs here, for other runs too"
    )
    _device(parser)


def _data(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="CSV, TSV or JSON Lines, gzipped or not")
    parser.add_argument("--text-column", metavar="NAME")
    parser.add_argument("--label-column", metavar="NAME")


def _device(parser: ArgumentParser) -> None:
    parser.add_argument("--device", choices=["auto", "cpu", "cuda", "mps"], default="auto")


def _json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def _port(value: str) -> int:
    if not value.isdecimal() or not 0 < int(value) < 2**16:
        raise ArgumentTypeError("give a number from 1 to 65535")
    return int(value)


def _pairs(value: str) -> dict[str, str]:
    pairs = [pair.split("=", 1) for pair in value.split(",") if pair.strip()]
    if not all(len(pair) == 2 for pair in pairs):
        raise ArgumentTypeError("write it as in 0=negative,1=positive")
    return dict(pairs)
