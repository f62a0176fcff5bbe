"""The models that the server offers. Each loads once, for all visitors."""

import gc
import logging
import threading
from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from han_viz.checkpoints.catalogue import bundled_models, find_model
from han_viz.checkpoints.metadata import read_metadata
from han_viz.errors import HanVizError
from han_viz.render.export import Section
from han_viz.text.analysers import kiwi, okt
from han_viz.text.language import Language
from han_viz.ui.launch import page_settings

if TYPE_CHECKING:
    from han_viz.model import Model

_PAINT_SECONDS = 2.0  # starting the analysers holds up the server, so the browser goes first


@st.cache_resource(show_spinner=False)
def _paths_by_language() -> dict[Language, list[Path]]:
    """The models named on the command line, then the bundled ones."""
    found: dict[Language, list[Path]] = {"en": [], "ko": []}
    named = [find_model(name).resolve() for name in page_settings().models]
    for path in dict.fromkeys([*named, *(path.resolve() for path in bundled_models().values())]):
        found[read_metadata(path).language].append(path)
    return found


@st.cache_resource(show_spinner=False)
def _models_for(language: Language) -> list["Model"]:
    import torch  # here, so that the text box is up while it loads

    from han_viz.model import load

    torch.set_num_threads(1)  # one text is too small to share out, and visitors have a thread each
    models = [load(path, page_settings().device) for path in _paths_by_language()[language]]
    if not models:
        raise HanVizError("The bundled models are missing from pretrained/. Install han-viz again.")
    gc.freeze()  # or every full collection would walk all of torch, in the middle of a click
    return models


def explain(text: str, language: Language) -> list[Section]:
    """What each model of the language makes of the text."""
    from han_viz.model import explain_with

    models = _models_for(language)
    return [
        Section(seen, description=model.description)
        for model, seen in zip(models, explain_with(models, text), strict=True)
    ]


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
