"""From a word's forms to a row of the embedding."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat

UNKNOWN = "<unk>"
_MOST_FORMS = 3
_MOST_CORRECTIONS_KEPT = 100_000
_TYPO_LENGTHS, _SHORT_WORD, _VOWELS = range(4, 20), 5, "aeiou"


class Vocabulary:
    """Forms by id. Without an `unknown_id`, an unknown word gets -1, and is left out."""

    def __init__(
        self, forms: Sequence[str], unknown_id: int | None = 0, forgives_typos: bool = False
    ) -> None:
        self._forgives_typos = forgives_typos
        self.forms = tuple(forms)
        self.unknown_id = unknown_id
        self._unknown = -1 if unknown_id is None else unknown_id
        self._ids: dict[str | None, int] = {}
        for index, form in enumerate(forms):
            self._ids.setdefault(sys.intern(str(form)), index)
        self._corrections: dict[str, str | None] = {}

    def __len__(self) -> int:
        return len(self.forms)

    def known_form(self, forms: Sequence[str]) -> str | None:
        """The first of these forms that is known."""
        for form in forms:
            if form in self._ids:
                return form
        if self._forgives_typos and len(form := forms[-1]) in _TYPO_LENGTHS and _is_plain(form):
            return self._corrected(form)
        return None

    def _corrected(self, form: str) -> str | None:
        if form in self._corrections:
            return self._corrections[form]
        meant = (word for word in _one_slip_away(form) if word in self._ids)
        commonest = min(meant, key=self._ids.__getitem__, default=None)
        if len(self._corrections) < _MOST_CORRECTIONS_KEPT:
            self._corrections[form] = commonest
        return commonest

    def known_forms(self, words: Iterable[Sequence[str]]) -> list[str | None]:
        ids = self._ids
        return [best if (best := forms[0]) in ids else self.known_form(forms) for forms in words]

    def ids(self, known_forms: Iterable[str | None]) -> list[int]:
        return [*map(self._ids.get, known_forms, repeat(self._unknown))]

    def find(self, forms: Sequence[str]) -> int:
        form = self.known_form(forms)
        return self._unknown if form is None else self._ids[form]


def _is_plain(form: str) -> bool:
    return form.isascii() and form.isalpha()


def _one_slip_away(form: str) -> Iterator[str]:
    """Two letters swapped, one doubled or not, or a vowel wrong or missing; never the first letter.

    Any other change of one letter too often makes a different word out of a rare one.
    """
    for place in range(1, len(form)):
        start, letter, rest = form[:place], form[place], form[place + 1 :]
        yield start + rest[:1] + letter + rest[1:]
        yield start + letter * 2 + rest
        if letter == start[-1]:
            yield start + rest
        if len(form) > _SHORT_WORD:
            yield from (start + vowel + letter + rest for vowel in _VOWELS)
            yield from (start + vowel + rest for vowel in _VOWELS if letter in _VOWELS)


def build_vocabulary(
    counts: Mapping[tuple[str, ...], int], size: int, min_count: int
) -> Vocabulary:
    """The commonest forms. A word whose best form is too rare counts toward its next one."""
    kept: dict[str, int] = {}
    for depth in range(_MOST_FORMS):
        totals: Counter[str] = Counter()
        for forms, count in counts.items():
            fallback = forms[min(depth, len(forms) - 1)]
            totals[next((form for form in forms[:depth] if form in kept), fallback)] += count
        kept = {form: count for form, count in totals.most_common(size - 1) if count >= min_count}
    return Vocabulary([UNKNOWN, *kept])
