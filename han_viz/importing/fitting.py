"""A list of words matched to the rows of an embedding."""

import re
from typing import NamedTuple

import torch
from torch import Tensor

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.importing.recognition import Recognised
from han_viz.importing.word_lists import WordList
from han_viz.text.cleaning import composed

_UNKNOWN = re.compile(r"(?i:[<\[_@]+(?:unk|unknown|oov)[>\]_@]*)|UNK")
_PADDING = re.compile(r"(?i:[<\[_@]+pad(?:ding)?[>\]_@]*)|PAD|")
_LOST_BY_PANDAS = ("n/a", "nan", "-nan", "null")  # it takes them for missing values
_MOST_EXTRA_ROWS = 4
_CLEAR_MATCH = 0.25  # the mean cosine by which the right place must beat the next best


class Fitted(NamedTuple):
    forms: list[str]  # one for each row; "" for a row that no word reaches
    unknown_id: int | None


def fit_words(given: WordList, found: Recognised) -> Fitted:
    family, rows = found.family, len(found.embedding)
    listed = [*map(composed, given.words)]
    if found.bert:  # its tokenizer may want Hangul decomposed
        listed = [word.encode(errors="replace").decode() for word in given.words]
    for words in (listed, [*filter(None, listed)]):  # a blank line is an entry, or an empty row
        forms = _as_it_reads_glove(words, rows) if family.reads_glove else words
        if len(forms) == rows and not family.reads_glove:
            return Fitted(forms, _unknown_id(forms, family.unknown))
        if len(forms) == rows and (_UNKNOWN.fullmatch(forms[0]) or _PADDING.fullmatch(forms[0])):
            return Fitted(forms, 0)
    extra = rows - len(listed)
    may_have_extra = 0 < extra <= _MOST_EXTRA_ROWS and not family.reads_glove
    if may_have_extra and (first := _first_row(given, found.embedding)) is not None:
        forms = [""] * first + listed + [""] * (extra - first)
        return Fitted(forms, _extra_unknown(forms, found.embedding))
    fault = _(
        "{source} has {words:,} words, but the weights of {name} expect {rows:,}. "
        "Use the vocabulary of the same training run.",
        source=given.source,
        words=len(listed),
        name=found.file_name,
        rows=rows - 1 if family.reads_glove else rows,
    )
    hint = _(
        "If the other rows are padding and unknown words, add <pad> and <unk> in their places."
    )
    raise HanVizError(f"{fault} {hint}" if may_have_extra else fault)


def padding_ids(words: Fitted, usual: int = 0) -> list[int]:
    """The rows that a network may pad with, the likeliest first."""
    named = [row for row, form in enumerate(words.forms) if form and _PADDING.fullmatch(form)]
    empty = [row for row, form in enumerate(words.forms) if not form]
    rows = [*named[:1], usual, *([] if named else empty[:1] + empty[-1:])]
    return [row for row in dict.fromkeys(rows) if row < len(words.forms)] or [0]


def _as_it_reads_glove(words: list[str], rows: int) -> list[str]:
    """Ids count from 1, and 0 is both padding and unknown. It reads text in lower case."""
    listed = set(words)
    reached = [
        "" if word in _LOST_BY_PANDAS or (word != word.lower() and word.lower() in listed) else word
        for word in words
    ]
    return ["<unk>", *reached] if len(words) == rows - 1 else reached


def _unknown_id(forms: list[str], default: str) -> int | None:
    named = (index for index, form in enumerate(forms) if _UNKNOWN.fullmatch(form))
    return next(named, {"first": 0, "last": len(forms) - 1}.get(default))


def _first_row(given: WordList, embedding: Tensor) -> int | None:
    """Where the file's vectors start in the embedding. They stay alike through fine-tuning."""
    if given.vectors is None or given.vectors.shape[1] != embedding.shape[1]:
        return None
    vectors = torch.tensor(given.vectors)
    likeness = torch.tensor(
        [
            torch.cosine_similarity(vectors, embedding[first:][: len(vectors)].float()).mean()
            for first in range(len(embedding) - len(given.words) + 1)
        ]
    ).topk(2)
    return int(likeness.indices[0]) if -likeness.values.diff() > _CLEAR_MATCH else None


def _extra_unknown(forms: list[str], embedding: Tensor) -> int | None:
    """A named row, or else the first extra one that is not padding's zeros, or else the second."""
    extra = [index for index, form in enumerate(forms) if not form]
    zeros = [index for index in extra if not embedding[index].any()]
    padding = (zeros or extra)[0]
    named = _unknown_id(forms, "left out")
    return next((i for i in extra if i != padding), padding) if named is None else named
