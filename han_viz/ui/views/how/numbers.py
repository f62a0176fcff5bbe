"""A model's trace of one text, as render/viewer/how.js draws it.

The browser runs no network. It gets a trace for each notch of the temperature's slider, and each
hop's part in the classifier's hidden layer, so that a hop can be switched off without a server.
"""

from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from han_viz.explain.trace import Trace, trace_of, traceable
from han_viz.i18n import label_title
from han_viz.model import Model
from han_viz.models.base import Encoded
from han_viz.models.sase import Sase
from han_viz.render.browser import Json
from han_viz.render.headings import label_colour

TEMPERATURES = (0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.5, 2, 3, 5, 10, 30, 1000)
MOST_DRAWN = 64  # numbers of a vector, or of each direction's half of one


def numbers_of(model: Model, text: Encoded) -> Json:
    """Every number that the diagram and its formulas show."""
    classifier = traceable(model.classifier, model.name)
    network, config = classifier.network, classifier.network.config
    traces = [trace_of(classifier, text, temperature) for temperature in TEMPERATURES]
    first, level = traces[0], network.words
    hidden, output = (cast(nn.Linear, layer) for layer in network.head)
    keys = torch.tanh(level.projection(torch.from_numpy(first["states"]).to(output.weight)))
    is_sase = isinstance(network, Sase)
    if is_sase:
        hidden_weights = hidden.weight.cpu().numpy().reshape(config.classifier, config.hops, -1)
        settings = [_sase_setting(trace, hidden_weights) for trace in traces]
    else:
        settings = [_han_setting(trace) for trace in traces]
    forms = [text.forms[token] for token in text.owners.tolist()]
    words = zip(first.tokens, forms, text.ids.tolist(), first.sentences, strict=True)
    return {
        "name": model.name,
        "isSase": is_sase,
        "language": model.language,
        "words": [
            {"text": token, "form": form, "row": row, "group": 0 if is_sase else sentence}
            for token, form, row, sentence in words
        ],
        "sizes": {
            "words": config.words,
            "embedding": config.embedding,
            "hidden": config.hidden,
            "state": 2 * config.hidden,
            "attention": config.attention,
            "hops": config.hops if is_sase else 1,
        },
        "labels": [
            {"title": label_title(label), "colour": label_colour(label)} for label in model.labels
        ],
        "embeddings": _listed(first["embeddings"][:, :MOST_DRAWN]),
        "states": _both_halves(first["states"]),
        "keys": _listed(keys[:, :MOST_DRAWN]),
        "contexts": _listed(level.context.weight[:, :MOST_DRAWN]),
        "contextBiases": _listed(level.context.bias),
        "scores": _listed(np.atleast_2d(first["scores"]), 6),
        "head": {
            "hiddenBiases": _listed(hidden.bias, 5),
            "weights": _listed(output.weight, 5),
            "biases": _listed(output.bias, 5),
            "calibration": classifier.temperature,
        },
        "settings": settings,
    }


def _sase_setting(trace: Trace, hidden_weights: np.ndarray) -> Json:
    """`hidden_weights` is [units, hops, 2H]."""
    attention = trace["attention"]
    return {
        "attention": _listed(attention, 5),
        "pooled": _both_halves(trace["pooled"]),
        "hopUnits": _listed(np.einsum("urh,rh->ru", hidden_weights, trace["pooled"]), 5),
        "logits": _listed(trace["logits"], 5),
        "overlap": _listed(attention @ attention.T, 5),
        "penalty": _listed(trace["penalty"], 5),
    }


def _han_setting(trace: Trace) -> Json:
    return {
        "attention": _listed(trace["attention"][None], 5),
        "pooled": _both_halves(trace["pooled"]),
        "sentenceStates": _both_halves(trace["sentence_states"]),
        "sentenceScores": _listed(trace["sentence_scores"], 6),
        "sentenceAttention": _listed(trace["sentence_attention"], 5),
        "document": _both_halves(trace["document"]),
        "logits": _listed(trace["logits"], 5),
    }


def _both_halves(vectors: np.ndarray) -> Any:
    """The start of each vector's forward half, and then that of its backward half."""
    halves = np.split(vectors, 2, axis=-1)
    return _listed(np.concatenate([half[..., :MOST_DRAWN] for half in halves], axis=-1))


def _listed(numbers: np.ndarray | Tensor, digits: int = 3) -> Any:
    array = numbers.detach().cpu().numpy() if isinstance(numbers, Tensor) else numbers
    return array.astype(float).round(digits).tolist()
