"""han-viz import, which cannot be a module's name."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from han_viz.cli.streams import remark
from han_viz.outputs import check_writable, write_whole
from han_viz.shell import command_line
from han_viz.text.document import STAND_INS


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("checkpoint", metavar="CHECKPOINT", help="a PyTorch or .safetensors file")
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="a .safetensors file")
    parser.add_argument(
        "--vocab", metavar="V", help="JSON, a word on each line, or a GloVe or word2vec file"
    )
    parser.add_argument("--labels", metavar="A,B", help="the classes' names, in training's order")
    settling = parser.add_mutually_exclusive_group()
    settling.add_argument(
        "--example",
        metavar="EXAMPLE.json",
        help="what your own code answers for a few texts; it settles what shapes do not show",
    )
    settling.add_argument(
        "--assume",
        metavar="CHOICE=VALUE,...",
        help="those choices without an example, or 'usual'; the model is marked as not checked",
    )
    parser.add_argument("--language", choices=["ko", "en"], help="default: the vocabulary's")
    parser.add_argument(
        "--tokenizer",
        type=str.lower,
        choices=["english" if name == "treebank" else name for name in STAND_INS],
        help="default: the one that finds most of a sample's words in the vocabulary",
    )
    for flag, what in (
        ("--max-sentences", "the sentences that a HAN reads"),
        ("--max-words", "the words that a HAN reads of a sentence, or SASE of a text"),
    ):
        parser.add_argument(
            flag, type=int, metavar="N", help=f"{what}; 0 for all; default: its code base's"
        )
    parser.add_argument(
        "--heads", type=int, metavar="N", help="of a BERT; default: one for every 64 of its width"
    )


def run(arguments: Namespace) -> None:
    from han_viz.importing.command import imported  # it needs torch

    path, out = Path(arguments.checkpoint), Path(arguments.output)
    check_writable(out, [path, arguments.vocab, arguments.example])
    write_whole(out, imported(path, arguments, remark))
    remark(f"Wrote {out}. To see it: {command_line(['han-viz', 'app', '--model', str(out)])}")
