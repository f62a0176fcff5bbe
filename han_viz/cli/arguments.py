"""The commands and their flags."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence

_MODEL = "a bundled name, a checkpoint, or an explanation in JSON"


def parse(argv: Sequence[str] | None) -> Namespace:
    parser = _build_parser()
    arguments, extra = parser.parse_known_args(argv)
    # Python 3.11's argparse misses an optional TEXT that comes after a flag.
    wants_text = arguments.command == "compare" and arguments.text is None and not arguments.file
    if wants_text and extra and (extra[0] == "--" or not extra[0].startswith("-")):
        arguments.text = extra.pop()
        extra = [word for word in extra if word != "--"]
    if extra:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    return arguments


def _build_parser() -> ArgumentParser:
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
        ("compare", "set two models' attention on one text side by side", _compare),
        ("predict", "classify every text in a file", _predict),
        ("evaluate", "score a model on a labelled file", _evaluate),
        ("train", "train a model on a labelled file", _train),
        ("import", "convert another program's checkpoint to our format", _import),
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
    parser.add_argument(
        "--model", metavar="M", help=f"{_MODEL}; default: the HAN of the text's language"
    )
    _one_text(parser, ["json", "html", "csv", "svg", "latex"])
    parser.add_argument(
        "--figure", choices=["heatmap", "matrix"], default="heatmap", help="what an SVG shows"
    )


def _compare(parser: ArgumentParser) -> None:
    parser.add_argument("first", metavar="MODEL_A", help=_MODEL)
    parser.add_argument("second", metavar="MODEL_B", help="the same")
    _one_text(parser, ["json", "html"])


def _import(parser: ArgumentParser) -> None:
    parser.add_argument("checkpoint", metavar="CHECKPOINT", help="a PyTorch or .safetensors file")
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="a .safetensors file")
    parser.add_argument(
        "--vocab", metavar="V", help="JSON, a word on each line, or a GloVe or word2vec file"
    )
    parser.add_argument("--labels", metavar="A,B", help="the classes' names, in training's order")
    parser.add_argument("--language", choices=["ko", "en"], help="default: the vocabulary's")
    parser.add_argument(
        "--tokenizer",
        type=str.lower,
        choices=["english", "whitespace", "okt", "okt-stems", "kiwi"],
        help="default: the one that suits the vocabulary",
    )
    for flag, what in (
        ("--max-sentences", "the sentences that a HAN reads"),
        ("--max-words", "the words that a HAN reads of a sentence, or SASE of a text"),
    ):
        parser.add_argument(
            flag, type=int, metavar="N", help=f"{what}; 0 for all; default: its family's"
        )
    parser.add_argument(
        "--heads", type=int, metavar="N", help="of a BERT; default: one for every 64 of its width"
    )


def _one_text(parser: ArgumentParser, formats: Sequence[str]) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", metavar="TEXT", help="default: standard input")
    source.add_argument("--file", metavar="F", help="read the text from a file")
    parser.add_argument(
        "--method",
        choices=["attention", "occlusion", "gradients"],
        default="attention",
        help="the last two add signed evidence",
    )
    parser.add_argument("--target", metavar="LABEL", help="of the evidence; default: the verdict")
    parser.add_argument(
        "--format", choices=formats, help="default: the suffix of OUT, or coloured text"
    )
    parser.add_argument("-o", "--output", metavar="OUT", help="default: standard output")
    _device(parser)


def _predict(parser: ArgumentParser) -> None:
    _data(parser)
    parser.add_argument("--model", required=True, metavar="M", help="a bundled name or a path")
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        help=".csv, .tsv, .xlsx, .json or .jsonl; default: standard output",
    )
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
    parser.add_argument(
        "--faithfulness", action="store_true", help="also test whether the highlights decide; slow"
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
    parser.add_argument("--from", dest="start_from", metavar="M", help="a model to fine-tune")
    parser.add_argument("--vectors", metavar="FILE", help="word2vec or GloVe; default: learn them")
    parser.add_argument("--unlabelled", metavar="FILE", help="more texts to learn words from")
    parser.add_argument(
        "--extra",
        action="append",
        default=[],
        metavar="FILE",
        help="more labelled texts, never used for validation; may be repeated",
    )
    parser.add_argument(
        "--teacher",
        dest="teachers",
        action="append",
        default=[],
        metavar="M",
        help="a model that labels the unlabelled texts; may be repeated",
    )
    parser.add_argument(
        "--encoder", metavar="E", help="a BERT to read HAN's words: a Hugging Face name or a folder"
    )
    parser.add_argument(
        "--fine-tune-encoder", action="store_true", help="train the BERT too; default: it is frozen"
    )
    parser.add_argument(
        "--work-dir", metavar="DIR", help="keep tokens, vectors and epochs here, for other runs too"
    )
    _device(parser)


def _data(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="CSV, TSV, JSON, xlsx, or a text on each line")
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
