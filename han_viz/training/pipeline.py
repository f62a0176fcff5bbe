"""A training run from end to end."""

import shlex
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike as SystemPath
from pathlib import Path
from typing import Any

import torch

from han_viz.checkpoints.catalogue import bundled_models, find_model
from han_viz.errors import HanVizError
from han_viz.files import PathLike, file_errors
from han_viz.model import Model, load_checkpoint
from han_viz.models.batches import choose_device
from han_viz.outputs import write_whole
from han_viz.text.cleaning import composed
from han_viz.text.language import LANGUAGE_NAMES
from han_viz.training.baselines import Baselines, baselines
from han_viz.training.bert import with_bert
from han_viz.training.dataset import Data, Dataset, read_dataset
from han_viz.training.fine_tuning import check_base, check_language, inherited
from han_viz.training.loop import Epoch, Trainer
from han_viz.training.recipe import LITTLE, Recipe, for_little_data, read_recipe, suited
from han_viz.training.review import cautions, listed
from han_viz.training.saving import (
    Checkpoint,
    check_outputs,
    checkpoint,
    epoch_path,
    kept_epochs,
    seed_path,
)
from han_viz.training.setup import Setup
from han_viz.training.start import Start, choose_start
from han_viz.training.watcher import Watcher
from han_viz.training.word_networks import with_word_vectors
from han_viz.training.workspace import Workspace, fingerprint

MAX_SEEDS = 50


def train(
    data: Data,
    out: PathLike,
    *,
    arch: str | None = None,
    language: str | None = None,
    epochs: int | None = None,
    patience: int | None = None,
    keep_epochs: PathLike | None = None,
    seed: int | None = None,
    seeds: int | None = None,
    recipe: PathLike | Mapping[str, object] | None = None,
    start_from: PathLike | None = None,
    vectors: PathLike | None = None,
    unlabelled: Data | None = None,
    validation: Data | None = None,
    extra: Sequence[Data] = (),
    teachers: Sequence[PathLike] = (),
    encoder: PathLike | None = None,
    fine_tune_encoder: bool = False,
    text_column: str | None = None,
    label_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header_row: int | str | None = None,
    work_dir: PathLike | None = None,
    device: str = "auto",
    progress: bool | Watcher = True,
) -> Model:
    """Train a network on `data`, a labelled file or DataFrame; write it to `out`, and return it.

    `arch`, `language`, `epochs`, `patience` and `seed` override the `recipe`: a bundled model's
    name, a TOML file or a mapping. Word vectors come from `vectors`, a file or a model, or are
    learnt from `data` and the texts in `unlabelled`; or `start_from` names a model to fine-tune,
    or is "auto", which is best for little data; or `encoder` names a BERT. The files in `extra`
    are learnt from but not validated on. The models in `teachers` label the unlabelled texts.

    The folder `keep_epochs` gets a checkpoint before the first step and after each epoch. With
    `seeds`, so many models are written beside `out`, which is the best of them.

    After an interruption, the same call goes on from the last finished epoch. That work is in
    `work_dir`, which is kept; by default in `<out>.work`, which is not.
    """
    if any(
        isinstance(given, str | Path) or hasattr(given, "columns") for given in (extra, teachers)
    ):
        raise HanVizError("extra and teachers take lists. For one, pass [name].")
    overrides = {"arch": arch, "language": language, "epochs": epochs, "patience": patience}
    frozen = False if fine_tune_encoder else None
    settings = read_recipe(recipe, **overrides, seed=seed, freeze_encoder=frozen)
    place, outs = choose_device(device), _outs(out, settings.seed, seeds)
    watcher = progress if isinstance(progress, Watcher) else Watcher(progress)
    is_auto, lends = start_from == "auto", _is_model(vectors)
    named = vectors if lends else None if is_auto else start_from
    inputs = [data, vectors, unlabelled, validation, encoder, recipe, *extra]
    inputs += [find_model(model) for model in (named, *teachers) if model]
    files = [given for given in inputs if isinstance(given, str | SystemPath)]
    check_outputs([out, *outs.values()], keep_epochs, files)
    sources = {"--from": start_from, "--vectors": vectors, "--encoder": encoder}
    _check_choices(
        settings, sources, {"--teacher": teachers, "--unlabelled": unlabelled is not None}
    )
    start = Start("none", None)
    if named:
        start = Start("vectors" if lends else "model", load_checkpoint(named, "cpu"))
    teacher_models = [load_checkpoint(teacher, device) for teacher in teachers]
    columns = text_column, label_column
    layout = {"encoding": encoding, "sheet": sheet, "header_row": header_row}
    dataset = read_dataset(data, extra, unlabelled, columns, settings, watcher, validation, layout)
    spoken, count = settings.language or dataset.language, len(dataset.training)
    if start.model:
        check_language(start.model, spoken, dataset.name)
        check_base(start.model)
    if start.model and start.kind == "model":
        settings = inherited(settings, start.model)
    _introduce(dataset, settings, place, watcher)
    if count < LITTLE and not (recipe or any(sources.values())):
        watcher.say("With so few texts, --from auto is usually quicker and more accurate.")

    workspace = Workspace(Path(work_dir or f"{out}.work"))
    if is_auto:
        start = choose_start(dataset, settings, workspace, watcher)
        watcher.say(start.reason)
        if start.model and start.kind == "model":
            settings = inherited(settings, start.model)
        settings = for_little_data(settings, count, start.kind)
    tuned = start.model if start.kind == "model" else None
    settings = suited(settings, count, fine_tuning=bool(tuned), has_encoder=bool(encoder))
    watcher.planned(settings.epochs, start.reason)
    if encoder:
        set_up = with_bert(dataset, encoder, place, settings, workspace, watcher)
    else:
        words = start.model or vectors
        set_up = with_word_vectors(
            dataset, words, teacher_models, settings, workspace, watcher, whole=bool(tuned)
        )

    origin = f"Fine-tuned from {tuned.name}" if tuned else "Trained"
    described = settings.description or f"{origin} on {count:,} texts of {_name(data)}."
    if is_auto:
        sources = {"--from" if tuned else "--vectors": start.model.name if start.model else None}
    record: dict[str, Any] = {
        "data": _name(data),
        "training_texts": count,
        "validation_texts": len(dataset.validation),
        "unlabelled_texts": len(dataset.unlabelled),
        **{flag[2:]: _name(path) for flag, path in sources.items() if path},
        "extra": [*map(_name, extra)],
        "teachers": [composed(teacher.name) for teacher in teacher_models],
        **({} if validation is None else {"validation": _name(validation)}),
        **({} if seeds is None else {"split_seed": settings.seed}),
        "baselines": baselines(dataset, spoken),
    }
    run = _Run(dataset, settings, set_up, place, described, record, keep_epochs, workspace, watcher)
    best, epoch = run.best_of(outs) if seeds else run.fit(settings.seed, out)
    write_whole(out, best.data)
    if work_dir is None:
        workspace.remove()
    watcher.say(_closing_words(out, epoch, best.accuracy, dataset, record["baselines"], is_auto))
    return load_checkpoint(Path(out), device)


