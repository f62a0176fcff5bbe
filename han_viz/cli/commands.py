"""One function for each command. The library's lazy names keep torch out until it is needed."""

import json
import os
import sys
from argparse import Namespace
from pathlib import Path

import han_viz
from han_viz.checkpoints.catalogue import bundled_models
from han_viz.checkpoints.metadata import read_metadata
from han_viz.errors import HanVizError
from han_viz.files import file_errors, read_text, write_whole
from han_viz.limits import MAX_CHARACTERS
from han_viz.render.terminal import printable, to_terminal
from han_viz.results.notices import notices
from han_viz.text.cleaning import clean
from han_viz.text.language import detect_language
from han_viz.ui.launch import PageSettings, serve

_FORMATS = {".json": "json", ".html": "html", ".htm": "html"}


def remark(message: str) -> None:
    print(printable(message), file=sys.stderr)


def app(arguments: Namespace) -> None:
    # Fail here, not in a visitor's browser.
    if arguments.device != "auto":
        from han_viz.networks.device import choose_device

        choose_device(arguments.device)
    for name in arguments.model:
        han_viz.load(name, arguments.device)
    serve(arguments.port, PageSettings(arguments.model, arguments.device))


def models(arguments: Namespace) -> None:
    fields = {"architecture", "language", "labels", "description"}
    found = [
        {"name": name, **read_metadata(path).model_dump(include=fields)}
        for name, path in bundled_models().items()
    ]
    if arguments.json:
        print(json.dumps(found, ensure_ascii=False, indent=2))
        return
    for model in found:
        print(f"{model['name']:<9} {', '.join(model['labels'])}. {model['description']}")


def explain(arguments: Namespace) -> None:
    out, form = arguments.output, arguments.format
    if out and not form and not (form := _FORMATS.get(Path(out).suffix.lower())):
        raise HanVizError(
            f"The name {out} gives no format. End it in .html or .json, or use --format."
        )
    text = clean(_read_input(arguments))
    model = han_viz.load(arguments.model or f"han-{detect_language(text)}", arguments.device)
    seen = model.explain(text)
    if form:
        result = seen.to_json() if form == "json" else han_viz.to_html(seen)
    else:
        result = to_terminal(seen, colour=sys.stdout.isatty() and not os.environ.get("NO_COLOR"))
    if out:
        write_whole(out, f"{result}\n".encode())
    else:
        print(result)
    for notice in notices(seen):
        remark(notice)


def _read_input(arguments: Namespace) -> str:
    if arguments.text is not None:
        return str(arguments.text)
    if arguments.file is None:
        if sys.stdin.isatty():
            remark("Type or paste a text, then end the input (Ctrl-D; on Windows, Ctrl-Z).")
        return read_text(sys.stdin.buffer, "The input")
    with file_errors("read", arguments.file), Path(arguments.file).open("rb") as stream:
        return read_text(stream, arguments.file)


def evaluate(arguments: Namespace) -> None:
    report = han_viz.evaluate(
        arguments.data,
        han_viz.load(arguments.model, arguments.device),
        label_map=arguments.label_map,
        limit=arguments.limit,
        text_column=arguments.text_column,
        label_column=arguments.label_column,
        progress=True,
    )
    if report.unread_lines:
        remark(
            f"Counted as mistakes, being empty or over {MAX_CHARACTERS:,} characters: "
            f"the texts on lines {', '.join(map(str, report.unread_lines))}."
        )
    summary = (
        f"{report.model} on {report.count:,} texts: accuracy {report.accuracy:.2%}, "
        f"macro F1 {report.macro_f1:.2%}, calibration error {report.calibration_error:.3f}"
    )
    print(report.to_json() if arguments.json else printable(summary))


def train(arguments: Namespace) -> None:
    options = {k: v for k, v in vars(arguments).items() if k not in ("command", "output")}
    han_viz.train(out=arguments.output, **options)
