"""What each text speaks of, and whether the clause that names it praises or blames it."""

import re
from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from han_viz.data.corpus import Row
from han_viz.data.nouns import find_nouns, is_content_word, plurals
from han_viz.data.runner import Unread, chunk_end
from han_viz.data.themes import Themes
from han_viz.data.word_index import Numbers, WordIndex, dictionary_form
from han_viz.errors import HanVizError
from han_viz.labels import caseless, fold, match_labels
from han_viz.model import Model, encode
from han_viz.models.base import Encoded
from han_viz.models.batch_loop import predict_batches
from han_viz.progress import OnProgress
from han_viz.results.subjects import SIDES, Side
from han_viz.text.clauses import clauses
from han_viz.text.cleaning import clean
from han_viz.text.document import DEFAULT_TOKENIZERS, TOKENIZERS, Document
from han_viz.text.language import Language
from han_viz.text.words import Word

_LEAST_TEXTS = 2  # that name a noun, for it to be a subject
_NO_OPINION = 0.5  # a clause takes no side if its probabilities for both sides add up to less
_COMPLAINT_WORDS, _COMPLAINT_SHARE = 200, 0.75  # of a word's uses, that are in clauses of blame
_CLEAR = 0.85  # among quotes with such a margin, the best is not the angriest but the handiest
_HANDY_LENGTHS = {"en": 40, "ko": 18}  # characters
_VERB_OF_NOUN = re.compile("(?<=..)하다$")  # 불친절하다 counts as 불친절
_CONJUNCTION = re.compile(r"^(?:and|but|yet|하지만|그러나|그런데|근데),? ")


class Subject(NamedTuple):
    name: str
    words: Sequence[str]  # those of a theme; none for a noun that was found
    clauses: Numbers  # that name it
    is_complaint: bool = False  # a word such as "late", which is shown only where it surges


class _Clause(NamedTuple):
    row: int
    start: int  # in the cleaned text, as are the next three
    end: int
    sentence_start: int
    sentence_end: int


def side_labels(model: Model) -> list[int] | None:
    """The places of the model's negative and positive labels, if it has both."""
    found = [*match_labels(SIDES, model.labels).values()]
    return None if None in found else [model.labels.index(str(label)) for label in found]


