"""The one runner: a model over the rows of a table, for the library, the commands and the page."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import tee
from typing import Generic, TypeVar

from han_viz.checkpoints.catalogue import default_model
from han_viz.data.corpus import Corpus, Row
from han_viz.errors import HanVizError, UnreadableTextError
from han_viz.i18n import _
from han_viz.model import Model, encode, load, predict_each
from han_viz.progress import Progress
from han_viz.results.table_notices import unread_notices
from han_viz.text.language import LANGUAGE_NAMES, Language, commonest_language

Probabilities = dict[str, float]
PredictedRow = tuple[Row, Probabilities | None]
"""A row, and its probability for each label: None if the model cannot read its text."""

_Item = TypeVar("_Item")
_SURVEYED_TEXTS, _SURVEYED_CHARACTERS = 200, 300
_ROWS_IN_A_STEP, _CHARACTERS_IN_A_STEP = 1_000, 100_000
_MOST_LABELS = 10_000  # more are ids or texts, and counting them would fill the memory


class Sample(Generic[_Item]):
    """A fixed random sample of up to `size` items, of a stream that is too long to hold."""

    def __init__(self, size: int) -> None:
        self.items: list[_Item] = []
        self._size, self._seen, self._chance = size, 0, random.Random(0)

    def add(self, item: _Item) -> None:
        self._seen += 1
        if len(self.items) < self._size:
            self.items.append(item)
        elif (place := int(self._chance.random() * self._seen)) < self._size:
            self.items[place] = item


class Survey:
    """What one quick pass tells of a table: its size, its labels, and its texts' language."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self.count, self.labels = 0, Counter[str]()  # each label as it is spelt
        sample = Sample[str](_SURVEYED_TEXTS)
        for row in rows:
            self.count += 1
            if row.label and len(self.labels) < _MOST_LABELS:
                self.labels[row.label] += 1
            if start := row.text[:_SURVEYED_CHARACTERS].strip():
                sample.add(start)
        self._texts = sample.items
        self.language: Language = commonest_language(self._texts) if self._texts else "en"

    def check_readable(self, model: Model) -> None:
        """Refuses a table of which most texts are not in the model's language."""
        foreign = [text for text in self._texts if _is_foreign(model, text)]
        if 2 * len(foreign) <= len(self._texts):
            return
        language = commonest_language(foreign)
        if language in model.languages:
            raise UnreadableTextError(
                _(
                    "Most of these texts are not in {language}, which {model} reads. Check the "
                    "text column and the encoding, or use a model of their language.",
                    language=_(LANGUAGE_NAMES[language]),
                    model=model.name,
                )
            )
        raise UnreadableTextError(
            _(
                "Most of these texts are not in the language of {model}. For {language}, use "
                "{other}.",
                model=model.name,
                language=_(LANGUAGE_NAMES[language]),
                other=default_model(language),
            )
        )


def _is_foreign(model: Model, text: str) -> bool:
    try:
        encode(model, text)
    except HanVizError as error:
        return isinstance(error, UnreadableTextError)
    return False


@dataclass
class Unread:
    """The numbers of the rows that got no prediction, by cause."""

    foreign: list[int] = field(default_factory=list)
    unusable: list[int] = field(default_factory=list)  # empty, too long, or without a known word

    def add(self, row: Row, error: HanVizError) -> None:
        (self.foreign if isinstance(error, UnreadableTextError) else self.unusable).append(row.line)

    @property
    def lines(self) -> tuple[int, ...]:
        return tuple(sorted(self.foreign + self.unusable))


def predict_rows(model: Model, rows: Iterable[Row], unread: Unread) -> Iterator[PredictedRow]:
    """Each row with its probabilities, in order, holding only a few batches at a time."""
    ahead, behind = tee(rows)
    for found, row in zip(predict_each(model, (row.text for row in ahead)), behind, strict=True):
        if isinstance(found, HanVizError):
            unread.add(row, found)
            yield row, None
        else:
            yield row, found


def chunk_end(rows: Sequence[Row], start: int) -> int:
    """Where a job that must be able to stop ends its next step, which takes about a second."""
    characters = 0
    for end in range(start, min(start + _ROWS_IN_A_STEP, len(rows))):
        characters += len(rows[end].text)
        if characters > _CHARACTERS_IN_A_STEP:
            break
    return end + 1


def run_notices(model: Model, language: Language, unread: Unread) -> list[str]:
    """The model's caution, whether the texts' `language` is its own, and the unread rows."""
    found = [f"{model.name}: {_(model.caution)}"] if model.caution else []
    if language == "ko" and language not in model.languages:
        found.append(_("The texts look Korean, and {model} reads English.", model=model.name))
    elif language not in model.languages:
        found.append(_("The texts look English, and {model} reads Korean.", model=model.name))
    return found + unread_notices(model.name, unread.foreign, unread.unusable)


class Run:
    """One model over one file or DataFrame. Iterating gives each row with its probabilities.

    With no model, it takes the everyday one of the texts' language, on `device`. It refuses at
    once a table that the model mostly cannot read.
    """

    def __init__(
        self, corpus: Corpus, model: Model | None, progress: Progress, device: str = "auto"
    ) -> None:
        self.corpus, self.progress, self.unread = corpus, progress, Unread()
        self.survey = Survey(corpus)
        if model is None:
            model = load(default_model(self.survey.language), device)
            progress.say(f"Model: {model.name}. --model sets another.")
        self.model = model
        self.survey.check_readable(model)

    def __iter__(self) -> Iterator[PredictedRow]:
        rows = self.progress.track(self.corpus, "Predicting", self.survey.count)
        return predict_rows(self.model, rows, self.unread)

    def notices(self) -> list[str]:
        """All that should be said of the file and its predictions, once the rows have passed."""
        return [*self.corpus.notices(), *run_notices(self.model, self.survey.language, self.unread)]


def check_models(function: str, models: Sequence[object]) -> None:
    """Refuses arguments of a public function that are neither a Model nor left out."""
    if not all(model is None or isinstance(model, Model) for model in models):
        raise HanVizError(
            f"{function} takes the data and then a Model, as in {function}(data, load(name))."
        )
