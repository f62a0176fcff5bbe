"""A training run from end to end."""

from collections import Counter
from collections.abc import Mapping, Sequence
from os import PathLike as SystemPath
from pathlib import Path
from typing import Any

import torch

from han_viz.checkpoints.catalogue import bundled_models, find_model, textbook_models
from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.i18n import _
from han_viz.model import Model, StoredModel, load_checkpoint
from han_viz.models.batches import choose_device
from han_viz.outputs import write_whole
from han_viz.shell import command_line
from han_viz.text.cleaning import composed
from han_viz.text.language import LANGUAGE_NAMES
from han_viz.training.baselines import Baselines, baselines
from han_viz.training.bert import with_bert
from han_viz.training.dataset import Data, Dataset, read_dataset
from han_viz.training.fine_tuning import check_base, check_language, inherited
from han_viz.training.fitting import BestEpoch, Fitter
from han_viz.training.recipe import (
    Recipe,
    for_clear_attention,
    for_little_data,
    for_size,
    read_recipe,
)
from han_viz.training.review import cautions, listed
from han_viz.training.saving import check_outputs, prepare_epoch_folder, seed_path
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
    hops: int | None = None,
    penalty: float | None = None,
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
    separator: str | None = None,
    work_dir: PathLike | None = None,
    device: str = "auto",
    progress: bool | Watcher = True,
) -> Model:
    """Train a HAN or a SASE, and write its checkpoint.

    After an interruption, the same call goes on from the last finished epoch.

    Args:
        data: A file or a DataFrame, with a text and a label in each row.
        out: The .safetensors file to write.
        arch, language, epochs, patience, hops, penalty, seed: These override the recipe's keys.
        keep_epochs: A folder for a checkpoint before the first step and after each epoch.
        seeds: How many models to write beside `out`, which is then the best of them.
        recipe: A bundled recipe's name, a TOML file or a mapping.
        start_from: A model to fine-tune; "auto", to choose a start that suits the data; or "none",
            to start from word2vec. It is "auto" unless a recipe, vectors or an encoder is given.
        vectors: A word2vec or GloVe file, or a model whose word vectors to start from.
        unlabelled: More texts to learn words from, and for the teachers to label.
        validation: The rows to validate on, in place of a part of `data`.
        extra: More labelled files, which are learnt from and never validated on.
        teachers: Models that label the unlabelled texts.
        encoder: The name or folder of a BERT, to read HAN's words.
        fine_tune_encoder: Whether the BERT learns too.
        text_column, label_column, encoding, sheet, header_row, separator: The table's layout,
            where it is not to be guessed.
        work_dir: A folder in which to keep finished work. By default that is `<out>.work`, which
            is deleted at the end.
        device: "auto", "cpu", "cuda" or "mps".
        progress: Whether to print progress. Without it, notices come as warnings.

    Returns:
        The model, as it was written.
    """
    for given in extra, teachers:
        if isinstance(given, str | Path) or hasattr(given, "columns"):
            raise HanVizError("extra and teachers take lists. For one, pass [name].")
    settings = read_recipe(
        recipe,
        arch=arch,
        language=language,
        epochs=epochs,
        patience=patience,
        hops=hops,
        penalty=penalty,
        seed=seed,
        freeze_encoder=False if fine_tune_encoder else None,
    )
    place, outs = choose_device(device), _outs(out, settings.seed, seeds)
    watcher = progress if isinstance(progress, Watcher) else Watcher(progress)
    if start_from == "none":
        start_from = None
    elif not (start_from or recipe or vectors or encoder):
        start_from = "auto"
    is_auto = start_from == "auto"
    sources = {"from": start_from, "vectors": vectors, "encoder": encoder}
    named = vectors if _is_model(vectors) else start_from
    inputs = [data, vectors, unlabelled, validation, encoder, recipe, *extra]
    inputs += [find_model(model) for model in (named, *teachers) if model and model != "auto"]
    files = [given for given in inputs if isinstance(given, str | SystemPath)]
    check_outputs([out, *outs.values()], keep_epochs, files)
    for_words = {"--teacher": teachers, "--unlabelled": unlabelled is not None}
    _check_choices(settings, sources, for_words)

    start = Start("none", None)
    if named and not is_auto:
        start = Start("vectors" if vectors else "model", load_checkpoint(named, "cpu"))
    teacher_models = [load_checkpoint(teacher, device) for teacher in teachers]
    columns = text_column, label_column
    layout = {"encoding": encoding, "sheet": sheet, "header_row": header_row}
    layout["separator"] = separator
    dataset = read_dataset(data, extra, unlabelled, columns, settings, watcher, validation, layout)
    language_read, count = settings.language or dataset.language, len(dataset.training)
    if start.model:
        check_language(start.model, language_read, dataset.name)
        check_base(start.model)
    if start.model and start.kind == "model":
        settings = inherited(settings, start.model)
    if settings.arch == "han" and (hops is not None or penalty is not None):
        raise HanVizError("Only SASE has hops and a penalty. Add --arch sase, or leave them out.")
    run_name = ""
    if keep_epochs is not None:
        models = [model for model in (start.model, *teacher_models) if model]
        run_name = _run_name(out, seeds, settings, sources, dataset, models)
        prepare_epoch_folder(keep_epochs, out, run_name)
    _introduce(dataset, settings, place, watcher)

    workspace = Workspace(Path(work_dir or f"{out}.work"))
    keeps_start = not (settings.guide or settings.overlap)  # accuracy shows neither's effect
    if is_auto:
        start = choose_start(dataset, settings, workspace, watcher)
        watcher.say(start.reason)
        if start.model and start.kind == "model":
            settings = inherited(settings, start.model)
        settings = for_little_data(settings, count, start.kind)
        settings = for_clear_attention(settings, count, start.kind)
        sources = {}
        if start.model:
            sources["from" if start.kind == "model" else "vectors"] = start.model.name
    fine_tuning = start.kind == "model"
    settings = for_size(settings, count, fine_tuning=fine_tuning, has_encoder=bool(encoder))
    watcher.planned(settings.epochs, start.reason)
    if encoder:
        set_up = with_bert(dataset, encoder, place, settings, workspace, watcher)
    else:
        words = start.model or vectors
        set_up = with_word_vectors(
            dataset, words, teacher_models, settings, workspace, watcher, whole=fine_tuning
        )

    record: dict[str, Any] = {
        "data": _name(data),
        "training_texts": count,
        "validation_texts": len(dataset.validation),
        "unlabelled_texts": len(dataset.unlabelled),
        **{key: _name(path) for key, path in sources.items() if path},
        "extra": [*map(_name, extra)],
        "teachers": [composed(teacher.name) for teacher in teacher_models],
        "baselines": baselines(dataset, language_read),
    }
    if validation is not None:
        record["validation"] = _name(validation)
    if seeds is not None:
        record["split_seed"] = settings.seed
    fitter = Fitter(
        dataset=dataset,
        recipe=settings,
        start=start,
        set_up=set_up,
        device=place,
        record=record,
        keeps_start=keeps_start,
        keep_epochs=keep_epochs,
        run_name=run_name,
        workspace=workspace,
        watcher=watcher,
    )
    best = fitter.best_of(outs) if seeds else fitter.fit(settings.seed, out)
    write_whole(out, best.checkpoint.data)
    if work_dir is None:
        workspace.remove()
    if start.model and best.number == 0:
        message = _(
            "The model is unchanged: no epoch did better than {name} on the validation texts, so "
            "it keeps those weights. Only its probabilities were calibrated again.",
            name=start.model.name,
        )
        watcher.notify(message)
    watcher.say(_closing_words(out, best, dataset, record["baselines"], is_auto))
    return load_checkpoint(Path(out), device)


