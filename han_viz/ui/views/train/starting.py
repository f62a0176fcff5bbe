"""Turns the form's choices into a run, and into the command that repeats it."""

from pathlib import Path
from typing import NamedTuple

from han_viz.checkpoints.weights import checkpoint_bytes
from han_viz.files import file_errors
from han_viz.i18n import N_, _, page_language
from han_viz.model import StoredModel
from han_viz.shell import command_line
from han_viz.training.orders import Order
from han_viz.training.runs import QueuedRun
from han_viz.ui.views.dataset.sheet import Sheet
from han_viz.ui.views.train.settings import Settings
from han_viz.ui.views.train.state import Training, new_name, plain_name, train_state

_FOLDER = Path(__file__).parents[2] / "example_files"
EXAMPLES = {
    N_("English example"): _FOLDER / "messages-en.csv",
    "한국어 예시": _FOLDER / "messages-ko.csv",
}
"""Invented messages to a shop, model-labelled by department: a task that no bundled model knows."""

_WATCHED_LENGTH, _LONGEST_WATCHED = 200, 600  # characters


class StartChoices(NamedTuple):
    arch: str
    start: str | StoredModel  # as `--from` takes it, or one of the visitor's own
    hops: int | None = None
    penalty: float | None = None


def start_training(
    sheet: Sheet, rows: list[tuple[str, str]], choices: StartChoices, settings: Settings
) -> None:
    state, name = train_state(), new_name(sheet.name, choices.arch)
    needed = {path.name: path for path in EXAMPLES.values() if path.read_bytes() == sheet.data}
    with file_errors("write", "the run's files"):
        run = QueuedRun(settings.workers, settings.queue, settings.minutes)
        if isinstance(start := choices.start, StoredModel):
            typed_start = f"{plain_name(start.name)}.safetensors"
            needed[typed_start] = path = run.folder / "start" / typed_start
            path.parent.mkdir()
            path.write_bytes(checkpoint_bytes(start.metadata, start.network))
            start = str(path)
        else:
            typed_start = start
    given = {
        "language": sheet.content.language,
        "arch": choices.arch,
        "hops": choices.hops,
        "penalty": choices.penalty,
    }
    keywords = {key: value for key, value in given.items() if value is not None}
    description = _("Trained on {name}.", name=sheet.name)
    run.start(Order(rows, keywords | {"start_from": start}, description, page_language.get()))
    command = _command(sheet, keywords | {"from": typed_start}, plain_name(name))
    state.training = Training(run, name, command, needed, _text_to_watch(rows))


def _command(sheet: Sheet, flags: dict[str, object], stem: str) -> str:
    data = f"./{sheet.name}" if sheet.name.startswith("-") else sheet.name
    words: list[object] = ["han-viz", "train", data]
    for flag, name in sheet.flags().items():
        words += [flag, name]
    for flag, value in flags.items():
        words += [f"--{flag}", value]
    return command_line([*words, "--keep-epochs", f"{stem}-epochs", "-o", f"{stem}.safetensors"])


def _text_to_watch(rows: list[tuple[str, str]]) -> str:
    text = min((row[0] for row in rows), key=lambda text: abs(len(text) - _WATCHED_LENGTH))
    return text[:_LONGEST_WATCHED].rsplit(" ", 1)[0] if len(text) > _LONGEST_WATCHED else text
