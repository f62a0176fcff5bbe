"""The ways in which people's programs get from a string to ids, for the search to try."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, product
from typing import Any, NamedTuple

from han_viz.errors import HanVizError
from han_viz.importing.examples import Sentences
from han_viz.importing.fitting import Fitted, unknown_rows
from han_viz.importing.proposal import korean_shares
from han_viz.importing.settings import Given, assumed_rules, unknown_row
from han_viz.text.cleaning import clean
from han_viz.text.document import from_forms
from han_viz.text.language import Language
from han_viz.text.rules import (
    KOREAN_ANALYSERS,
    NAMED_TOKENIZERS,
    SENTENCE_RULES,
    TextRules,
    sentence_pieces,
    tokenizer_for,
)
from han_viz.text.vocabulary import Vocabulary
from han_viz.text.words import Word

Ids = tuple[tuple[int, ...], ...]
"""A text as a network gets it: each sentence's ids, or one row for the whole text."""

_UNKNOWN = -1
_Step = dict[str, Any]  # some of the fields of TextRules

_WORD_PATTERNS = (
    *("[A-Za-z']+", "[A-Za-z]+", r"\w+", r"[\w']+", "[A-Za-z0-9']+", "[A-Za-z0-9]+"),
    *(r"\w+(?:'\w+)?", r"\w+(?:'\w+)*", r"[\w'-]+", r"\w+(?:-\w+)*", "[A-Za-z]+|[0-9]+"),
    *("[A-Za-z]+(?:'[A-Za-z]+)?", "[A-Za-z0-9]+(?:'[A-Za-z]+)?", "[A-Za-z']+|[0-9]+"),
)
_MARK_PATTERNS = (r"[^\w\s]", r"[^\w\s]+", r"\S", "[.,!?]", "[.,!?;]", "[.,!?;:]", "[.!?]", "[!?]")
_KOREAN_PATTERNS = ("[가-힣]+", "[ㄱ-ㅎㅏ-ㅣ가-힣]+", "[가-힣A-Za-z0-9]+", r"\w+", r"\w+|[^\w\s]")
_PUNCTUATION = r"[!-/:-@\[-`{-~]"  # Python's string.punctuation
_PUNCTUATION_BUT_APOSTROPHES = r"[!-&(-/:-@\[-`{-~]"
_KEPT: dict[Language, tuple[str, ...]] = {
    "en": ("A-Za-z", "A-Za-z0-9", r"\w", "A-Za-z'", "A-Za-z0-9'", r"\w'"),
    "ko": (
        *("ㄱ-ㅎㅏ-ㅣ가-힣", "가-힣", r"\w", "가-힣A-Za-z0-9", "ㄱ-ㅎㅏ-ㅣ가-힣A-Za-z0-9"),
        *("가-힣A-Za-z", "가-힣0-9", "ㄱ-ㅎㅏ-ㅣ가-힣A-Za-z", "가-힣A-Za-z0-9.,!?"),
    ),
}
_OKT_TAGS_LEFT_OUT = (("/Josa", "/Eomi", "/Punctuation"), ("/Josa",), ("/Punctuation",))
_QUICK_ANALYSERS = ("okt", "okt-stems", "mecab")  # the others take seconds to start
_FAIR_SHARE = 0.5  # of the best analyser's


class Handling(NamedTuple):
    """One way from a string to ids."""

    rules: TextRules
    unknown_id: int | None  # None: unknown words are left out