def _outs(out: PathLike, first: int, seeds: int | None) -> dict[int, Path]:
    """The checkpoint of each seed. There are none without `seeds`."""
    if seeds is None:
        return {}
    if not (isinstance(seeds, int) and 1 <= seeds <= MAX_SEEDS):
        raise HanVizError(f"The count of seeds is {seeds!r}. Give 1 to {MAX_SEEDS}.")
    return {seed % 2**32: seed_path(out, seed % 2**32) for seed in range(first, first + seeds)}


def _is_model(vectors: PathLike | None) -> bool:
    if not vectors:
        return False
    return vectors in bundled_models() | textbook_models() or Path(vectors).suffix == ".safetensors"


def _name(data: Data) -> str:
    return composed(Path(data).name) if isinstance(data, str | SystemPath) else "a DataFrame"


def _run_name(
    out: PathLike,
    seeds: int | None,
    recipe: Recipe,
    sources: Mapping[str, PathLike | None],
    dataset: Dataset,
    models: Sequence[StoredModel],
) -> str:
    """A name that stays the same when a run is resumed or repeated, and only then."""
    return fingerprint(
        [Path(out).name, seeds, recipe.model_dump(exclude={"patience"}, exclude_unset=True)],
        {key: str(source) for key, source in sources.items()},
        [(row.text, row.label) for row in dataset.rows],
        [dataset.training, dataset.soft_targets, dataset.unlabelled],
        [[*model.network.parameters()] for model in models],
    )


def _check_choices(
    recipe: Recipe, sources: Mapping[str, object], for_words: Mapping[str, object]
) -> None:
    given = [f"--{key}" for key, source in sources.items() if source]
    if recipe.linear_vectors:
        given.append("linear_vectors")
    if len(given) > 1:
        raise HanVizError(f"{' and '.join(given)} each bring word vectors. Leave one out.")
    if not sources["encoder"]:
        if not recipe.freeze_encoder:
            raise HanVizError("There is no encoder to fine-tune. Name a BERT with --encoder.")
        return
    keys = recipe.model_dump(
        include={"guide", "adversarial", "excerpts", "mixtures", "buried_opinions"}
    )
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
        watcher.notify(caution)


def _closing_words(
    out: PathLike, best: BestEpoch, dataset: Dataset, beside: Baselines, is_auto: bool
) -> str:
    accuracy, linear = best.checkpoint.accuracy, beside["linear"]
    words = (
        f"Wrote {out}, from epoch {best.number}. Validation accuracy is {accuracy:.2%} on "
        f"{len(dataset.validation):,} texts; "
    )
    if linear is not None:
        words += f"a linear classifier scores {linear:.2%}, and "
    words += f"the majority label, '{beside['commonest_label']}', scores {beside['commonest']:.2%}."
    if accuracy <= beside["commonest"] or accuracy < (linear or 0):
        remedy = "add rows" if is_auto else "add rows, or try --from auto"
        words += f" It does no better: {remedy}."
    return f"{words}\nTo see it: {command_line(['han-viz', 'app', '--model', out])}"
