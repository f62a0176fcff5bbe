"""The settings of a training run, and the defaults that suit its data and its start."""

import tomllib
from collections.abc import Mapping
from math import ceil
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError, model_validator

from han_viz.errors import HanVizError, describe
from han_viz.files import PathLike, bundled, opened, read_text_file
from han_viz.limits import MAX_HOPS
from han_viz.text.language import Language

_Share = Annotated[float, Field(ge=0, lt=1)]
_Amount = Annotated[float, Field(ge=0)]

StartKind = Literal["model", "vectors", "none"]
"""What a run takes over from a trained model: all of it, its word vectors, or nothing."""

_FORMER_KEYS = {  # recipes are stored files, and checkpoints hold theirs
    "embed_dim_word": "embedding_size",
    "hidden_layer": "hidden_size",
    "att_hidden_layer": "attention_size",
    "classifier_hidden_layer": "classifier_size",
    "dropout_dens": "classifier_dropout",
    "gaussian": "noise",
    "target_num": "label_count",
    "forgive_typos": "forgives_typos",
    "blends": "mixtures",
    "buried": "buried_opinions",
}


class Recipe(BaseModel):
    """The settings of a run. docs/training.md explains each key."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    arch: Annotated[str, Field(pattern="^(han|sase)$")] = "han"
    language: Language | None = None
    description: str = ""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0

    leave_out: list[str] = []
    group_column: str | None = None
    validation: Annotated[float, Field(gt=0, le=0.5)] = 0.1
    label_count: PositiveInt | None = None
    soft_labels: bool = False
    weight_column: str | None = None
    neutral_label: str | None = None
    forgives_typos: bool = False

    vocabulary_size: Annotated[int, Field(ge=2)] = 30_000
    new_words: Annotated[int, Field(ge=0)] = 5_000
    min_count: PositiveInt = 3
    word2vec_epochs: Annotated[int, Field(ge=0)] = 5
    linear_vectors: bool = False
    freeze_vectors: bool = False
    freeze_encoder: bool = True

    embedding_size: Annotated[int, Field(gt=0, le=4096)] = 128
    hidden_size: Annotated[int, Field(gt=0, le=4096)] = 64
    attention_size: Annotated[int, Field(gt=0, le=4096)] = 128
    classifier_size: Annotated[int, Field(gt=0, le=8192)] = 64
    hops: Annotated[int, Field(gt=0, le=MAX_HOPS)] = 8

    epochs: PositiveInt = 6
    patience: PositiveInt | None = None
    batch_size: PositiveInt = 32
    learning_rate: Annotated[float, Field(gt=0)] = 0.002
    vector_learning_rate: Annotated[float, Field(gt=0)] | None = None
    dropout: _Share = 0.4
    classifier_dropout: _Share = 0.2
    noise: _Amount = 0.0
    penalty: _Amount = 0.01

    naive_bayes: bool = False
    guide: _Amount = 0.0
    overlap: _Amount = 0.0
    adversarial: _Amount = 0.0
    excerpts: Annotated[float, Field(ge=0, le=100)] = 0.0
    mixtures: Annotated[int, Field(ge=0, le=1_000_000)] = 0
    buried_opinions: Annotated[int, Field(ge=0, le=1_000_000)] = 0

    @model_validator(mode="before")
    @classmethod
    def _with_present_keys(cls, settings: Mapping[str, object]) -> dict[str, object]:
        for former, present in _FORMER_KEYS.items():
            if former in settings and present in settings:
                raise ValueError(f"{former} is another name for {present}, so give only one")
        return {_FORMER_KEYS.get(key, key): value for key, value in settings.items()}

    def is_set(self, *keys: str) -> bool:
        """Whether any of these keys has been given a value."""
        return not self.model_fields_set.isdisjoint(keys)

    def with_defaults(self, defaults: Mapping[str, object]) -> "Recipe":
        """This recipe with `defaults` for the keys that have not been given a value."""
        return self.model_copy(update={k: v for k, v in defaults.items() if not self.is_set(k)})


def read_recipe(source: PathLike | Mapping[str, object] | None, **overrides: object) -> Recipe:
    """The recipe in a bundled name, a TOML file or a mapping. Overrides of None are ignored."""
    settings: Mapping[str, object] = {}
    if source is not None:
        settings = source if isinstance(source, Mapping) else _read(source)
    given = {key: value for key, value in overrides.items() if value is not None}
    try:
        return Recipe.model_validate({**settings, **given})
    except ValidationError as error:
        raise HanVizError(
            f"The training settings cannot be used ({describe(error)}). "
            f"The keys are: {', '.join(Recipe.model_fields)}."
        ) from error


def _read(source: PathLike) -> dict[str, object]:
    recipes = {path.stem: path for path in sorted(bundled("pretrained").glob("recipes/*.toml"))}
    path = recipes.get(str(source), Path(source))
    if not path.exists():
        raise HanVizError(
            f"There is no recipe '{source}'. Give a TOML file, or one of: {', '.join(recipes)}."
        )
    with opened(path) as stream:
        text = read_text_file(stream, path.name, "utf-8").text
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise HanVizError(f"{path.name} is not TOML: {error}. Correct that line.") from error


LARGE = 10_000  # texts; from here on, the recipe's own defaults hold
_FEWEST_STEPS, _FEWEST_FINE_STEPS = 800, 200
_MOST_EPOCHS = 30

LITTLE = 2_000  # texts; below this, an automatic start brings the settings that follow
_STEPS_FROM_A_MODEL, _MOST_BOLD_EPOCHS = 140, 10
_FROM_A_MODEL = {"learning_rate": 0.001, "vector_learning_rate": 0.03, "adversarial": 2.0}
_FROM_NONE = {
    "linear_vectors": True,
    "freeze_vectors": True,
    "mixtures": 3_000,
    "embedding_size": 32,
    "hidden_size": 32,
    "attention_size": 32,
    "epochs": 3,
    "learning_rate": 0.006,
    "dropout": 0.1,
    "classifier_dropout": 0.0,
}


def for_little_data(recipe: Recipe, texts: int, start: StartKind) -> Recipe:
    """The recipe of an automatic start, chosen on validation rows of benchmarks/little_data.py."""
    if texts < LITTLE and start == "model":
        epochs = min(_MOST_BOLD_EPOCHS, ceil(_STEPS_FROM_A_MODEL * 16 / texts))
        return recipe.with_defaults(_FROM_A_MODEL | {"epochs": epochs, "min_count": 1})
    if texts < LITTLE and start == "none":
        return recipe.with_defaults(_FROM_NONE)
    return recipe


def for_clear_attention(recipe: Recipe, texts: int, start: StartKind) -> Recipe:
    """The recipe with attention kept off commas, and with SASE's hops kept apart.

    A bundled model has been guided already. Whoever gives SASE a penalty gets the paper's way.
    """
    if recipe.arch == "sase" and recipe.is_set("penalty"):
        return recipe
    if start != "model":
        recipe = recipe.with_defaults({"guide": 0.03 if texts < LITTLE else 0.06})
    if recipe.arch == "sase":
        recipe = recipe.with_defaults({"overlap": 1.0, "penalty": 0.0})
    return recipe


def for_size(recipe: Recipe, texts: int, *, fine_tuning: bool, has_encoder: bool) -> Recipe:
    """The recipe with the epochs, batches and rates that suit so many texts."""
    chosen: dict[str, float] = {}
    if fine_tuning:
        chosen |= {"learning_rate": 0.001, "vector_learning_rate": 0.001, "epochs": 3}
    if texts < LARGE:
        batch = recipe.batch_size if recipe.is_set("batch_size") else 16
        epochs = ceil((_FEWEST_FINE_STEPS if fine_tuning else _FEWEST_STEPS) * batch / texts)
        chosen |= {
            "batch_size": batch,
            "epochs": min(_MOST_EPOCHS, max(chosen.get("epochs", recipe.epochs), epochs)),
            "min_count": 2,
            "word2vec_epochs": min(_MOST_EPOCHS, max(recipe.word2vec_epochs, 3 * LARGE // texts)),
        }
    if has_encoder and not recipe.freeze_encoder:
        chosen |= {"epochs": 3, "batch_size": 16, "learning_rate": 0.001}
        chosen["vector_learning_rate"] = 5e-5
    elif recipe.is_set("learning_rate"):
        chosen.pop("vector_learning_rate", None)  # it follows the user's rate
    return recipe.with_defaults(chosen)
