"""From a word's forms to a row of the embedding."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

UNKNOWN = "<unk>"
_MOST_FORMS = 3


class Vocabulary:
    """Forms by id. Padding needs no id: the networks mask by length."""

    def __init__(self, forms: Sequence[str], unknown_id: int = 0) -> None:
        self.forms = tuple(forms)
        self.unknown_id = unknown_id
        self._ids: dict[str, int] = {}
        for index, form in enumerate(forms):
            self._ids.setdefault(form, index)

    def __len__(self) -> int:
        return len(self.forms)

    def known_form(self, forms: Sequence[str]) -> str | None:
        """The first of these forms that is known."""
        for form in forms:
            if form in self._ids:
                return form
        return None

    def known_forms(self, words: Iterable[Sequence[str]]) -> list[str | None]:
        return [forms[0] if forms[0] in self._ids else self.known_form(forms) for forms in words]

    def ids(self, known_forms: Iterable[str | None]) -> list[int]:
        return [self.unknown_id if form is None else self._ids[form] for form in known_forms]

    def find(self, forms: Sequence[str]) -> int:
        form = self.known_form(forms)
        return self.unknown_id if form is None else self._ids[form]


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
