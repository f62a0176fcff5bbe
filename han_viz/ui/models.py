"""The models that a visitor can choose: the host's, which each load once, and their own."""

import gc
import logging
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import streamlit as st

from han_viz.checkpoints.catalogue import bundled_models, find_model, metadata_of
from han_viz.errors import HanVizError
from han_viz.results.explanation import Explanation
from han_viz.text.analysers import kiwi, okt
from han_viz.text.language import Language
from han_viz.ui.examples import Task, is_textbook, task_of_model
from han_viz.ui.launch import is_guest, live_models, page_settings
from han_viz.ui.names import free_name
from han_viz.ui.session import Upload
from han_viz.ui.uploads import device_name, uploads

if TYPE_CHECKING:
    from han_viz.model import Model

_PAINT_SECONDS = 2.0  # starting the analysers holds up the server, so the browser goes first


class _Served(NamedTuple):
    path: Path
    languages: Sequence[Language]
    labels: Sequence[str]
    task: Task | None  # of a bundled model


@st.cache_resource(show_spinner=False)
def _served() -> dict[str, _Served]:
    """The checkpoints named on the command line, then the bundled ones."""
    bundled = {name: path.resolve() for name, path in bundled_models().items()}
    if not bundled:
        raise HanVizError("The bundled models are missing from pretrained/. Install han-viz again.")
    paths: dict[str, Path] = {}
    for path in dict.fromkeys(find_model(name).resolve() for name in page_settings().models):
        if path not in bundled.values():
            paths[free_name(path.name, {*paths, *bundled, *live_models()})] = path
    served = {}
    for name, path in (paths | bundled).items():
        about, task = metadata_of(path), task_of_model(name) if name in bundled else None
        served[name] = _Served(path, [about.language], about.labels, task)
    return served


@st.cache_resource(show_spinner=False)
def _served_model(name: str, device: str) -> "Model":
    import torch  # here, so that the text box is up while it loads

    from han_viz.model import load

    model = load(_served()[name].path, device)
    model.name = name
    if not is_guest():
        torch.set_num_threads(1)  # one text is too small to share out, and each visitor has one
        gc.freeze()  # or every full collection would walk all of torch, in the middle of a click
    return model


def all_names() -> list[str]:
    """Every name that `find` knows, the visitor's own first."""
    return [*uploads(), *live_models(), *_served()]


def _offered() -> "dict[str, Model | _Served]":
    """What a menu of models holds: no saved explanation, and no textbook model."""
    return {
        name: model
        for name, model in (uploads() | live_models() | _served()).items()
        if not isinstance(model, Explanation) and not is_textbook(name)
    }


def model_names() -> list[str]:
    """The models for a menu, the visitor's own first."""
    return list(_offered())


def names_for(language: Language, task: Task | None = None) -> list[str]:
    """The models of a language. The visitor's own and the host's own serve for any task."""
    return [
        name
        for name, model in _offered().items()
        if language in model.languages and (task is None or task_of(name) in (None, task))
    ]


def usual_names(language: Language, task: Task = "Everyday") -> list[str]:
    """The models that a page shows until the visitor chooses others. No upload changes them."""
    return [name for name in names_for(language, task) if name not in uploads()]


def task_of(name: str) -> Task | None:
    """The task of a bundled model."""
    return _served()[name].task if name in _served() else None


def labels_of(name: str) -> Sequence[str]:
    """The labels of a model in `model_names`, which need not be loaded for that."""
    return _offered()[name].labels


def find(name: str) -> Upload:
    """The model or the saved explanation of this name."""
    return uploads().get(name) or live_models().get(name) or _served_model(name, device_name())


@st.cache_resource(show_spinner=False)
def warm_up_korean() -> None:
    """Start the analysers in the background, once."""
    timer = threading.Timer(_PAINT_SECONDS, _start_analysers)
    timer.daemon = True
    timer.start()


def _start_analysers() -> None:
    try:
        okt()
        kiwi()
    except HanVizError as error:  # a visitor who needs them gets the same message
        logging.getLogger(__name__).warning("%s", error)
