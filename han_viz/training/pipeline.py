"""A training run from end to end."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from han_viz.checkpoints.metadata import Metadata, Sizes
from han_viz.checkpoints.weights import checkpoint_bytes, network_config, outline
from han_viz.corpus import Row, read_corpus
from han_viz.errors import HanVizError
from han_viz.files import PathLike, check_output, write_whole
from han_viz.model import Model, load
from han_viz.networks.batches import Network, class_scores, new_network
from han_viz.networks.device import choose_device
from han_viz.progress import Progress
from han_viz.text.document import DEFAULT_TOKENIZERS
from han_viz.text.language import LANGUAGE_NAMES, Language, detect_language
from han_viz.training.calibration import fit_temperature
from han_viz.training.loop import Examples, Trainer
from han_viz.training.preparation import prepare
from han_viz.training.recipe import Recipe, read_recipe
from han_viz.training.split import hold_out, usable_rows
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
    vectors: PathLike | None = None,
    unlabelled: PathLike | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    work_dir: PathLike | None = None,
    device: str = "auto",
    progress: bool = True,
) -> Model:
    """Train a network on the labelled file `data`, write it to `out`, and return it.

    `arch`, `language`, `epochs` and `seed` override the `recipe`: a bundled model's name, a TOML
    file or a mapping. Word vectors come from the file `vectors`, or are learnt from `data` and
    the texts in `unlabelled`. After an interruption, the same call goes on from the last finished
    epoch. That work is in `work_dir`, which is kept; by default in `<out>.work`, which is not.
    """
    settings = read_recipe(recipe, arch=arch, language=language, epochs=epochs, seed=seed)
    place, reporter, name = choose_device(device), Progress(progress), Path(data).name
    check_output(Path(out), [Path(path) for path in (data, vectors, unlabelled) if path])
    rows = usable_rows(read_corpus(data, text_column, label_column), name, settings, reporter)
    labels = _labels(rows, settings, name)
    training, validation = hold_out(rows, settings)
    extra: list[Row] = []
    if unlabelled:
        extra = read_corpus(unlabelled, text_column, labelled=False)
        extra = usable_rows(extra, Path(unlabelled).name, settings, reporter)
    spoken = settings.language or _commonest_language(rows)
    reporter.say(
        f"{LANGUAGE_NAMES[spoken]}, {len(labels)} labels: {len(training):,} texts to train on and "
        f"{len(validation):,} to validate on, on {place}."
    )

    workspace = Workspace(Path(work_dir or f"{out}.work"))
    tokenizer = DEFAULT_TOKENIZERS[spoken]
    vocabulary, texts, table = prepare(
        rows, training, extra, vectors, tokenizer, settings, workspace, reporter
    )
    targets = torch.tensor([labels.index(row.label) for row in rows])
    seen, held = (
        Examples([texts[i] for i in part], targets[part]) for part in (training, validation)
    )

    metadata = Metadata.model_validate(
        {
            "architecture": settings.arch,
            "sizes": _sizes(settings, table.shape[1]),
            "language": spoken,
            "tokenizer": tokenizer,
            "labels": labels,
            "description": settings.description or f"Trained on {len(training):,} texts of {name}.",
            "vocabulary": vocabulary.forms,
        }
    )
    network = _build(metadata, settings, table).to(place)
    run_name = fingerprint(
        settings.model_dump(), [(r.text, r.label) for r in rows], training, table[:, :4].tolist()
    )
    best = Trainer(network, seen, held, settings, reporter).fit(workspace, f"epochs-{run_name}")

    network.half().float()  # calibrate and measure the weights as they are stored
    scores = class_scores(network, held.texts)
    accuracy = held.accuracy(scores)
    metadata = metadata.model_copy(
        update={
            "temperature": fit_temperature(scores, held.targets),
            "figures": {"validation_accuracy": accuracy},
            "training": {
                "data": name,
                "training_texts": len(training),
                "validation_texts": len(validation),
                "unlabelled_texts": len(extra),
                "vectors": Path(vectors).name if vectors else None,
                "best_epoch": best,
                "recipe": settings.model_dump(),
            },
        }
    )
    write_whole(out, checkpoint_bytes(metadata, network.half()))
    if work_dir is None:
        workspace.remove()
    reporter.say(f"Wrote {out}: epoch {best}, validation accuracy {accuracy:.2%}.")
    return load(Path(out), device)


def _labels(rows: Sequence[Row], recipe: Recipe, name: str) -> list[str]:
    labels = sorted({row.label for row in rows})
    if len(labels) < 2:
        found = f"only the label '{labels[0]}'" if labels else "no usable rows"
        raise HanVizError(f"{name} has {found}. Training needs texts of at least two labels.")
    if recipe.target_num not in (None, len(labels)):
        raise HanVizError(
            f"{name} has {len(labels)} labels, but the recipe's target_num is "
            f"{recipe.target_num}. Correct that key, or remove it."
        )
    return labels


def _commonest_language(rows: Sequence[Row]) -> Language:
    sample = rows[:: max(1, len(rows) // 500)]
    return Counter(detect_language(row.text) for row in sample).most_common(1)[0][0]


def _sizes(recipe: Recipe, embedding: int) -> Sizes:
    return Sizes(
        embedding=embedding,
        hidden=recipe.hidden_layer,
        attention=recipe.att_hidden_layer,
        classifier=recipe.classifier_hidden_layer,
        hops=recipe.hops if recipe.arch == "sase" else 1,
    )


def _build(metadata: Metadata, recipe: Recipe, vectors: Tensor) -> Network:
    config = replace(
        network_config(metadata),
        dropout=recipe.dropout,
        classifier_dropout=recipe.dropout_dens,
        noise=recipe.gaussian,
    )
    outline(recipe.arch, config)  # refuses a network that is too large
    torch.manual_seed(recipe.seed)
    network = new_network(recipe.arch, config)
    network.embedding.weight.data.copy_(vectors)
    return network
