"""One text, explained by the models that a command names. A saved explanation may stand for one."""

from argparse import Namespace
from collections.abc import Sequence

import han_viz
from han_viz.checkpoints.catalogue import find_model
from han_viz.cli.streams import read_input, remark
from han_viz.errors import HanVizError
from han_viz.files import opened
from han_viz.progress import Progress
from han_viz.render.export import Section
from han_viz.results.explanation import Explanation
from han_viz.results.notices import gradients_notice, notices
from han_viz.results.saved import is_json, read_explanation
from han_viz.text.cleaning import clean
from han_viz.text.language import detect_language


def explained(names: Sequence[str | None], arguments: Namespace) -> list[Section]:
    """No name means the HAN of the text's language."""
    if arguments.target is not None and arguments.method == "attention":
        raise HanVizError("Attention has no target. Add --method occlusion or --method gradients.")
    saved = {name: seen for name in names if name and (seen := _saved(name))}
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
        model = han_viz.load(name or f"han-{detect_language(text)}", arguments.device)
        caution = model.description if model._metadata.stands_in else ""
        study = model._study(model._read(text))
        target = arguments.target
        if target is None and sections:  # both models' evidence is then for one label
            target = study.label_like(sections[0].seen.target)
        with Progress(shown=True).shares("Evidence") as report:
            seen = study.explain(arguments.method, target, report)
        sections.append(Section(seen, description=caution))
    return sections


def _saved(name: str) -> Explanation | None:
    path = find_model(name)
    with opened(path) as stream:
        return read_explanation(stream, path.name) if is_json(stream) else None


def warn(sections: Sequence[Section]) -> None:
    for section in sections:
        whose = f"{section.seen.model.name}: " if len(sections) > 1 else ""
        for notice in filter(
            None, [section.description, *notices(section.seen), gradients_notice(section.seen)]
        ):
            remark(whose + notice)
