"""Every step of one run of our HAN or SASE, as the network's own forward pass gives it."""

from collections.abc import Iterable, Mapping
from math import isfinite
from numbers import Integral, Real

import numpy as np
import torch
from torch import Tensor

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.models.base import Classifier, Encoded, calibrated, checked
from han_viz.models.batches import network_inputs
from han_viz.models.classifiers import HanClassifier, SaseClassifier

LEAST_TEMPERATURE = 1e-6  # scores divided by much less would overflow


class Trace(dict[str, np.ndarray]):
    """The steps by name, in the order in which they are computed. docs/networks.md lists them.

    Attributes:
        tokens: The T tokens that the network read, as the text has them.
        sentences: For each of them, its sentence's row among the S that were read.
    """

    def __init__(self, steps: Mapping[str, Tensor], text: Encoded) -> None:
        super().__init__({name: step.cpu().numpy() for name, step in steps.items()})
        document = text.document
        words = [word for sentence in document.sentences for word in sentence]
        read = [words[index] for index in text.owners.tolist()]
        self.tokens = [document.text[word.start : word.end] for word in read]
        self.sentences: list[int] = torch.repeat_interleave(text.sentence_lengths).tolist()


def traceable(classifier: Classifier, name: str) -> HanClassifier | SaseClassifier:
    """The classifier, if its network is one of our own two. `name` is for the refusal."""
    if not isinstance(classifier, HanClassifier | SaseClassifier):
        raise HanVizError(
            _(
                "{name} is not laid out as our HAN or SASE is, so its steps cannot be shown. Use "
                "a bundled model, or one that you trained without a BERT.",
                name=name,
            )
        )
    return classifier


@torch.no_grad()
def trace_of(
    classifier: HanClassifier | SaseClassifier,
    text: Encoded,
    temperature: float = 1.0,
    without_hops: Iterable[int] = (),
) -> Trace:
    """The trace of a text that is already encoded. `Model.trace` describes the arguments."""
    is_number = isinstance(temperature, Real) and isfinite(temperature)
    if not is_number or temperature < LEAST_TEMPERATURE:
        raise HanVizError(
            f"The temperature must be a number from {LEAST_TEMPERATURE} up, not {temperature!r}."
        )
    hops = _checked_hops(classifier, without_hops)
    inputs = network_inputs(classifier.network, [text.token_ids])
    if isinstance(classifier, HanClassifier):
        han = classifier.network(*inputs, temperature)
        steps = {
            "embeddings": han.embeddings,
            "states": han.words.states,
            "scores": han.words.scores,
            "attention": han.words.attention,
            "pooled": han.words.pooled,
            "sentence_states": han.sentences.states,
            "sentence_scores": han.sentences.scores,
            "sentence_attention": han.sentences.attention,
            "document": han.sentences.pooled[0],
            "logits": checked(calibrated(han.logits[0], classifier.temperature)),
        }
    else:
        sase = classifier.network(*inputs, temperature, hops)
        steps = {
            "embeddings": sase.embeddings[0],
            "states": sase.states[0],
            "scores": sase.scores[0],
            "attention": sase.hops[0],
            "pooled": sase.pooled[0],
            "logits": checked(calibrated(sase.logits[0], classifier.temperature)),
            "penalty": sase.penalty,
        }
    return Trace(steps, text)


def _checked_hops(classifier: HanClassifier | SaseClassifier, given: Iterable[int]) -> list[int]:
    if not isinstance(given, Iterable):
        raise HanVizError(f"without_hops takes a list. For one hop, pass [{given!r}].")
    hops, count = list(given), classifier.network.config.hops
    if hops and isinstance(classifier, HanClassifier):
        raise HanVizError("A HAN has no hops. Leave out without_hops, or use a SASE.")
    for hop in hops:
        if not isinstance(hop, Integral) or not 0 <= int(hop) < count:
            raise HanVizError(
                f"There is no hop {hop!r}. without_hops takes rows of the attention, which count "
                f"from 0 to {count - 1}."
            )
    return [int(hop) for hop in hops]
