"""One text, explained by the models that a command names. A saved explanation may stand for one."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from typing import get_args

import han_viz
from han_viz.checkpoints.catalogue import default_model, find_model
from han_viz.cli.flags import add_device
from han_viz.cli.streams import deliver, read_input, remark
from han_viz.errors import HanVizError
from han_viz.files import opened
from han_viz.labels import same_label
from han_viz.progress import Progress
from han_viz.render.draw import draw
from han_viz.render.drawing import Result
from han_viz.render.export import FORMATS, SHADINGS, chosen_view, result_source
from han_viz.render.headings import all_notices, named_notices
from han_viz.render.paper import Paper
from han_viz.render.terminal import terminal_text, wants_colour
from han_viz.results.explanation import Explanation, Method, has_evidence
from han_viz.results.saved import is_json, read_explanation
from han_viz.text.cleaning import clean
from han_viz.text.language import detect_language

MODEL_HELP = "a bundled name, a checkpoint, or an explanation in JSON"


def add_one_text(parser: ArgumentParser, figures: Sequence[str], *, many: bool = False) -> None:
    """Adds the flags of a command that explains one text. After `many` models, it needs a flag."""
    source = parser.add_mutually_exclusive_group()
    if many:
        source.add_argument("--text", metavar="TEXT", help="default: standard input")
    else:
        source.add_argument("text", nargs="?", metavar="TEXT", help="default: standard input")
    source.add_argument("--file", metavar="F", help="read the text from a file")
    parser.add_argument(
        "--encoding",
        metavar="NAME",
        help="of the file, such as utf-8, cp949 or cp1252; default: guessed",
    )
    parser.add_argument(
        "--sentences",
        type=_sentence_breaks,
        default="auto",
        metavar="auto|lines|N,N…",
        help="find the sentences, take one on each line, or start them at these character offsets",
    )
    parser.add_argument(
        "--method",
        choices=get_args(Method),
        default="attention",
        help="all but the first add signed evidence",
    )
    parser.add_argument(
        "--target",
        metavar="LABEL",
        help="of the evidence; default: the verdict, or for phrases the positive label",
    )
    parser.add_argument(
        "--against",
        metavar="LABEL",
        help="to weigh it against; default: all, or for phrases the opposite side",
    )
    parser.add_argument(
        "--format", choices=FORMATS, help="default: the suffix of OUT, or coloured text"
    )
    parser.add_argument("-o", "--output", metavar="OUT", help="default: standard output")
    if figures:
        parser.add_argument(
            "--figure", choices=figures, default=figures[0], help="what an SVG, PNG or PDF shows"
        )
    else:
        parser.set_defaults(figure="heatmap")
    parser.add_argument(
        "--shading",
        choices=[*SHADINGS] if "matrix" in figures else ["attention", "evidence"],
        help="default: the evidence, if there is any",
    )
    parser.add_argument("--width", type=float, metavar="PT", help="of a figure, in points")
    parser.add_argument("--font-size", type=float, metavar="PT", help="of a figure's text")
    parser.add_argument("--no-title", action="store_true", help="leave out a figure's title")
    parser.add_argument("--no-caption", action="store_true", help="leave out a figure's caption")
    parser.set_defaults(hop=None)
    add_device(parser)


def _sentence_breaks(given: str) -> str | list[int]:
    if given in ("auto", "lines"):
        return given
    try:
        return [int(offset) for offset in given.replace(",", " ").split()]
    except ValueError:
        raise ArgumentTypeError("give auto, lines, or character offsets such as 0,24") from None


def explained(names: Sequence[str | None], arguments: Namespace) -> list[Explanation]:
    """Each named model's explanation of the text. No name means the default for its language."""
    if (arguments.target, arguments.against) != (None, None) and arguments.method == "attention":
        raise HanVizError("Attention has no target. Add --method phrases, or leave it out.")
    saved = {name: explanation for name in names if name and (explanation := _saved(name))}
    if saved and (arguments.text is not None or arguments.file is not None):
        raise HanVizError(
            f"{next(iter(saved))} is an explanation, and has its own text. Give no other."
        )
    text = clean(next(iter(saved.values())).text if saved else read_input(arguments))
    # All the evidence is for one target: the user's, a saved explanation's or the first model's.
    leader = next(filter(has_evidence, saved.values()), None)
    explanations = []
    for name in names:
        if name in saved:
            if arguments.method not in ("attention", saved[name].method):
                remark(f"{name} is a saved explanation, so --method cannot change it.")
            explanations.append(saved[name])
            continue
        from han_viz.model import StoredModel, explainer_of  # a saved explanation needs no torch

        model = han_viz.load(name or default_model(detect_language(text)), arguments.device)
        if isinstance(model, StoredModel) and model.metadata.stands_in:
            remark(f"{model.name}: {model.description}")
        explainer = explainer_of(model, model.tokenizer.read(text, arguments.sentences))
        target, against = arguments.target, arguments.against
        if leader and target is None and (target := same_label(leader.target, model.labels)):
            against = against or same_label(leader.against, model.labels)
        with Progress(shown=True).shares("Evidence") as report:
            explanation = explainer.explain(arguments.method, target, against, report)
        leader = leader or explanation
        explanations.append(explanation)
    return explanations


def _saved(name: str) -> Explanation | None:
    if not (path := find_model(name)).is_file():
        return None
    with opened(path) as stream:
        return read_explanation(stream, path.name) if is_json(stream) else None


def show(
    result: Result, explanations: Sequence[Explanation], form: str, arguments: Namespace
) -> None:
    """Writes the result as the flags ask, and its explanations' notices on standard error."""
    view = chosen_view(result, arguments.shading, arguments.hop)
    paper = Paper(
        width=arguments.width,
        font_size=arguments.font_size,
        has_title=not arguments.no_title,
        has_caption=not arguments.no_caption,
    )
    if form == "terminal" and arguments.figure == "heatmap" and paper == Paper():
        source = terminal_text(draw(result), view, colour=wants_colour(sys.stdout))
    else:
        source = result_source(result, form, arguments.figure, view, paper)
    deliver(source, form, arguments.output)
    names = [explanation.model.name for explanation in explanations]
    for notice in named_notices(names, map(all_notices, explanations)):
        remark(notice)
