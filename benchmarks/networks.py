"""Training and prediction beside packed sequences: python -m benchmarks.networks IMDB_FILE [DEVICE]

These are the rows of `speed` that need no browser, so that they can run wherever a GPU is.
"""

import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import cast
from unittest.mock import patch

import torch
from torch.nn.functional import one_hot

from benchmarks.timing import Pair, medians, report
from han_viz.data.corpus import open_corpus
from han_viz.model import encode, load_checkpoint
from han_viz.models.base import TokenIds
from han_viz.models.batches import Network, batch_logits
from han_viz.models.lstm import BiLSTM, packed_states, packed_states_end_to_end
from han_viz.progress import Progress
from han_viz.training.loop import Trainer
from han_viz.training.recipe import Recipe
from han_viz.training.setup import Split, TrainingExample, untrained

_QUIET = Progress(shown=False)
_PREDICTED = 2_000  # texts


def shuffled_texts(path: str) -> tuple[list[str], list[TokenIds]]:
    with open_corpus(path, None, None, _QUIET) as corpus:
        texts = [row.text for row in corpus]
    random.Random(0).shuffle(texts)
    model = load_checkpoint("han-en", "cpu")
    return texts, [encode(model, text).token_ids for text in texts]


@contextmanager
def packed() -> Iterator[None]:
    """Makes the LSTMs run as the reference code's do: a batch is one packed sequence."""
    with patch.multiple(BiLSTM, states=packed_states, states_end_to_end=packed_states_end_to_end):
        yield


def networks(texts: Sequence[TokenIds], device: str = "cpu") -> Iterator[Pair]:
    """The timings. Both sides get the same batches, and end by reading a result on the CPU."""
    examples = [*map(TrainingExample, texts[:128], one_hot(torch.arange(128) % 2).float())]
    for model in (load_checkpoint("han-en", device), load_checkpoint("sase-en", device)):
        recipe, held = Recipe(arch=model.architecture), Split([], torch.empty(0), torch.empty(0))
        network = untrained(model.metadata, recipe).to(device)
        trainer = Trainer(network, examples, held, recipe, _QUIET)
        train = partial(trainer._train_epoch, 1, trainer._optimizers())
        predict = partial(batch_logits, cast(Network, model.network), texts[:_PREDICTED])
        for title, job in (("training", train), ("prediction", predict)):
            times = medians(job, packed()(job), rounds=7)
            yield Pair(f"{title}, {recipe.arch.upper()}; packed sequences", *times)


if __name__ == "__main__":
    report(networks(shuffled_texts(sys.argv[1])[1], *sys.argv[2:]))
