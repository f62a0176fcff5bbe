"""One text, explained by the models that a command names. A saved explanation may stand for one."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

import han_viz
from han_viz.checkpoints.catalogue import find_model
from han_viz.cli.flags import add_device
from han_viz.cli.streams import read_input, remark
from han_viz.errors import HanVizError
from han_viz.files import opened
from han_viz.labels import same_label
from han_viz.progress import Progress
from han_viz.render.html_files import Section
from han_viz.results.explanation import Explanation
from han_viz.results.notices import gradients_notice, notices
from han_viz.results.saved import is_json, read_explanation
from han_viz.text.cleaning import clean
from han_viz.text.language import detect_language

MODEL_HELP = "a bundled name, a checkpoint, or an explanation in JSON"


def add_one_text(parser: ArgumentParser, formats: Sequence[str]) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", metavar="TEXT", help="default: standard input")
    source.add_argument("--file", metavar="F", help="read the text from a file")
    parser.add_argument(
        "--method",
        choices=["attention", "contribution", "occlusion", "gradients"],
        default="attention",
        help="all but the first add signed evidence",
    )
    parser.add_argument("--target", metavar="LABEL", help="of the evidence; default: the verdict")
    parser.add_argument("--against", metavar="LABEL", help="to weigh it against; default: all")
    parser.add_argument(
        "--format", choices=formats, help="default: the suffix of OUT, or coloured text"
    )
    parser.add_argument("-o", "--output", metavar="OUT", help="default: standard output")
    add_device(parser)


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
    sections: list[Section] = []
    for name in names:
        if name in saved:
            sections.append(Section(saved[name]))
            continue
        from han_viz.model import StoredModel, explainer_of  # a saved explanation needs no torch

        model = han_viz.load(name or f"han-{detect_language(text)}", arguments.device)
        caution = model.description * (isinstance(model, StoredModel) and model.metadata.stands_in)
        explainer = explainer_of(model, text)
        target = arguments.target
        if target is None and sections:  # both models' evidence is then for one label
            target = same_label(sections[0].explanation.target, model.labels)
        with Progress(shown=True).shares("Evidence") as report:
            explanation = explainer.explain(arguments.method, target, arguments.against, report)
        sections.append(Section(explanation, description=caution))
    return sections


def _saved(name: str) -> Explanation | None:
    if not (path := find_model(name)).is_file():
        return None
    with opened(path) as stream:
        return read_explanation(stream, path.name) if is_json(stream) else None


def warn(sections: Sequence[Section]) -> None:
    for section in sections:
        whose = f"{section.explanation.model.name}: " if len(sections) > 1 else ""
        for notice in filter(
            None,
            [
                section.description,
                *notices(section.explanation),
                gradients_notice(section.explanation),
            ],
        ):
            remark(whose + notice)
