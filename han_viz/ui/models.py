"""The models that a visitor can choose: the host's, which each load once, and their own."""

import gc
import logging
import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import streamlit as st

from han_viz.checkpoints.catalogue import bundled_models, metadata_of
from han_viz.checkpoints.metadata import Metadata
from han_viz.errors import HanVizError
from han_viz.i18n import N_, _
from han_viz.render.wording import percent
from han_viz.results.explanation import Explanation
from han_viz.text.analysers import kiwi, okt
from han_viz.text.language import Language
from han_viz.ui.examples import Task, task_of_model
from han_viz.ui.host import host
from han_viz.ui.session import Upload
from han_viz.ui.uploads import device_name, uploads

if TYPE_CHECKING:
    from han_viz.model import Model

_ARCHITECTURES = {
    "han": N_("HAN weighs the words of each sentence, and then weighs the sentences."),
    "sase": N_("SASE reads the text as one sequence, and looks at it several times."),
}
_PAINT_SECONDS = 2.0  # starting the analysers holds up the server, so the browser goes first


class _Bundled(NamedTuple):
    """What a menu needs to know of a bundled model, which is loaded only when it is used."""

    languages: Sequence[Language]
    labels: Sequence[str]


@cache
def _bundled() -> dict[str, _Bundled]:
    found = {name: metadata_of(path) for name, path in bundled_models().items()}
    if not found:
        raise HanVizError("The bundled models are missing from pretrained/. Install han-viz again.")
    return {name: _Bundled([about.language], about.labels) for name, about in found.items()}


@st.cache_resource(show_spinner=False)
def _loaded(name: str, source: str, device: str) -> "Model":
    import torch  # here, so that the text box is up while it loads

    from han_viz.model import load

    model = load(source, device)
    model.name = name
    if not host.is_guest:
        torch.set_num_threads(1)  # one text is too small to share out, and each visitor has one
        gc.freeze()  # or every full collection would walk all of torch, in the middle of a click
    return model


def _everything() -> "dict[str, Upload | _Bundled]":
    """The visitor's own, the host's own, and the bundled ones. The first of a name counts."""
    found: dict[str, Upload | _Bundled] = {}
    for name, item in [*uploads().items(), *host.models.items(), *_bundled().items()]:
        found.setdefault(name, item)
    return found


def all_names() -> list[str]:
    """Every name that `find` knows, the visitor's own first."""
    return list(_everything())


def _offered() -> "dict[str, Model | _Bundled]":
    """All that can read a text, which a saved explanation cannot."""
    return {name: item for name, item in _everything().items() if not isinstance(item, Explanation)}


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
    return task_of_model(name) if name in _bundled() and name not in host.models else None


def labels_of(name: str) -> Sequence[str]:
    """The labels of a model in `model_names`, which need not be loaded for that."""
    return _offered()[name].labels


def find(name: str) -> Upload:
    """The model or the saved explanation of this name."""
    if name in uploads():
        return uploads()[name]
    if name not in host.models:
        return _loaded(name, name, device_name())
    if name in host.sources and device_name() != host.device:
        return _loaded(name, str(host.sources[name]), device_name())
    return host.models[name]


def card_of(name: str) -> list[str]:
    """The lines of a model's card: what it is for, how it reads, and how it was taught."""
    model = find(name)
    if isinstance(model, Explanation):
        return [_("A saved explanation: it shows its own text, and cannot read another.")]
    lines = [model.description, _(_ARCHITECTURES.get(model.architecture, ""))]
    metadata: Metadata | None = getattr(model, "metadata", None)
    if metadata and metadata.guided:
        lines.append(
            _(
                "Its attention was guided: training told it which words matter. So a picture that "
                "looks right is partly taught, and no proof that those words decided."
            )
        )
    elif metadata and metadata.training:
        lines.append(_("Its attention was not guided: it learnt from the labels alone."))
    if metadata and "validation_accuracy" in metadata.figures:
        accuracy = percent(metadata.figures["validation_accuracy"])
        lines.append(_("It was right on {accuracy} of its validation texts.", accuracy=accuracy))
    return [line for line in lines if line]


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
