"""Whether a model leans on a word: its verdicts with that word removed from every text."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch

from han_viz.data.mentions import Mentions
from han_viz.data.predictions import Predictions
from han_viz.data.slices import Mask
from han_viz.errors import HanVizError
from han_viz.model import encode
from han_viz.models.base import Encoded
from han_viz.models.batch_loop import predict_batches
from han_viz.progress import OnProgress
from han_viz.text.document import Document


class Removal(NamedTuple):
    word: str
    texts: int  # that have the word, and another beside it
    flipped: tuple[int, ...]  # the numbers of the rows whose verdict changes


def remove_word(
    word: str, predictions: Predictions, mentions: Mentions, among: Mask, on_progress: OnProgress
) -> Removal:
    """Deletes a word, in any of its forms, from these rows, and has the model read them again."""
    model, rows, spellings = predictions.model, predictions.rows, mentions.spellings(word)
    places = [place for place in mentions.rows_with(spellings).tolist() if among[place]]

    def shortened() -> Iterator[Encoded | HanVizError]:
        for done, place in enumerate(places):
            text = encode(model, rows[place].text)
            spans = mentions.spans(text.document.text, spellings)
            rest = text.without(_tokens_within(text.document, spans))
            yield rest if len(rest.ids) else HanVizError("No word is left.")
            on_progress(done / len(places))

    results = predict_batches(model.classifier, shortened(), model.device)
    verdicts = {
        place: np.argmax(found)
        for place, found in zip(places, results, strict=True)
        if isinstance(found, list)
    }
    flipped = (
        rows[at].line for at, label in verdicts.items() if label != predictions.predicted[at]
    )
    return Removal(word, len(verdicts), tuple(flipped))


def _tokens_within(document: Document, spans: list[tuple[int, int]]) -> torch.Tensor:
    words = enumerate(chain.from_iterable(document.sentences))
    return torch.tensor(
        [at for at, word in words if any(a < word.end and word.start < b for a, b in spans)]
    )