def _outs(out: PathLike, first: int, seeds: int | None) -> dict[int, Path]:
    if seeds is not None and not (isinstance(seeds, int) and 1 <= seeds <= MAX_SEEDS):
        raise HanVizError(f"The count of seeds is {seeds!r}. Give 1 to {MAX_SEEDS}.")
    return {
        seed % 2**32: seed_path(out, seed % 2**32) for seed in range(first, first + (seeds or 0))
    }


def _is_model(vectors: PathLike | None) -> bool:
    return bool(vectors and (vectors in bundled_models() or Path(vectors).suffix == ".safetensors"))


def _name(data: Data) -> str:
    return composed(Path(data).name) if isinstance(data, str | SystemPath) else "a DataFrame"


def _check_choices(
    recipe: Recipe, sources: Mapping[str, object], for_words: Mapping[str, object]
) -> None:
    bringers = {**sources, "linear_vectors": recipe.linear_vectors}
    if len(given := [flag for flag, value in bringers.items() if value]) > 1:
        raise HanVizError(f"{' and '.join(given)} each bring word vectors. Leave one out.")
    if not sources["--encoder"]:
        if not recipe.freeze_encoder:
            raise HanVizError("There is no encoder to fine-tune. Name a BERT with --encoder.")
        return
    keys = recipe.model_dump(include={"guide", "adversarial", "excerpts", "blends", "buried"})
    for choice, value in {**for_words, **keys, "--arch sase": recipe.arch == "sase"}.items():
        if value:
            raise HanVizError(f"{choice} does not go with --encoder. Leave one out.")