class Handlings:
    """All that agree with what the user gave, the likeliest first. Each is known by its index."""

    def __init__(
        self, words: Fitted, given: Given, language: Language, by_sentences: bool, has_raw: bool
    ) -> None:
        self.by_sentences = by_sentences
        self.missing = ""  # why an analyser that the vocabulary points to cannot be tried
        self._vocabulary = Vocabulary(words.forms, None)
        assumed = assumed_rules(words, given, language)
        self._word_rules, endings = [assumed], [assumed.sentences]
        if has_raw:
            self._word_rules = self._all_word_rules(words, given, language, assumed)
        if has_raw and by_sentences and "sentences" not in given.text:
            endings = [*SENTENCE_RULES]
        unknown_ids = unknown_rows(words)
        if given.unknown_row is not None:
            unknown_ids = [unknown_row(words, given)]
        # Each handling is the index of its word rules, its sentence rule, and its unknown row.
        self._all = [*product(range(len(self._word_rules)), endings, unknown_ids)]

        # Thousands of handlings share each step's result.
        self._look_up = cache(self._look_up_anew)
        self._pieces = cache(sentence_pieces)
        self._row = cache(self._row_anew)

    def __len__(self) -> int:
        return len(self._all)

    def __getitem__(self, index: int) -> Handling:
        word_rules, ending, unknown_id = self._all[index]
        rules = self._word_rules[word_rules].model_copy(update={"sentences": ending})
        return Handling(rules, unknown_id)

    def variants(self, text: str | Sentences, indices: Iterable[int]) -> dict[Ids, list[int]]:
        """The different ids that these handlings make of a text, each with those that make it.

        Those with the fewest unknown words come first. One that leaves all words out gives ().
        """
        alike: dict[tuple[Ids, int | None], list[int]] = {}
        for index in indices:
            word_rules, ending, unknown_id = self._all[index]
            if found := self._look_up(text, word_rules, ending):
                alike.setdefault((found, unknown_id), []).append(index)
        variants: dict[Ids, list[int]] = {}
        for found, unknown_id in sorted(alike, key=lambda key: _unlikeliness(key[0])):
            ids = _with_unknown(found, unknown_id)
            variants.setdefault(ids, []).extend(alike[found, unknown_id])
        return variants

    def count_whole(self, forms: Sequence[str], index: int) -> int:
        """How many of these words of the vocabulary a handling can make."""
        made = self._row(" ".join(forms), self._all[index][0])
        return len({self._vocabulary.find([form]) for form in forms}.intersection(made))

    def unknown_words(self, text: str, index: int) -> list[str]:
        """The words that a handling makes of a text, and the vocabulary lacks."""
        words = tokenizer_for(self[index].rules).words(clean(text))
        return [word.forms[0] for word in words if self._vocabulary.find(word.forms) == _UNKNOWN]

    def _look_up_anew(self, text: str | Sentences, word_rules: int, ending: str) -> Ids:
        """The text's ids, with _UNKNOWN for unknown words. A raw text must be clean already."""
        if not isinstance(text, str):
            rows = [self._ids(sentence) for sentence in from_forms(text).sentences]
        elif ending == "auto" and self.by_sentences:
            document = tokenizer_for(self._word_rules[word_rules]).read(text)
            rows = [self._ids(sentence) for sentence in document.sentences]
        else:
            rows = [self._row(text[a:b], word_rules) for a, b in self._pieces(text, ending)]
        if not self.by_sentences:
            rows = [tuple(chain.from_iterable(rows))]
        return tuple(row for row in rows if row)

    def _row_anew(self, piece: str, word_rules: int) -> tuple[int, ...]:
        return self._ids(tokenizer_for(self._word_rules[word_rules]).words(piece))

    def _ids(self, words: Iterable[Word]) -> tuple[int, ...]:
        return tuple(self._vocabulary.find(word.forms) for word in words)

    def _all_word_rules(
        self, words: Fitted, given: Given, language: Language, proposed: TextRules
    ) -> list[TextRules]:
        """The rules for everything but the ends of sentences."""
        first = proposed.model_dump(include={"tokenizer", "deleted", "blanked"})
        if "tokenizer" in given.text:
            steps = [*_after_cleaning(language, [proposed.tokenizer])]
        elif language == "ko":
            steps = [*_after_cleaning(language, self._analysers(words)), *_korean_patterns()]
        else:
            steps = [*_english_patterns(), *_after_cleaning(language, ["whitespace", "nltk"])]
        if not self.missing:
            steps.insert(0, first)
        plain = TextRules(tokenizer="whitespace")
        every = [
            plain.model_copy(update={**step, "case": case, **given.text, "sentences": "auto"})
            for step, case in product(steps, ("lower", "kept"))
        ]
        return [*dict.fromkeys(every)]

    def _analysers(self, words: Fitted) -> list[str]:
        """The Korean analysers that may have made the vocabulary, and that start here."""
        shares = korean_shares(words.forms)
        best = next(iter(shares))
        fair = [name for name in _QUICK_ANALYSERS if shares[name] >= _FAIR_SHARE * shares[best]]
        names = []
        for name in dict.fromkeys([best, *fair, "whitespace", "characters"]):
            try:
                list(NAMED_TOKENIZERS[name]("좋다"))
            except HanVizError as error:
                if name == best:
                    self.missing = str(error)
                continue
            names.append(name)
            if name.startswith("okt"):
                names.append(name.replace("okt", "okt-norm"))
        return names


def _english_patterns() -> Iterator[_Step]:
    named = [name for name in NAMED_TOKENIZERS if name not in KOREAN_ANALYSERS]
    with_marks = [f"{word}|{mark}" for mark, word in product(_MARK_PATTERNS, _WORD_PATTERNS)]
    for tokenizer in [*named, *_WORD_PATTERNS, *with_marks]:
        yield {"tokenizer": tokenizer}
    for tokenizer in ("words", "letters"):
        yield {"tokenizer": tokenizer, "shortest": 2}


def _korean_patterns() -> Iterator[_Step]:
    for tokenizer in ("keras", *_KOREAN_PATTERNS):
        yield {"tokenizer": tokenizer}


def _after_cleaning(language: Language, tokenizers: Sequence[str]) -> Iterator[_Step]:
    """Each tokenizer on the text as it is, and after each usual `re.sub`."""
    cleanings: list[_Step] = [{}]
    for kept in _KEPT[language]:
        cleanings += [{"deleted": rf"[^{kept}\s]"}, {"blanked": rf"[^{kept}\s]"}]
        cleanings.append({"deleted": f"[^{kept} ]"})  # which joins the words round a line break
    for marks in (_PUNCTUATION, _PUNCTUATION_BUT_APOSTROPHES):
        cleanings += [{"deleted": marks}, {"blanked": marks}]
    for tokenizer, cleaning in product(tokenizers, cleanings):
        yield {"tokenizer": tokenizer, **cleaning}
    for tokenizer, cleaning in product(tokenizers, cleanings[:7]):
        yield {"tokenizer": tokenizer, **cleaning, "shortest": 2}
        if tokenizer.startswith("okt"):
            for tags in _OKT_TAGS_LEFT_OUT:
                yield {"tokenizer": tokenizer, **cleaning, "stop_words": tags}


def _unlikeliness(found: Ids) -> int:
    """Low where many words are known, and few are not."""
    ids = [row for sentence in found for row in sentence]
    unknown = ids.count(_UNKNOWN)
    return unknown - (len(ids) - unknown)


def _with_unknown(found: Ids, unknown_id: int | None) -> Ids:
    if unknown_id is None:
        sentences = [tuple(row for row in sentence if row != _UNKNOWN) for sentence in found]
        return tuple(sentence for sentence in sentences if sentence)
    return tuple(tuple(unknown_id if row == _UNKNOWN else row for row in s) for s in found)
