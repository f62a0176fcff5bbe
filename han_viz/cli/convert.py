"""han-viz import, which cannot be a module's name."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from han_viz.cli.streams import remark
from han_viz.outputs import check_writable, write_whole
from han_viz.shell import command_line
from han_viz.text.rules import NAMED_TOKENIZERS, SENTENCE_RULES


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
        nargs="?",
        const="",
        metavar="EXAMPLE.json",
        help="what your own code answers for a few texts, which settles all below; with no file, "
        "print the lines that make it",
    )
    settling.add_argument(
        "--assume",
        metavar="CHOICE=VALUE,...",
        help="those choices without an example, or 'usual'; the model is marked as not checked",
    )
    parser.add_argument("--language", choices=["ko", "en"], help="default: the vocabulary's")
    parser.add_argument(
        "--encoding", metavar="NAME", help="of the vocabulary and the stop words; default: guessed"
    )
    parser.add_argument(
        "--heads", type=int, metavar="N", help="of a BERT; default: one for every 64 of its width"
    )
    _add_text_flags(parser)


def _add_text_flags(parser: ArgumentParser) -> None:
    text = parser.add_argument_group(
        "how your code reads a text", "What is not given is found from --example, or else assumed."
    )
    text.add_argument(
        "--tokenizer",
        type=_tokenizer,
        metavar="NAME",
        help=f"a regular expression for a word, or one of: {', '.join(NAMED_TOKENIZERS)}",
    )
    text.add_argument("--case", choices=["lower", "kept", "either"])
    text.add_argument(
        "--sentences", choices=SENTENCE_RULES, metavar="RULE", help=", ".join(SENTENCE_RULES)
    )
    text.add_argument(
        "--delete", dest="deleted", metavar="REGEX", help="characters that it takes out first"
    )
    text.add_argument(
        "--blank", dest="blanked", metavar="REGEX", help="characters that it turns into spaces"
    )
    text.add_argument("--stop-words", metavar="FILE", help="the words that it leaves out")
    text.add_argument("--shortest", type=int, metavar="N", help="it leaves out any shorter word")
    text.add_argument(
        "--unknown-row", type=row, metavar="N", help="the id of unknown words, or none to drop them"
    )
    text.add_argument("--padding-row", type=int, metavar="N", help="the id that it pads with")
    text.add_argument(
        "--max-sentences", type=int, metavar="N", help="the sentences that a HAN reads; 0 for all"
    )
    text.add_argument(
        "--max-words",
        type=int,
        metavar="N",
        help="the words that a HAN reads of a sentence, or SASE of a text; 0 for all",
    )


def _tokenizer(typed: str) -> str:
    return typed.lower() if typed.lower() in NAMED_TOKENIZERS else typed


def row(typed: str) -> int:
    """A row's number, or -1 for none. argparse puts this function's name in its message."""
    return -1 if typed == "none" else int(typed)


def run(arguments: Namespace) -> None:
    from han_viz.importing.command import imported  # it needs torch

    path, out = Path(arguments.checkpoint), Path(arguments.output)
    check_writable(out, [path, arguments.vocab, arguments.example or None, arguments.stop_words])
    write_whole(out, imported(path, arguments, remark))
    remark(f"Wrote {out}. To see it: {command_line(['han-viz', 'app', '--model', str(out)])}")