def _introduce(dataset: Dataset, recipe: Recipe, place: torch.device, watcher: Watcher) -> None:
    language, counts = recipe.language or dataset.language, Counter(r.label for r in dataset.rows)
    watcher.say(
        f"{LANGUAGE_NAMES[language]}: {len(dataset.training):,} texts to train on and "
        f"{len(dataset.validation):,} to validate on, on {place}.\n"
        f"{len(counts):,} labels: {listed(counts)}."
    )
    for caution in cautions((row.text for row in dataset.rows), counts, language):
        watcher.caution(caution)


@dataclass(frozen=True)
class _Run:
    """All that the seeds share."""

    dataset: Dataset
    recipe: Recipe
    set_up: Callable[[int], Setup]
    place: torch.device
    description: str
    record: Mapping[str, object]
    keep_epochs: PathLike | None
    workspace: Workspace
    watcher: Watcher

    def best_of(self, outs: Mapping[int, Path]) -> tuple[Checkpoint, int]:
        best, scores = None, []
        for seed, out in outs.items():
            self.watcher.say(f"Seed {seed}:")
            made, epoch = self.fit(seed, out)
            write_whole(out, made.data)
            self.watcher.say(f"Wrote {out}, from epoch {epoch}: {made.accuracy:.2%}.")
            scores.append(made.accuracy)
            if best is None or made.accuracy > best[0].accuracy:
                best = made, epoch
        assert best is not None
        self.watcher.say(
            f"The seeds score {min(scores):.2%} to {max(scores):.2%}, "
            f"{sum(scores) / len(scores):.2%} on average."
        )
        return best

    def fit(self, seed: int, out: PathLike) -> tuple[Checkpoint, int]:
        """That of the best epoch, and its number."""
        setup, recipe = self.set_up(seed), self.recipe.model_copy(update={"seed": seed})
        record, folder = {**self.record, "recipe": recipe.model_dump()}, self.keep_epochs
        setup.network.to(self.place)

        def after_epoch(history: Sequence[Epoch]) -> None:
            if folder is not None:
                epoch = history[-1]["epoch"]
                so_far = {**record, "epoch": epoch, "history": [*history]}
                made = checkpoint(setup, f"Epoch {epoch}. {self.description}", so_far)
                with file_errors("write", folder):
                    Path(folder).mkdir(parents=True, exist_ok=True)
                write_whole(epoch_path(folder, out, epoch), made.data)
            self.watcher.epoch_done(history)

        network, held = setup.trainee or (setup.network, setup.validation)
        trainer = Trainer(
            network, setup.examples, held, recipe, self.watcher, setup.may_stay, after_epoch
        )
        best, history = trainer.fit(self.workspace, self._state_name(setup, recipe, out))
        if folder is not None:
            self._check_kept(kept_epochs(folder, out), history[-1]["epoch"])
        finished = {**record, "best_epoch": best, "history": history}
        return checkpoint(setup, self.description, finished), best

    def _state_name(self, setup: Setup, recipe: Recipe, out: PathLike) -> str:
        """A run whose epochs go elsewhere starts afresh, or the first would be missing there."""
        name = fingerprint(
            recipe.model_dump(exclude={"patience", "linear_vectors", "blends"}),  # those below tell
            [(row.text, row.label) for row in self.dataset.rows],
            self.dataset.unlabelled,
            torch.stack([example.wanted for example in setup.examples]),
            [*setup.network.parameters()],
            *([] if self.keep_epochs is None else [str(epoch_path(self.keep_epochs, out, 0))]),
        )
        return f"epochs-{name}"

    def _check_kept(self, kept: Mapping[int, Path], last: int) -> None:
        self.watcher.say(f"Epochs 0 to {last} are in {self.keep_epochs}.")
        if stale := [path.name for epoch, path in kept.items() if epoch > last]:
            self.watcher.caution(
                f"{self.keep_epochs} also holds {len(stale)} later epochs of an earlier run, from "
                f"{stale[0]} on. Move or delete them before you compare the epochs."
            )


def _closing_words(
    out: PathLike, best: int, accuracy: float, dataset: Dataset, beside: Baselines, is_auto: bool
) -> str:
    linear = beside["linear"]
    words = (
        f"Wrote {out}, from epoch {best}. Validation accuracy is {accuracy:.2%} on "
        f"{len(dataset.validation):,} texts; "
        + ("" if linear is None else f"a linear classifier scores {linear:.2%}, and ")
        + f"the majority label, '{beside['commonest_label']}', scores {beside['commonest']:.2%}."
    )
    if accuracy <= beside["commonest"] or accuracy < (linear or 0):
        words += f" It does no better: add rows{'' if is_auto else ', or try --from auto'}."
    return f"{words}\nTo see it: han-viz app --model {shlex.quote(str(out))}"