class Mentions:
    """The clauses of all rows, with their words and sides. Reading them can stop and go on.

    A model without a negative and a positive label gives no clause a side.
    """

    def __init__(self, model: Model, rows: Sequence[Row], language: Language) -> None:
        self.model, self.rows, self.language, self.unread = model, rows, language, Unread()
        self.is_read = np.zeros(len(rows), bool)
        self._tokenizer = TOKENIZERS[DEFAULT_TOKENIZERS[language]]
        self._sides, self._done = side_labels(model), 0
        self._index, self._fields, self._margins = WordIndex(), array("i"), array("f")

    @property
    def is_finished(self) -> bool:
        return self._done == len(self.rows)

    def finish(self, on_progress: OnProgress) -> None:
        while not self.is_finished:
            end = chunk_end(self.rows, self._done)
            found = [pair for row in range(self._done, end) for pair in self._split(row)]
            self._margins.extend(self._read(found))
            for clause, words, _sentence in found:
                self._fields.extend(clause)
                self._index.add(words)
            self._done = end
            on_progress(end / len(self.rows))

    def _split(self, row: int) -> Iterator[tuple[_Clause, Sequence[Word], Document]]:
        """Each clause of a row, with its words, and its sentence as a document."""
        try:
            document = encode(self.model, self.rows[row].text).document
        except HanVizError as error:
            self.unread.add(self.rows[row], error)
            return
        self.is_read[row] = True
        if self.model.tokenizer is not self._tokenizer:
            document = self._tokenizer.read(document.text)
        for words in document.sentences:
            sentence = Document(document.text, (words,))
            for part in clauses(document.text, words):
                start, end = words[part.start].start, words[part.stop - 1].end
                yield _Clause(row, start, end, words[0].start, words[-1].end), words[part], sentence

    def _read(self, found: Sequence[tuple[_Clause, Sequence[Word], Document]]) -> list[float]:
        """Each clause's probability of positive, less that of negative; 0 if it takes no side.

        As far as a clause alone is neutral, as "and the bread" is, it goes with its sentence.
        """
        if self._sides is None or not found:
            return [0] * len(found)
        spans: dict[tuple[int, int, int], Encoded | HanVizError] = {}
        for clause, words, sentence in found:
            spans[clause[:3]] = self._encode(sentence.text, words)
            if (key := (clause.row, *clause[3:])) not in spans:
                spans[key] = self._encode(sentence.text, sentence.sentences[0])
        results = predict_batches(self.model.classifier, spans.values(), self.model.device)
        sides = {
            key: [result[side] for side in self._sides] if isinstance(result, list) else [0, 0]
            for key, result in zip(spans, results, strict=True)
        }
        alone = np.array([sides[clause[:3]] for clause, *_rest in found])
        context = np.array([sides[clause.row, *clause[3:]] for clause, *_rest in found])
        negative, positive = (alone + (1 - alone.sum(1, keepdims=True)) * context).T
        margins = np.where(negative + positive < _NO_OPINION, 0, positive - negative)
        return [*map(float, margins)]

    def _encode(self, text: str, words: Sequence[Word]) -> Encoded | HanVizError:
        if self.model.tokenizer is self._tokenizer:
            document = Document(text, (words,))
        else:
            document = self.model.tokenizer.read(text[words[0].start : words[-1].end])
        if document.sentences and len((encoded := self.model.classifier.encode(document)).ids):
            return encoded
        return HanVizError("The model reads no word of this clause.")

    @cached_property
    def _clauses(self) -> Numbers:
        """Every clause as a row of numbers: [clauses, the fields of _Clause]."""
        return np.array(self._fields, np.intp).reshape(-1, len(_Clause._fields))

    @cached_property
    def _nouns(self) -> dict[str, list[tuple[str, ...]]]:
        return find_nouns(self._index, self.language)

    def subjects(self, themes: Themes) -> list[Subject]:
        """The themes; then the other nouns, the most often named first; then words of complaint."""
        phrases = {
            name: [phrase for word in words for phrase in self.spellings(word)]
            for name, words in themes.items()
        }
        found = [
            Subject(name, themes[name], self._index.clauses_with(phrases[name])) for name in themes
        ]
        taken = {phrase for spellings in phrases.values() for phrase in spellings}
        names = {*map(fold, themes)}
        nouns = [
            Subject(name, (), self._index.clauses_with(spellings))
            for name, spellings in self._nouns.items()
            if spellings[0] not in taken and fold(name) not in names
        ]
        texts = {noun.name: len(self.rows_of(noun.clauses)) for noun in nouns}
        nouns.sort(key=lambda noun: (-texts[noun.name], noun.name))
        complaints = [
            Subject(
                word, (), self._index.clauses_with([(word,), (f"{word}하다",)]), is_complaint=True
            )
            for word in self._complaint_words
            if (word,) not in taken and word not in names
        ]
        return found + [noun for noun in nouns if texts[noun.name] >= _LEAST_TEXTS] + complaints

    @cached_property
    def _complaint_words(self) -> list[str]:
        """The commonest words that are no nouns, and are mostly found in blame.

        Many a complaint names no subject, or a common one, while its own word is rare elsewhere.
        """
        blames = np.asarray(self._margins) < 0
        in_blame, in_all = self._index.uses(blames), self._index.uses(np.ones_like(blames))
        forms = [*self._index.numbers]
        nouns = {run[-1] for spellings in self._nouns.values() for run in spellings}
        words = [
            forms[number]
            for number in np.argsort(-in_blame, kind="stable")
            if in_blame[number] >= _COMPLAINT_SHARE * in_all[number]
        ]
        stems = dict.fromkeys(_VERB_OF_NOUN.sub("", word) for word in words)
        found = [word for word in stems if is_content_word(word) and word not in nouns]
        return found[:_COMPLAINT_WORDS]

    def spellings(self, word: str) -> list[tuple[str, ...]]:
        """The runs of forms that a word which the user typed stands for."""
        if (typed := caseless(word)) in self._nouns:
            return self._nouns[typed]
        for spellings in self._nouns.values():
            if any((form,) in spellings for form in (typed, *plurals(typed))):
                return spellings
        if typed in self._index.numbers:
            return [(typed,)]
        forms = [*map(dictionary_form, self._tokenizer.words(clean(word)))]
        if len(forms) > 1 and forms[-1].startswith("-"):
            forms.pop()  # a Korean verb's ending
        return [tuple(forms)]

    def row_of(self, found: Numbers) -> Numbers:
        """The row of each of these clauses."""
        rows: Numbers = self._clauses[found, 0]
        return rows

    def rows_of(self, found: Numbers, side: Side | None = None) -> Numbers:
        """The rows that have one of these clauses: any, or one that takes this side."""
        return np.unique(self.row_of(self._on_side(found, side)))

    def _on_side(self, found: Numbers, side: Side | None) -> Numbers:
        if side is None:
            return found
        margins = np.asarray(self._margins)[found]
        return found[margins > 0 if side == "positive" else margins < 0]

    def rows_with(self, spellings: Sequence[tuple[str, ...]]) -> Numbers:
        """The rows that have any of these runs of forms."""
        return self.rows_of(self._index.clauses_with(spellings))

    def spans(self, text: str, spellings: Sequence[tuple[str, ...]]) -> list[tuple[int, int]]:
        """Where a cleaned text has any of these runs of forms."""
        words = self._tokenizer.words(text)
        forms = tuple(map(dictionary_form, words))
        return [
            (words[start].start, words[start + len(run) - 1].end)
            for run in spellings
            for start in range(len(words))
            if run and forms[start : start + len(run)] == run
        ]

    def quotes(self, found: Numbers, side: Side) -> Iterator[tuple[int, str]]:
        """The clauses that take this side, each with its row, the clearest first."""
        found = self._on_side(found, side)
        lengths = self._clauses[found, 2] - self._clauses[found, 1]
        margins = np.abs(np.asarray(self._margins)[found])
        clarity = (
            margins.clip(max=_CLEAR) - np.abs(lengths / _HANDY_LENGTHS[self.language] - 1) / 12
        )
        seen: set[int | str] = set()
        for fields in self._clauses[found[np.argsort(-clarity, kind="stable")]]:
            clause = _Clause(*map(int, fields))
            said = clean(self.rows[clause.row].text)[clause.start : clause.end].rstrip(",;- ")
            said = _CONJUNCTION.sub("", said)
            if clause.row not in seen and caseless(said) not in seen:
                seen.update([clause.row, caseless(said)])
                yield clause.row, said
