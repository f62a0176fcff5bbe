"""The embedding's starting values: word2vec, learnt here or read from a file."""

import gzip
import random
import re
import unicodedata
import zlib
from collections.abc import Container, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from han_viz.errors import HanVizError
from han_viz.files import PathLike, opened
from han_viz.progress import Progress
from han_viz.shell import command_line
from han_viz.text.vector_files import vector_rows
from han_viz.text.vocabulary import Vocabulary
from han_viz.training.linear import Linear
from han_viz.training.recipe import Recipe

_LONGEST_TEXT = 10_000  # gensim ignores the words after these
_SPREAD = 0.25  # the standard deviation that the recipes' noise and learning rate assume
_JITTER = 0.1
_TAG = re.compile(r"[/_][A-Z][A-Za-z+]*$")  # 영화/Noun, 영화/NNG, film_NOUN
_FASTTEXT, _ARCHIVE = b"\xba\x16\x4f\x2f", rb"PK\x03\x04|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf"
_FROM_GENSIM = (
    "import sys, gensim; m = gensim.utils.SaveLoad.load(sys.argv[1]); "
    "(m if isinstance(m, gensim.models.KeyedVectors) else m.wv).save_word2vec_format(sys.argv[2])"
)


def learn_vectors(
    texts: Sequence[Tensor], vocabulary: Vocabulary, recipe: Recipe, progress: Progress
) -> Tensor:
    """Skip-gram vectors [words, size] from texts of ids; random ones for no epochs."""
    table = _random_table(len(vocabulary), recipe.embedding_size, recipe.seed)
    if not recipe.word2vec_epochs:
        return table
    from gensim.models import Word2Vec  # it takes a second, and most starts do without

    pieces = [piece.numpy() for text in texts for piece in text.split(_LONGEST_TEXT)]
    random.Random(recipe.seed).shuffle(pieces)

    class Corpus:
        def __iter__(self) -> Iterator[list[str]]:
            for piece in progress.track(pieces, "A pass of word2vec"):
                yield [vocabulary.forms[index] for index in piece.tolist()]

    model = Word2Vec(
        Corpus(),
        vector_size=recipe.embedding_size,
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
    """The vectors [words, size] from a word2vec file, text or binary, or a GloVe file."""
    name = Path(path).name
    with opened(path) as raw:
        try:
            given = _given(_unpacked(raw, path), set(vocabulary.forms))
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise HanVizError(
                f"{name} is cut short or damaged ({error}). Fetch or compress it again."
            ) from error
        except ValueError as error:
            raise HanVizError(
                f"{name} cannot be read as word vectors ({error}). "
                "Give a whole word2vec or GloVe file."
            ) from error
    if not given:
        raise HanVizError(f"{name} has none of the data's words. Give vectors of its language.")
    progress.say(
        f"{name} has {len(given):,} of the {len(vocabulary):,} words; the rest start random."
    )
    size = len(next(iter(given.values())))
    return _fill(_random_table(len(vocabulary), size, seed), vocabulary, given)


def _unpacked(stream: BinaryIO, path: PathLike) -> BinaryIO:
    """The stream, unzipped. A file that is mistaken for vectors is refused, with the remedy."""
    name, is_packed = Path(path).name, stream.read(2) == b"\x1f\x8b"
    stream.seek(0)
    stream = cast(BinaryIO, gzip.GzipFile(fileobj=stream)) if is_packed else stream
    start = stream.read(200)
    if start.startswith(b"\x80") and b"gensim" in start:
        command = command_line(["python", "-c", _FROM_GENSIM, path, "vectors.txt"])
        raise HanVizError(
            f"{name} is gensim's own format, which can run code when it is opened. If you trust "
            f"it, convert it: {command}"
        )
    if start.startswith(_FASTTEXT):
        raise HanVizError(f"{name} is a whole fastText model. Give its .vec file.")
    if re.match(_ARCHIVE, start, re.DOTALL):
        raise HanVizError(f"{name} is an archive. Unpack it, and give one file of vectors.")
    return stream


def _given(stream: BinaryIO, wanted: Container[str]) -> dict[str, NDArray[np.float32]]:
    """The wanted words' vectors. One that is there only with parts of speech gets its first."""
    exact: dict[str, NDArray[np.float32]] = {}
    tagged: dict[str, NDArray[np.float32]] = {}
    for row in vector_rows(stream):
        word, found = row.word, exact
        if word not in wanted:
            word, found = _TAG.sub("", unicodedata.normalize("NFC", word)), tagged
        if word in wanted and word not in found:
            found[word] = row.vector()
    return tagged | exact


def linear_vectors(linear: Linear, size: int, seed: int) -> Tensor:
    """A direction for each label. A word lies along them as far as it speaks for each."""
    effects, chance = linear.effects[: linear.words].clone(), torch.Generator().manual_seed(seed)
    effects[0] = 0  # an unknown word speaks for none
    directions = torch.nn.init.orthogonal_(torch.empty(effects.shape[1], size), generator=chance)
    return _rescaled(effects @ directions) + _JITTER * _random_table(linear.words, size, seed)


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
