"""The embedding's starting values: word2vec, learnt here or read from a file."""

import gzip
import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from gensim.models import KeyedVectors, Word2Vec
from torch import Tensor

from han_viz.errors import HanVizError
from han_viz.files import PathLike, file_errors
from han_viz.progress import Progress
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
    name = Path(path).name
    opener: Callable[..., Any] = gzip.open if Path(path).suffix == ".gz" else open
    try:
        with file_errors("read", path), opener(path, "rb") as stream:
            first, second = stream.readline(100_000).split(), stream.readline(100_000).split()
            has_header = len(first) == 2 and first[1].isdigit()
            is_binary = has_header and not all(map(_is_number, second[1:] or [b""]))
            stream.seek(0)
            given = _binary(path) if is_binary else _text(stream, vocabulary, has_header)
    except (ValueError, EOFError, IndexError, MemoryError) as error:
        raise HanVizError(
            f"{name} cannot be read as word vectors ({error}). Give a word2vec or GloVe file."
        ) from error
    found = sum(form in given.key_to_index for form in vocabulary.forms)
    if not found:
        raise HanVizError(f"{name} has none of the data's words. Give vectors of its language.")
    progress.say(f"{name} has {found:,} of the {len(vocabulary):,} words; the rest start random.")
    return _fill(_random_table(len(vocabulary), given.vector_size, seed), vocabulary, given)


def _is_number(cell: bytes) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def _binary(path: PathLike) -> KeyedVectors:
    # Resolved, because gensim would fetch a name that looks like a URL.
    return KeyedVectors.load_word2vec_format(
        str(Path(path).resolve()), binary=True, unicode_errors="replace"
    )


def _text(lines: Iterator[bytes], vocabulary: Vocabulary, has_header: bool) -> KeyedVectors:
    """Only the rows that are needed. gensim fails on GloVe's blank lines and words with spaces."""
    wanted, rows, size = set(vocabulary.forms), {}, 0
    if has_header:
        next(lines)
    for line in filter(bytes.strip, lines):
        size = size or len(line.split()) - 1
        word, *numbers = line.rsplit(None, size)
        if not size or len(numbers) != size:
            raise ValueError("its lines are not each a word and the same count of numbers")
        form = word.decode("utf-8-sig", "replace")
        if form in wanted and form not in rows:
            rows[form] = [float(number) for number in numbers]
    given = KeyedVectors(size)
    if rows:
        given.add_vectors(list(rows), list(rows.values()))
    return given


def _random_table(words: int, size: int, seed: int) -> Tensor:
    return _SPREAD * torch.randn(words, size, generator=torch.Generator().manual_seed(seed))


def _fill(table: Tensor, vocabulary: Vocabulary, vectors: KeyedVectors) -> Tensor:
    ids = [index for index, form in enumerate(vocabulary.forms) if form in vectors.key_to_index]
    rows = torch.tensor(vectors[[vocabulary.forms[index] for index in ids]])
    if not rows.isfinite().all():
        raise HanVizError("The word vectors hold values that are not finite. Give other vectors.")
    table[ids] = _rescaled(rows)
    return table


def _rescaled(vectors: Tensor) -> Tensor:
    return vectors * _SPREAD / vectors.square().mean().sqrt().clamp(min=1e-8)
