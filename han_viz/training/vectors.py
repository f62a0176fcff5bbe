"""The embedding's starting values: word2vec, learnt here or read from a file."""

import gzip
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gensim.models import Word2Vec
from numpy.typing import NDArray
from torch import Tensor

from han_viz.errors import HanVizError
from han_viz.files import PathLike, file_errors
from han_viz.progress import Progress
from han_viz.text.vector_files import vector_rows
from han_viz.text.vocabulary import Vocabulary
from han_viz.training.recipe import Recipe

_LONGEST_TEXT = 10_000  # gensim ignores the words after these
_SPREAD = 0.25  # the standard deviation that the recipes' noise and learning rate assume


def learn_vectors(
    texts: Sequence[Tensor], vocabulary: Vocabulary, recipe: Recipe, progress: Progress
) -> Tensor:
    """Skip-gram vectors [words, size] from texts of ids; random ones for no epochs."""
    table = _random_table(len(vocabulary), recipe.embed_dim_word, recipe.seed)
    if not recipe.word2vec_epochs:
        return table
    pieces = [piece.numpy() for text in texts for piece in text.split(_LONGEST_TEXT)]
    random.Random(recipe.seed).shuffle(pieces)

    class Corpus:
        def __iter__(self) -> Iterator[list[str]]:
            for piece in progress.track(pieces, "A pass of word2vec"):
                yield [vocabulary.forms[index] for index in piece.tolist()]

    model = Word2Vec(
        Corpus(),
        vector_size=recipe.embed_dim_word,
        sg=1,
        min_count=1,
        epochs=recipe.word2vec_epochs,
        seed=recipe.seed,
        workers=1,  # more would make the result differ from run to run
    )
    table = _fill(table, vocabulary, model.wv)
    # Skip-gram vectors share one direction. On a small corpus it drowns their differences.
    return _rescaled(table - table.mean(0))


def read_vectors(path: PathLike, vocabulary: Vocabulary, seed: int, progress: Progress) -> Tensor:
    """[words, the file's size] from a word2vec file, text or binary, or a GloVe file."""
    name, wanted = Path(path).name, set(vocabulary.forms)
    opener: Callable[..., Any] = gzip.open if Path(path).suffix == ".gz" else open
    given: dict[str, NDArray[np.float32]] = {}
    try:
        with file_errors("read", path), opener(path, "rb") as stream:
            for row in vector_rows(stream):
                if row.word in wanted and row.word not in given:
                    given[row.word] = row.vector()
    except (ValueError, EOFError) as error:
        raise HanVizError(
            f"{name} cannot be read as word vectors ({error}). Give a word2vec or GloVe file."
        ) from error
    if not given:
        raise HanVizError(f"{name} has none of the data's words. Give vectors of its language.")
    progress.say(
        f"{name} has {len(given):,} of the {len(vocabulary):,} words; the rest start random."
    )
    size = len(next(iter(given.values())))
    return _fill(_random_table(len(vocabulary), size, seed), vocabulary, given)


def _random_table(words: int, size: int, seed: int) -> Tensor:
    return _SPREAD * torch.randn(words, size, generator=torch.Generator().manual_seed(seed))


def _fill(table: Tensor, vocabulary: Vocabulary, vectors: Mapping[str, Any]) -> Tensor:
    ids = [index for index, form in enumerate(vocabulary.forms) if form in vectors]
    rows = torch.tensor(np.stack([vectors[vocabulary.forms[index]] for index in ids]))
    if not rows.isfinite().all():
        raise HanVizError("The word vectors hold values that are not finite. Give other vectors.")
    table[ids] = _rescaled(rows)
    return table


def _rescaled(vectors: Tensor) -> Tensor:
    return vectors * _SPREAD / vectors.square().mean().sqrt().clamp(min=1e-8)
