"""One text, explained by the models that a command names. A saved explanation may stand for one."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable, Sequence

import han_viz
from han_viz.checkpoints.catalogue import find_model
from han_viz.cli.flags import add_device
from han_viz.cli.streams import read_input, remark
from han_viz.errors import HanVizError
from han_viz.files import opened
from han_viz.labels import same_label
from han_viz.progress import Progress
from han_viz.render.export import FORMATS, SHADINGS
from han_viz.render.html_files import Section, all_notices
from han_viz.render.print_style import named_notes
from han_viz.results.explanation import Explanation, has_evidence
from han_viz.results.saved import is_json, read_explanation
from han_viz.text.cleaning import clean
from han_viz.text.language import detect_language

MODEL_HELP = "a bundled name, a checkpoint, or an explanation in JSON"


def add_one_text(parser: ArgumentParser, figures: Sequence[str], *, many: bool = False) -> None:
    """After `many` models, the text needs a flag."""
    source = parser.add_mutually_exclusive_group()
    if many:
        source.add_argument("--text", metavar="TEXT", help="default: standard input")
    else:
        source.add_argument("text", nargs="?", metavar="TEXT", help="default: standard input")
    source.add_argument("--file", metavar="F", help="read the text from a file")
    parser.add_argument(
        "--sentences",
        type=_sentence_breaks,
        default="auto",
        metavar="auto|lines|N,N…",
        help="find the sentences, take one on each line, or start them at these character offsets",
    )
    parser.add_argument(
        "--method",
        choices=["attention", "phrases", "contribution", "occlusion", "gradients"],
        default="attention",
        help="all but the first add signed evidence",
    )
    parser.add_argument("--target", metavar="LABEL", help="of the evidence; default: the verdict")
    parser.add_argument("--against", metavar="LABEL", help="to weigh it against; default: all")
    parser.add_argument(
        "--format", choices=FORMATS, help="default: the suffix of OUT, or coloured text"
    )
    parser.add_argument("-o", "--output", metavar="OUT", help="default: standard output")
    if figures:
        parser.add_argument(
            "--figure", choices=figures, default=figures[0], help="what an SVG, PNG or PDF shows"
        )
    parser.add_argument(
        "--shading",
        choices=[*SHADINGS] if "matrix" in figures else ["attention", "evidence"],
        help="default: the evidence, if there is any",
    )
    add_device(parser)


def _sentence_breaks(given: str) -> str | list[int]:
    if given in ("auto", "lines"):
        return given
    try:
        return [int(offset) for offset in given.replace(",", " ").split()]
    except ValueError:
        raise ArgumentTypeError("give auto, lines, or character offsets such as 0,24") from None


def explained(names: Sequence[str | None], arguments: Namespace) -> list[Section]:
    """No name means the HAN of the text's language."""
    if (arguments.target, arguments.against) != (None, None) and arguments.method == "attention":
        raise HanVizError("Attention has no target. Add --method contribution.")
    saved = {name: explanation for name in names if name and (explanation := _saved(name))}
    if saved and (arguments.text is not None or arguments.file is not None):
        raise HanVizError(
            f"{next(iter(saved))} is an explanation, and has its own text. Give no other."
        )
    text = clean(next(iter(saved.values())).text if saved else read_input(arguments))
    # All the evidence is for one question: the user's, a saved explanation's or the first model's.
    leader = next(filter(has_evidence, saved.values()), None)
    sections: list[Section] = []
    for name in names:
        if name in saved:
            if arguments.method not in ("attention", saved[name].method):
                remark(f"{name} is a saved explanation, so --method cannot change it.")
            sections.append(Section(saved[name]))
            continue
        from han_viz.model import StoredModel, explainer_of  # a saved explanation needs no torch

        model = han_viz.load(name or f"han-{detect_language(text)}", arguments.device)
        caution = model.description * (isinstance(model, StoredModel) and model.metadata.stands_in)
        explainer = explainer_of(model, model.tokenizer.read(text, arguments.sentences))
        target, against = arguments.target, arguments.against
        if leader and target is None and (target := same_label(leader.target, model.labels)):
            against = against or same_label(leader.against, model.labels)
        with Progress(shown=True).shares("Evidence") as report:
            explanation = explainer.explain(arguments.method, target, against, report)
        leader = leader or explanation
        sections.append(Section(explanation, description=caution))
    return sections


def _saved(name: str) -> Explanation | None:
    if not (path := find_model(name)).is_file():
        return None
    with opened(path) as stream:
        return read_explanation(stream, path.name) if is_json(stream) else None


def warn(sections: Sequence[Section]) -> None:
    def notes(section: Section) -> Iterable[str]:
        return filter(None, [section.description, *all_notices(section.explanation)])

    names = [section.explanation.model.name for section in sections]
    for note in named_notes(names, map(notes, sections)):
        remark(note)
