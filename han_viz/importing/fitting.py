"""A list of words matched to the rows of an embedding."""

from typing import NamedTuple

import torch
from torch import Tensor

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.importing.recognition import Recognised
from han_viz.importing.word_lists import PADDING, UNKNOWN, WordList, named_row
from han_viz.text.cleaning import composed

_LOST_BY_PANDAS = ("n/a", "nan", "-nan", "null")  # it takes them for missing values
_MOST_EXTRA_ROWS = 4
_CLEAR_MATCH = 0.25  # the mean cosine by which the right place must beat the next best


class Fitted(NamedTuple):
    """A vocabulary with one form for each row of the embedding."""

    forms: list[str]  # "" for a row that no word reaches
    unknown_id: int | None  # the likeliest row for unknown words; None if they are left out
    doubt: str = ""  # why it may be used only if examples bear it out


def fit_words(given: WordList, found: Recognised) -> Fitted:
    """The words at their rows. Raises if there are far more or far fewer than the rows."""
    family, rows = found.family, len(found.embedding)
    listed = [*map(composed, given.words)]
    if found.bert:  # its tokenizer may want Hangul decomposed
        listed = [word.encode(errors="replace").decode() for word in given.words]
    for words in (listed, [*filter(None, listed)]):  # a blank line is an entry, or an empty row
        forms = _as_it_reads_glove(words, rows) if family.reads_glove else words
        if len(forms) == rows and not family.reads_glove:
            return Fitted(forms, _unknown_id(forms, family.unknown))
        if len(forms) == rows and (UNKNOWN.fullmatch(forms[0]) or PADDING.fullmatch(forms[0])):
            return Fitted(forms, 0)
    fault = _(
        "{source} has {words:,} words, but the weights of {name} expect {rows:,}. "
        "Use the vocabulary of the same training run.",
        source=given.source,
        words=len(listed),
        name=found.file_name,
        rows=rows - 1 if family.reads_glove else rows,
    )
    extra = rows - len(listed)
    if family.reads_glove or found.bert or extra > _MOST_EXTRA_ROWS:
        raise HanVizError(fault)
    if extra < 0:
        if not given.is_numbered:
            raise HanVizError(fault)
        hint = _("If training kept only the first words, as Keras does, examples can show that.")
        return Fitted(listed[:rows], _unknown_id(listed[:rows], family.unknown), f"{fault} {hint}")
    if (first := _first_row(given, found.embedding)) is not None:
        forms = [""] * first + listed + [""] * (extra - first)
        return Fitted(forms, _extra_unknown(forms, found.embedding))
    hint = _(
        "If the other rows are padding and unknown words, add <pad> and <unk> in their places, "
        "or give examples."
    )
    has_special_rows = not listed[0] or named_row(listed, PADDING) is not None
    forms = listed + [""] * extra if has_special_rows else [""] * extra + listed
    return Fitted(forms, _unknown_id(forms, family.unknown), f"{fault} {hint}")


def padding_rows(words: Fitted, usual: int = 0) -> list[int]:
    """The rows that a network may pad with, the likeliest first."""
    named = named_row(words.forms, PADDING)
    rows = [usual, *_spare_rows(words.forms)] if named is None else [named, usual]
    return [row for row in dict.fromkeys(rows) if row < len(words.forms)] or [0]


def unknown_rows(words: Fitted) -> list[int | None]:
    """The rows that a program may give to unknown words, the likeliest first."""
    rows = [words.unknown_id, *_spare_rows(words.forms), 0, None, named_row(words.forms, PADDING)]
    if named_row(words.forms, UNKNOWN) is None:
        rows += [1, len(words.forms) - 1]
    return [row for row in dict.fromkeys(rows) if row is None or row < len(words.forms)]


def _spare_rows(forms: list[str]) -> list[int]:
    """The rows at either end that no word reaches."""
    ends = [*range(len(forms))[:_MOST_EXTRA_ROWS], *range(len(forms))[-_MOST_EXTRA_ROWS:]]
    return [row for row in dict.fromkeys(ends) if not forms[row]]


def _as_it_reads_glove(words: list[str], rows: int) -> list[str]:
    """Ids count from 1, and 0 is both padding and unknown. It reads text in lower case."""
    listed = set(words)
    reached = [
        "" if word in _LOST_BY_PANDAS or (word != word.lower() and word.lower() in listed) else word
        for word in words
    ]
    return ["<unk>", *reached] if len(words) == rows - 1 else reached


def _unknown_id(forms: list[str], usual: str) -> int | None:
    """The row that is named so, or the code base's usual one, or a spare one beside padding's."""
    if (named := named_row(forms, UNKNOWN)) is not None:
        return named
    if usual != "left out":
        return 0 if usual == "first" else len(forms) - 1
    spare = _spare_rows(forms)
    if named_row(forms, PADDING) is None:
        spare = spare[1:]
    return spare[0] if spare else None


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
    named = named_row(forms, UNKNOWN)
    return next((i for i in extra if i != padding), padding) if named is None else named
