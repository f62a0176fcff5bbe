"""Where each word of a table occurs."""

from array import array
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from han_viz.text.words import Word

Numbers = NDArray[np.intp]
END = ""
"""The form that follows each clause in `WordIndex.tokens`."""


def dictionary_form(word: Word) -> str:
    """The form that a word is counted under: in lower case, and for a Korean verb its stem."""
    return word.forms[-1] if "가" <= word.forms[0][:1] <= "힣" else word.forms[0]


class WordIndex:
    """The words of many clauses, by number. Add every clause before asking anything."""

    def __init__(self) -> None:
        self.numbers = {END: 0}  # of the forms, in order of appearance
        self._tokens = array("i")

    def add(self, clause: Iterable[Word]) -> None:
        numbers = self.numbers
        self._tokens.extend([numbers.setdefault(dictionary_form(w), len(numbers)) for w in clause])
        self._tokens.append(0)

    @cached_property
    def tokens(self) -> NDArray[np.int32]:
        """The number of every token of every clause, in order, with an END after each clause."""
        return np.array(self._tokens, np.int32)

    @cached_property
    def _clause_ends(self) -> Numbers:
        return np.flatnonzero(self.tokens == 0)

    @cached_property
    def _places(self) -> tuple[Numbers, Numbers]:
        """The tokens' places sorted by their form, and where each form's begin among them."""
        counts = np.bincount(self.tokens, minlength=len(self.numbers))
        return np.argsort(self.tokens, kind="stable"), np.concatenate([[0], counts.cumsum()])

    def places(self, forms: Sequence[str]) -> Numbers:
        """The places in `tokens` at which these forms follow one another."""
        if not forms or not all(form and form in self.numbers for form in forms):
            return np.empty(0, np.intp)
        by_form, starts = self._places
        first = self.numbers[forms[0]]
        found = by_form[starts[first] : starts[first + 1]]
        for step, form in enumerate(forms[1:], 1):
            found = found[self.tokens[found + step] == self.numbers[form]]  # an END stops it
        return found

    def uses(self, in_clauses: NDArray[np.bool_]) -> Numbers:
        """For each form, by its number, how often these clauses have it."""
        lengths = np.diff(self._clause_ends, prepend=-1)
        return np.bincount(self.tokens[in_clauses.repeat(lengths)], minlength=len(self.numbers))

    def clauses_with(self, phrases: Iterable[Sequence[str]]) -> Numbers:
        """The clauses, in order, that have any of these runs of forms."""
        places = np.concatenate([np.empty(0, np.intp), *map(self.places, phrases)])
        return np.unique(self._clause_ends.searchsorted(places))
