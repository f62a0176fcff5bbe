"""Starting vectors that make a rare word mean something: from its letters, and from the teacher."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from gensim.models import FastText, KeyedVectors
from sklearn.decomposition import PCA

from pretrained.everyday.teacher import Teacher

SIZE = 96
_MOST_WORDS = 60_000
_TEACHER_SHARE = {"en": 1.0, "ko": 0.5}  # beside 1 for FastText


def write_vectors(
    texts: Sequence[Sequence[str]], wanted: Counter[str], teacher: Teacher, language: str, out: Path
) -> None:
    """Learnt from `texts`, for the commonest of the `wanted` forms."""
    words = [word for word, _ in wanted.most_common(_MOST_WORDS) if " " not in word]
    spelt = {word: unicodedata.normalize("NFD", word) for word in wanted}  # Hangul by its letters
    fasttext = FastText(
        [[spelt[word] for word in text] for text in texts],
        vector_size=SIZE,
        sg=1,
        min_count=3,
        min_n=4,
        max_n=5,
        bucket=400_000,
        sample=2e-4,
        epochs=3,
        workers=1,
    )
    pieces = teacher.tokenizer(words, add_special_tokens=False).input_ids
    inputs = torch.stack([teacher.embedding[ids or [0]].mean(0) for ids in pieces])
    parts = [
        _even(np.stack([fasttext.wv[spelt[word]] for word in words])),
        _TEACHER_SHARE[language] * _even(inputs.numpy()),
        _TEACHER_SHARE[language] * 0.8 * _even(teacher.states(words).numpy()),
    ]
    table = KeyedVectors(SIZE)
    table.add_vectors(words, _reduced(np.hstack(parts)))
    table.save_word2vec_format(str(out), binary=True)


def _reduced(table: np.ndarray) -> np.ndarray:
    reduced: np.ndarray = PCA(SIZE, random_state=0).fit_transform(table)
    return reduced


def _even(table: np.ndarray) -> np.ndarray:
    """Half whitened, so that no few directions drown the rest, and of length 1."""
    table = _reduced(table)
    table /= table.std(0) ** 0.5
    even: np.ndarray = table / np.linalg.norm(table, axis=1, keepdims=True)
    return even
