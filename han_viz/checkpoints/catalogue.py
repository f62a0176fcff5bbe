"""The models that come with the package, and the other ways to name one."""

import os
from pathlib import Path

from han_viz.checkpoints.metadata import Metadata, read_metadata
from han_viz.errors import HanVizError
from han_viz.files import PathLike, bundled, opened
from han_viz.i18n import N_

DESCRIPTIONS = (
    N_(
        "Trained to tell positive from negative IMDb film reviews. It calls any text one "
        "or the other."
    ),
    N_(
        "Trained to sort BBC news articles of 2004 and 2005 into five topics. It gives "
        "any text one of them."
    ),
    N_(
        "Trained to sort Korean national petitions into eleven topics. It gives any text "
        "one of them."
    ),
    N_(
        "Trained to tell positive from negative Naver film reviews. It calls any text one"
        " or the other."
    ),
    N_(
        "Trained on reviews, comments and plain facts, to call everyday text negative, "
        "neutral or positive."
    ),
    N_("A small model to learn from, trained on film reviews as its paper describes."),
    N_("The textbook SASE again, trained without the penalty that keeps its hops apart."),
)
"""As the files hold them, listed here for the page's translations."""


def bundled_models() -> dict[str, Path]:
    """The models to use, which menus offer."""
    return {name: path for name, path in _all_bundled().items() if "-textbook" not in name}


def textbook_models() -> dict[str, Path]:
    """The small models to learn from, trained as published. They open by name."""
    return {name: path for name, path in _all_bundled().items() if "-textbook" in name}


def _all_bundled() -> dict[str, Path]:
    paths = bundled("pretrained").glob("*.safetensors")
    return dict(sorted((path.stem, path) for path in paths))


def default_model(language: str) -> str:
    """The name of the model that every door takes when it is given none."""
    return f"han-{language}-everyday"


def find_model(name_or_path: PathLike) -> Path:
    """A string is first taken for a bundled name."""
    models = bundled_models() | textbook_models()
    if isinstance(name_or_path, str) and name_or_path in models:
        return models[name_or_path]
    path = Path(name_or_path).expanduser()
    if not (path.is_file() or is_hugging_face(name_or_path)):
        raise HanVizError(
            f"There is no model '{name_or_path}'. "
            "Give the path of a .safetensors file, a Hugging Face classifier's folder or hf:NAME, "
            f"or one of: {', '.join(models)}."
        )
    return path


def is_hugging_face(name_or_path: PathLike) -> bool:
    """A name such as hf:owner/model, or a folder that transformers saved."""
    if isinstance(name_or_path, str) and name_or_path in _all_bundled():
        return False
    is_named = isinstance(name_or_path, str) and name_or_path.startswith("hf:")
    return is_named or (Path(name_or_path).expanduser() / "config.json").is_file()


def hugging_face_source(name_or_path: PathLike) -> tuple[str, bool]:
    """The folder or the name on the Hub, and whether rollout was asked for."""
    source, rollout = os.fspath(name_or_path), False
    if isinstance(name_or_path, str) and source.startswith("hf:"):
        rollout = source.endswith("#rollout")
        source = source.removeprefix("hf:").removesuffix("#rollout")
    if not source:
        raise HanVizError("Name a model after hf:, as in hf:owner/model.")
    folder = Path(source).expanduser()
    return str(folder.resolve()) if folder.is_dir() else source, rollout


def metadata_of(path: Path) -> Metadata:
    with opened(path) as stream:
        return read_metadata(stream, path.name)
