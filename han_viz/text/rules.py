"""How another program cuts a text into sentences and words, as data.

An imported checkpoint stores its rules, and `han_viz.wrap` takes the same tokenizers.
"""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from han_viz.i18n import N_, _
from han_viz.text import stand_ins
from han_viz.text.analysers import JavaAnalyser, Tagged
from han_viz.text.document import Tokenizer
from han_viz.text.morphemes import morpheme_words
from han_viz.text.sentences import either_starts, english_starts, given_spans, korean_starts
from han_viz.text.words import Word

Split = Callable[[str], Iterable[Word]]
Case = Literal["either", "lower", "kept"]

MAX_STOP_WORDS, MAX_PATTERN_LENGTH = 10_000, 200


def _matching(pattern: str) -> Split:
    return partial(stand_ins.matched_words, re.compile(pattern))


def _java(name: Literal["Okt", "Komoran", "Kkma", "Hannanum"], **options: bool) -> Split:
    @lru_cache(maxsize=200)  # an import tries many rules on one text
    def pos(text: str) -> Tagged:
        return JavaAnalyser(name).pos(text, **options)

    return partial(morpheme_words, pos)


NAMED_TOKENIZERS: dict[str, Split] = {
    "whitespace": _matching(r"\S+"),
    "letters": _matching(r"[A-Za-z]+"),
    "letters-apostrophes": _matching(r"[A-Za-z']+"),
    "words": _matching(r"\w+"),
    "words-apostrophes": _matching(r"[\w']+"),
    "words-punctuation": _matching(r"\w+|[^\w\s]"),
    "keras": _matching(r"""[^!"#$%&()*+,\-./:;<=>?@\[\\\]^_`{|}~\t\n ]+"""),
    "torchtext": stand_ins.torchtext_words,
    "gensim": stand_ins.gensim_words,
    "clean-str": stand_ins.clean_str_words,
    "nltk": stand_ins.nltk_words,
    "english": stand_ins.treebank_words,
    "characters": _matching(r"\S"),
    "okt": partial(stand_ins.okt_words, stem=False),
    "okt-stems": partial(stand_ins.okt_words, stem=True),
    "okt-norm": _java("Okt", norm=True),
    "okt-norm-stems": _java("Okt", norm=True, stem=True),
    "mecab": stand_ins.mecab_words,
    "kiwi": stand_ins.kiwi_words,
    "komoran": _java("Komoran"),
    "kkma": _java("Kkma"),
    "hannanum": _java("Hannanum"),
}

KOREAN_ANALYSERS = (
    *("okt", "okt-stems", "okt-norm", "okt-norm-stems"),
    *("mecab", "kiwi", "komoran", "kkma", "hannanum"),
)

APPROXIMATE_TOKENIZERS = ("english", "nltk", "kiwi", "komoran", "kkma", "hannanum")
"""Those that cut most texts as the original does, but not all."""

SENTENCE_RULES = {
    "auto": N_("found by han-viz"),
    "after-marks": N_("after . ! ? and a space"),
    "at-marks": N_("at every . ! ?, which is dropped"),
    "at-marks-and-spaces": N_("at . ! ? and a space, which are dropped"),
    "after-every-mark": N_("after every . ! ?"),
    "at-stops": N_("at every full stop, which is dropped"),
    "at-stops-and-spaces": N_("at a full stop and a space, which are dropped"),
    "after-marks-or-lines": N_("after . ! ? and a space, and at line ends"),
    "at-marks-or-lines": N_("at every . ! ?, which is dropped, and at line ends"),
    "lines": N_("at line ends"),
    "nltk": N_("as NLTK's sent_tokenize"),
    "punkt": N_("as NLTK's untrained Punkt"),
    "none": N_("nowhere: a text is one sentence"),
}
"""Where a program may end its sentences, each with its description."""

_SENTENCE_ENDS = {
    "after-marks": r"(?<=[.!?])\s+",
    "at-marks": r"[.!?]+",
    "at-marks-and-spaces": r"(?<![.!?])[.!?]++\s+",
    "after-every-mark": r"(?<=[.!?])(?![.!?])",
    "at-stops": r"\.",
    "at-stops-and-spaces": r"\. ",
    "after-marks-or-lines": r"(?<=[.!?])\s+|\n",
    "at-marks-or-lines": r"[.!?\n]+",
    "lines": r"\n",
    "none": r"\Z",
}

# A pattern comes from a file that anybody may have written, so it must run in linear time. These
# are the forms in which people write tokenizers, and none can backtrack further than one word.
_CHARACTER = r"(?:\[\^?(?:\\.|[^\]\\])+\]|\\[^0-9AbBZ]|[^\\\[\]()|*+?{}^$])"
_RUN = rf"{_CHARACTER}{{1,2}}\+?"
_JOINED = rf"{_CHARACTER}\+\(\?:(?:['-]|\['’?-?\]){_CHARACTER}\+\)[?*]"
_BRANCH = rf"(?:{_RUN}|{_JOINED}|\\b(?:\\w){{1,2}}\+\\b)"
_SAFE_PATTERN = re.compile(rf"{_BRANCH}(?:\|{_BRANCH})*")


def _check_pattern(pattern: str) -> None:
    if len(pattern) > MAX_PATTERN_LENGTH or not _SAFE_PATTERN.fullmatch(pattern):
        raise ValueError(
            _(
                "{pattern} is not a regular expression that we run. Write classes of characters, "
                "each with or without +, and | between them, as in {example}",
                pattern=pattern[:40],
                example=r"[a-z']+|[^\w\s]",
            )
        )
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{pattern[:40]}: {error}") from error


