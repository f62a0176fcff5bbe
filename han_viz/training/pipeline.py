"""A training run from end to end."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from pydantic import JsonValue

from han_viz.checkpoints.catalogue import find_model
from han_viz.checkpoints.weights import checkpoint_bytes
from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.model import Model, load_checkpoint
from han_viz.models.batches import batch_logits, choose_device
from han_viz.outputs import check_output, write_whole
from han_viz.progress import Progress
from han_viz.text.cleaning import composed
from han_viz.text.language import LANGUAGE_NAMES
from han_viz.training.bert import with_bert
from han_viz.training.dataset import Dataset, read_dataset
from han_viz.training.fine_tuning import check_language, inherited
from han_viz.training.loop import Trainer, fit_temperature
from han_viz.training.recipe import Recipe, read_recipe, suited
from han_viz.training.setup import Setup
from han_viz.training.word_networks import with_word_vectors
from han_viz.training.workspace import Workspace, fingerprint


def train(
    data: PathLike,
    out: PathLike,
    *,
    arch: str | None = None,
    language: str | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    recipe: PathLike | Mapping[str, object] | None = None,
    start_from: PathLike | None = None,
    vectors: PathLike | None = None,
    unlabelled: PathLike | None = None,
    validation: PathLike | None = None,
    extra: Sequence[PathLike] = (),
    teachers: Sequence[PathLike] = (),
    encoder: PathLike | None = None,
    fine_tune_encoder: bool = False,
    text_column: str | None = None,
    label_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    work_dir: PathLike | None = None,
    device: str = "auto",
    progress: bool = True,
) -> Model:
    """Train a network on the labelled file `data`, write it to `out`, and return it.

    `arch`, `language`, `epochs` and `seed` override the `recipe`: a bundled model's name, a TOML
    file or a mapping. Word vectors come from the file `vectors`, or are learnt from `data` and
    the texts in `unlabelled`; or `start_from` names a model to fine-tune; or `encoder` names a
    BERT. The files in `extra` are learnt from but not validated on. The models in `teachers` label
    the unlabelled texts.

    After an interruption, the same call goes on from the last finished epoch. That work is in
    `work_dir`, which is kept; by default in `<out>.work`, which is not.
    """
    if any(isinstance(paths, str | Path) for paths in (extra, teachers)):
        raise HanVizError("extra and teachers take lists. For one, pass [name].")
    overrides = {"arch": arch, "language": language, "epochs": epochs, "seed": seed}
    settings = read_recipe(recipe, **overrides, freeze_encoder=False if fine_tune_encoder else None)
    place, reporter, name = choose_device(device), Progress(progress), Path(data).name
    files = [data, vectors, unlabelled, validation, encoder, *extra]
    files += [find_model(model) for model in (start_from, *teachers) if model]
    check_output(out, "checkpoint", [*files, None if isinstance(recipe, Mapping) else recipe])
    sources = {"--from": start_from, "--vectors": vectors, "--encoder": encoder}
    _check_choices(settings, sources, {"--teacher": teachers, "--unlabelled": unlabelled})
    base = None if start_from is None else load_checkpoint(start_from, "cpu")
    teacher_models = [load_checkpoint(teacher, device) for teacher in teachers]
    columns = text_column, label_column
    layout = {"encoding": encoding, "sheet": sheet, "header_row": header_row}
    given = {key: value for key, value in layout.items() if value is not None}
    dataset = read_dataset(data, extra, unlabelled, columns, settings, reporter, validation, given)
    if base:
        check_language(base, settings.language or dataset.language, name)
        settings = inherited(settings, base)
    count = len(dataset.training)
    settings = suited(settings, count, fine_tuning=bool(base), has_encoder=bool(encoder))
    reporter.say(
        f"{LANGUAGE_NAMES[settings.language or dataset.language]}, {len(dataset.labels)} labels: "
        f"{count:,} texts to train on and {len(dataset.validation):,} to validate on, on {place}."
    )

    workspace = Workspace(Path(work_dir or f"{out}.work"))
    if encoder:
        setup = with_bert(dataset, encoder, place, settings, workspace, reporter)
    else:
        setup = with_word_vectors(
            dataset, base or vectors, teacher_models, settings, workspace, reporter
        )
    setup.network.to(place)
    best = _fit(setup, dataset, settings, workspace, reporter)

    origin = f"Fine-tuned from {base.name}" if base else "Trained"
    described = settings.description or f"{origin} on {count:,} texts of {name}."
    record: dict[str, JsonValue] = {
        "data": composed(name),
        "training_texts": count,
        "validation_texts": len(dataset.validation),
        "unlabelled_texts": len(dataset.unlabelled),
        **{flag[2:]: composed(Path(path).name) for flag, path in sources.items() if path},
        "extra": [composed(Path(path).name) for path in extra],
        "teachers": [composed(teacher.name) for teacher in teacher_models],
        "best_epoch": best,
        "recipe": settings.model_dump(),
    }
    accuracy = _write(setup, out, composed(described), record)
    if work_dir is None:
        workspace.remove()
    reporter.say(_closing_words(out, best, accuracy, dataset))
    return load_checkpoint(Path(out), device)


def _check_choices(
    recipe: Recipe, sources: Mapping[str, object], for_words: Mapping[str, object]
) -> None:
    if len(given := [flag for flag, value in sources.items() if value]) > 1:
        raise HanVizError(f"{' and '.join(given)} each bring word vectors. Leave one out.")
    if not sources["--encoder"]:
        if not recipe.freeze_encoder:
            raise HanVizError("There is no encoder to fine-tune. Name a BERT with --encoder.")
        return
    keys = recipe.model_dump(include={"guide", "adversarial", "excerpts", "buried"})
    for choice, value in {**for_words, **keys, "--arch sase": recipe.arch == "sase"}.items():
        if value:
            raise HanVizError(f"{choice} does not go with --encoder. Leave one out.")


def _fit(
    setup: Setup, dataset: Dataset, recipe: Recipe, workspace: Workspace, progress: Progress
) -> int:
    network, validation = setup.trainee or (setup.network, setup.validation)
    name = fingerprint(
        recipe.model_dump(),
        [(row.text, row.label) for row in dataset.rows],
        dataset.unlabelled,
        torch.stack([example.wanted for example in setup.examples]),
        [*setup.network.parameters()],
    )
    trainer = Trainer(network, setup.examples, validation, recipe, progress, setup.may_stay)
    return trainer.fit(workspace, f"epochs-{name}")


def _write(setup: Setup, out: PathLike, description: str, record: dict[str, JsonValue]) -> float:
    """The weights are calibrated and measured as they are stored. Returns their accuracy."""
    scores = batch_logits(setup.network.eval().half().float(), setup.validation.texts)
    accuracy = setup.validation.accuracy(scores)
    finished = {
        "description": description,
        "temperature": fit_temperature(scores, setup.validation.targets),
        "figures": {"validation_accuracy": accuracy},
        "training": record,
    }
    metadata = setup.metadata.model_copy(update=finished)
    write_whole(out, checkpoint_bytes(metadata, setup.network.half()))
    return accuracy


def _closing_words(out: PathLike, best: int, accuracy: float, dataset: Dataset) -> str:
    learnt, held = (
        Counter(dataset.rows[index].label for index in part)
        for part in (dataset.training, dataset.validation)
    )
    commonest = learnt.most_common(1)[0][0]
    majority = held[commonest] / held.total()
    advice = " It does no better: add rows, or start --from a bundled model."
    return (
        f"Wrote {out}, from epoch {best}. Validation accuracy is {accuracy:.2%} on "
        f"{held.total():,} texts; the majority label, '{commonest}', scores {majority:.2%}."
        f"{advice * (accuracy <= majority)}\nTo see it: han-viz app --model {shlex.quote(str(out))}"
    )
