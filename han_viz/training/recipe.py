"""The settings of a training run. Sizes have the names of the reference SASE configuration."""

import tomllib
from collections.abc import Mapping
from math import ceil
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError

from han_viz.errors import HanVizError, describe
from han_viz.files import PathLike, bundled, opened, read_text
from han_viz.limits import MAX_HOPS
from han_viz.text.language import Language

_Share = Annotated[float, Field(ge=0, lt=1)]
_Amount = Annotated[float, Field(ge=0)]


class Recipe(BaseModel):
    """docs/training.md explains each key."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    arch: Annotated[str, Field(pattern="^(han|sase)$")] = "han"
    language: Language | None = None
    description: str = ""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0

    leave_out: list[str] = []
    group_column: str | None = None
    validation: Annotated[float, Field(gt=0, le=0.5)] = 0.1
    target_num: PositiveInt | None = None
    soft_labels: bool = False
    weight_column: str | None = None
    neutral_label: str | None = None
    forgive_typos: bool = False

    vocabulary_size: Annotated[int, Field(ge=2)] = 30_000
    new_words: Annotated[int, Field(ge=0)] = 5_000
    min_count: PositiveInt = 3
    word2vec_epochs: Annotated[int, Field(ge=0)] = 5
    linear_vectors: bool = False
    freeze_vectors: bool = False
    freeze_encoder: bool = True

    embed_dim_word: Annotated[int, Field(gt=0, le=4096)] = 128
    hidden_layer: Annotated[int, Field(gt=0, le=4096)] = 64
    att_hidden_layer: Annotated[int, Field(gt=0, le=4096)] = 128
    classifier_hidden_layer: Annotated[int, Field(gt=0, le=8192)] = 64
    hops: Annotated[int, Field(gt=0, le=MAX_HOPS)] = 8

    epochs: PositiveInt = 6
    patience: PositiveInt | None = None
    batch_size: PositiveInt = 32
    learning_rate: Annotated[float, Field(gt=0)] = 0.002
    vector_learning_rate: Annotated[float, Field(gt=0)] | None = None
    dropout: _Share = 0.4
    dropout_dens: _Share = 0.2
    gaussian: _Amount = 0.0
    penalty: _Amount = 0.01

    naive_bayes: bool = False
    guide: _Amount = 0.0
    overlap: _Amount = 0.0
    adversarial: _Amount = 0.0
    excerpts: Annotated[float, Field(ge=0, le=100)] = 0.0
    blends: Annotated[int, Field(ge=0, le=1_000_000)] = 0
    buried: Annotated[int, Field(ge=0, le=1_000_000)] = 0


def read_recipe(source: PathLike | Mapping[str, object] | None, **overrides: object) -> Recipe:
    """From a bundled recipe's name, a TOML file or a mapping. Overrides of None are ignored."""
    settings = source if isinstance(source, Mapping) else {} if source is None else _read(source)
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
        text = read_text(stream, path.name)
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
    **{"linear_vectors": True, "freeze_vectors": True, "blends": 3_000, "guide": 0.03},
    **{"embed_dim_word": 32, "hidden_layer": 32, "att_hidden_layer": 32, "epochs": 3},
    **{"learning_rate": 0.006, "dropout": 0.1, "dropout_dens": 0.0},
}


def for_little_data(recipe: Recipe, texts: int, start: str) -> Recipe:
    """Chosen on validation rows of the corpora in benchmarks/little_data.py."""
    chosen: Mapping[str, object] = {}
    if texts < LITTLE and start == "model":
        epochs = min(_MOST_BOLD_EPOCHS, ceil(_STEPS_FROM_A_MODEL * 16 / texts))
        chosen = _FROM_A_MODEL | {"epochs": epochs, "min_count": 1}
    elif texts < LITTLE and start == "none":
        chosen = _FROM_NONE
    return recipe.model_copy(update={k: chosen[k] for k in chosen.keys() - recipe.model_fields_set})


def suited(recipe: Recipe, texts: int, *, fine_tuning: bool, has_encoder: bool) -> Recipe:
    chosen: dict[str, float] = {}
    if fine_tuning:
        chosen |= {"learning_rate": 0.001, "vector_learning_rate": 0.001, "epochs": 3}
    if texts < LARGE:
        batch = recipe.batch_size if "batch_size" in recipe.model_fields_set else 16
        wanted = ceil((_FEWEST_FINE_STEPS if fine_tuning else _FEWEST_STEPS) * batch / texts)
        chosen |= {
            "batch_size": batch,
            "epochs": min(_MOST_EPOCHS, max(chosen.get("epochs", recipe.epochs), wanted)),
            "min_count": 2,
            "word2vec_epochs": min(_MOST_EPOCHS, max(recipe.word2vec_epochs, 3 * LARGE // texts)),
        }
    if has_encoder and not recipe.freeze_encoder:
        chosen |= {"epochs": 3, "batch_size": 16, "learning_rate": 0.001}
        chosen["vector_learning_rate"] = 5e-5
    elif "learning_rate" in recipe.model_fields_set:
        chosen.pop("vector_learning_rate", None)  # it follows the user's rate
    open_keys = chosen.keys() - recipe.model_fields_set
    return recipe.model_copy(update={key: chosen[key] for key in open_keys})