class TextRules(BaseModel):
    """A program's steps, in its order: sentences, characters, words, case, and words left out."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    sentences: str = "auto"  # one of SENTENCE_RULES
    deleted: str = ""  # a pattern of characters that are taken out
    blanked: str = ""  # a pattern of characters that become spaces
    tokenizer: str  # one of NAMED_TOKENIZERS, or a pattern that matches each word
    case: Case = "either"  # either: as typed if the vocabulary has that, and else in lower case
    shortest: Annotated[int, Field(ge=1, le=100)] = 1  # a word of fewer characters is left out
    stop_words: Annotated[tuple[str, ...], Field(max_length=MAX_STOP_WORDS)] = ()  # or /Tag

    @field_validator("sentences")
    @classmethod
    def _is_a_sentence_rule(cls, name: str) -> str:
        if name not in SENTENCE_RULES:
            raise ValueError(_("choose from: {names}", names=", ".join(SENTENCE_RULES)))
        return name

    @field_validator("deleted", "blanked")
    @classmethod
    def _is_a_pattern(cls, pattern: str) -> str:
        if pattern:
            _check_pattern(pattern)
        return pattern

    @field_validator("tokenizer")
    @classmethod
    def _is_a_tokenizer(cls, tokenizer: str) -> str:
        if re.fullmatch(r"[\w-]*", tokenizer) is None:
            _check_pattern(tokenizer)
        elif tokenizer not in NAMED_TOKENIZERS:
            names = ", ".join(NAMED_TOKENIZERS)
            raise ValueError(_("give a regular expression, or one of: {names}", names=names))
        return tokenizer

    def is_approximate(self, reads_by_sentences: bool) -> bool:
        """Whether something of ours only stands in for a step of the program's."""
        if reads_by_sentences and self.sentences in ("auto", "nltk"):
            return True
        return self.tokenizer in APPROXIMATE_TOKENIZERS


def tokenizer_for(rules: TextRules) -> Tokenizer:
    """The tokenizer that follows these rules."""
    if rules.tokenizer in KOREAN_ANALYSERS:
        starts = korean_starts
    elif rules.tokenizer in ("english", "nltk"):
        starts = english_starts
    else:
        starts = either_starts
    kind = Tokenizer if rules.sentences == "auto" else _RuledTokenizer
    return kind(_Cutter(rules), starts)


def sentence_pieces(text: str, rule: str) -> list[tuple[int, int]]:
    """The start and end of each piece of the text that a program cuts into words by itself."""
    if rule == "auto":  # those sentences are found afterwards, from the words
        return [(0, len(text))]
    if rule in ("nltk", "punkt"):
        return stand_ins.punkt_spans(text, knows_abbreviations=rule == "nltk")
    pieces, start = [], 0
    for ending in re.finditer(_SENTENCE_ENDS[rule], text):
        pieces.append((start, ending.start()))
        start = ending.end()
    return [*pieces, (start, len(text))]


class _RuledTokenizer(Tokenizer):
    """A tokenizer whose sentences end exactly where the program's do, however long they are."""

    split: "_Cutter"

    def sentence_spans(self, text: str, words: Sequence[Word]) -> list[slice]:
        pieces = sentence_pieces(text, self.split.rules.sentences)
        return given_spans(words, [start for start, _end in pieces])


@dataclass(frozen=True)
class _Cutter:
    """Cuts a text into words by the rules, one sentence at a time."""

    rules: TextRules

    def __call__(self, text: str) -> Iterator[Word]:
        for offset, piece_end in sentence_pieces(text, self.rules.sentences):
            for start, end, forms in self._words(text[offset:piece_end]):
                forms = self._in_case(forms)
                if not self._is_left_out(forms):
                    yield Word(offset + start, offset + end, forms)

    def _words(self, piece: str) -> Iterable[Word]:
        rules = self.rules
        if rules.blanked:
            piece = self._compiled(rules.blanked).sub(lambda found: " " * len(found[0]), piece)
        split = NAMED_TOKENIZERS.get(rules.tokenizer)
        if split is None:
            split = partial(stand_ins.matched_words, self._compiled(rules.tokenizer))
        if rules.deleted:
            return stand_ins.after_deleting(self._compiled(rules.deleted), split, piece)
        return split(piece)

    def _compiled(self, pattern: str) -> re.Pattern[str]:
        """A program that lowers the case does so first, so its [a-z] takes capitals too."""
        return re.compile(pattern, re.NOFLAG if self.rules.case == "kept" else re.IGNORECASE)

    def _in_case(self, forms: tuple[str, ...]) -> tuple[str, ...]:
        """A tokenizer gives a word as typed, then in lower case, then in any other spellings."""
        typed = forms[0]
        if self.rules.case == "either" or typed == typed.lower():
            return forms
        unwanted = typed if self.rules.case == "lower" else typed.lower()
        return tuple(form for form in forms if form != unwanted)

    @cached_property
    def _stop_words(self) -> frozenset[str]:
        return frozenset(self.rules.stop_words)

    def _is_left_out(self, forms: tuple[str, ...]) -> bool:
        if len(forms[0]) < self.rules.shortest:
            return True
        if not self._stop_words:
            return False
        tags = [form.removeprefix(forms[0]) for form in forms[1:]]  # /Josa, of 가/Josa
        return not self._stop_words.isdisjoint([*forms, *tags])
