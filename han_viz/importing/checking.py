"""From the user's examples to the one setup that gives them, or to the reason why none does."""

import random
import re
from collections.abc import Iterator, Sequence

import torch

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.importing import causes
from han_viz.importing.conversion import convert
from han_viz.importing.examples import Example
from han_viz.importing.fitting import Fitted
from han_viz.importing.handlings import Handlings, Ids
from han_viz.importing.lengths import Lengths, shape_of
from han_viz.importing.probes import (
    LONG_SENTENCE,
    LONG_TEXT,
    MANY_SENTENCES,
    TOPICS,
    only_unknown,
    short_probes,
)
from han_viz.importing.recognition import Recognised
from han_viz.importing.search import Search
from han_viz.importing.settings import (
    QUESTIONS,
    Check,
    Given,
    Pipeline,
    check_given,
    family_setup,
    language_for,
    padding_rows_for,
)
from han_viz.importing.trials import OutOfWork, Runner, Trial
from han_viz.importing.wiring import Wiring
from han_viz.model import StoredModel
from han_viz.progress import OnProgress, unreported
from han_viz.text.cleaning import clean
from han_viz.text.document import from_forms

_AGREEMENT = 1e-4  # in any probability or attention weight, between two networks that both match
_MOST_RIVALS = 100
_LONG = 40  # words; a longer example may be cut, so it comes after the others
_RIVALS_TEXTS = {True: ((6, 3, 5), (4, 8), (3, 7, 4, 5)), False: ((7,), (10,), (14,))}  # lengths


class Unsettled(HanVizError):
    """The examples do not settle how to run the weights. The lines to run would."""


@torch.no_grad()
def checked_setup(
    found: Recognised,
    words: Fitted,
    given: Given,
    examples: Sequence[Example],
    on_progress: OnProgress = unreported,
) -> Pipeline:
    """The setup that gives the examples' numbers. Raises with the likeliest cause if none does."""
    check_given(given, words, found.architecture == "han")
    classes = len(examples[0].values)
    wirings = [wiring for wiring in found.wirings if wiring.classes == classes]
    if classes != found.classes and not wirings:
        raise causes.other_classes(found, classes)
    if found.bert:
        return _checked_bert(found, words, given, examples)
    checker = _Checker(found, words, given, examples, Runner(found.theirs, on_progress))
    return checker.setup(wirings)


def _checked_bert(
    found: Recognised, words: Fitted, given: Given, examples: Sequence[Example]
) -> Pipeline:
    """A BERT has its own tokenizer and no choices, so there is only one setup to try."""
    setup = family_setup(found, words, given)
    model = StoredModel(found.file_name, *convert(found, words, given, setup))
    for example in examples:
        text = example.text
        document = model.tokenizer.read(text) if isinstance(text, str) else from_forms(text)
        encoded = model.classifier.encode(document)
        if not len(encoded.ids) or example.errors(model.classifier.logits([encoded])[0]) > 1:
            raise causes.other_bert(found, example)
    raw = sum(isinstance(example.text, str) for example in examples)
    return setup._replace(check=Check("texts" if raw else "examples", raw))


class _Checker:
    def __init__(
        self,
        found: Recognised,
        words: Fitted,
        given: Given,
        examples: Sequence[Example],
        runner: Runner,
    ) -> None:
        self.found, self.words, self.given, self.runner = found, words, given, runner
        self.language = language_for(words, given)
        self.probes = short_probes(words, self.language)
        self.mended = [e for e in examples if isinstance(e.text, str) and clean(e.text) != e.text]
        cleaned = [
            e._replace(text=clean(e.text)) if isinstance(e.text, str) else e for e in examples
        ]
        self.examples = sorted(cleaned, key=self._difficulty)
        self.raw = [example.text for example in self.examples if isinstance(example.text, str)]

    def _difficulty(self, example: Example) -> tuple[int, ...]:
        """The order of the examples: ours as we wrote them, and others from the plainest on."""
        text = example.as_typed
        length = len(text.split())
        if length > _LONG:
            return 3, length
        ours = [probe.text for probe in self.probes] + only_unknown(self.language)
        if text in ours:
            return 0, ours.index(text)
        oddities = set(re.findall(r"[^a-z가-힣 ]", re.sub("[A-Z]", "A", text)))
        if not isinstance(example.text, str):
            oddities = set()
        return 2 if example.is_saturated else 1, len(oddities), length

    def setup(self, wirings: Sequence[Wiring]) -> Pipeline:
        searches: list[tuple[Search, list[Wiring]]] = []
        is_hopeless = bool(self.raw and causes.other_kind_of_word(self.words))
        rounds = slice(1) if is_hopeless else slice(None)
        try:
            for by_sentences, alike in self._by_architecture(wirings):
                search = self._search(by_sentences, self.examples)
                searches.append((search, alike))
                if trials := self._confirmed(search) or search.run(alike, rounds):
                    return self._agreed(search, trials)
                if search.most_matched > 2:  # the architecture is right
                    break
            is_out_of_work = False
        except OutOfWork:
            is_out_of_work = True
        search, alike = max(searches, key=lambda pair: pair[0].most_matched)
        raise self._failure(search, alike, is_out_of_work)

    def _by_architecture(self, wirings: Sequence[Wiring]) -> Iterator[tuple[bool, list[Wiring]]]:
        """The wirings of the likelier architecture, and then any fair ones of the other."""
        by_sentences = self.found.architecture == "han"
        yield by_sentences, [w for w in wirings if bool(w.parts.sentences) == by_sentences]
        others = [w for w in wirings if bool(w.parts.sentences) != by_sentences]
        if others and others[0].oddness <= wirings[0].oddness + 2 and not self.given.max_sentences:
            yield not by_sentences, others

    def _search(self, by_sentences: bool, examples: Sequence[Example]) -> Search:
        handlings = Handlings(self.words, self.given, self.language, by_sentences, bool(self.raw))
        lengths = Lengths(self.given, by_sentences, padding_rows_for(self.words, self.given))
        return Search(self.runner, handlings, lengths, examples)

    def _confirmed(self, search: Search) -> list[Trial]:
        """A known code base is tried first, as it was published."""
        found = self.found
        is_alike = search.handlings.by_sentences == (found.architecture == "han")
        if not found.is_known or found.family.is_generic or not is_alike:
            return []
        if found.classes != len(self.examples[0].values):
            return []
        return search.confirm(family_setup(found, self.words, self.given))

    def _failure(self, search: Search, wirings: list[Wiring], is_out_of_work: bool) -> HanVizError:
        failed = None
        if 2 <= search.most_matched < len(self.examples):  # one may be matched by chance
            failed = self.examples[search.most_matched]
        topics = {probe.text: probe.topic for probe in self.probes}
        topic = topics.get(failed.as_typed, "") if failed else ""
        if failed and len(failed.as_typed.split()) > _LONG:
            topic = "long"
        failure = causes.Failure(
            failed=failed,
            topic=topic,
            by_sentences=search.handlings.by_sentences,
            is_mended=bool(self.mended),
            is_out_of_work=is_out_of_work,
            needs_no_vocabulary=not failed and self._matches_unknown_words(search, wirings),
            missing_analyser=search.handlings.missing,
            unused=wirings[0].unused(self.found.theirs) if wirings else [],
        )
        return causes.explained(self.found, self.words, self.language, failure)

    def _matches_unknown_words(self, failed: Search, wirings: Sequence[Wiring]) -> bool:
        """Whether some network gives the examples that no order of the vocabulary changes."""
        examples = [each for each in self.examples if each.text in only_unknown(self.language)]
        if len(examples) < 2 or causes.other_kind_of_word(self.words):
            return False
        self.runner.work /= 2  # so that the cause is found even if the search used up all
        try:
            search = self._search(failed.handlings.by_sentences, examples)
            trials = self._confirmed(search) or search.run(wirings, rounds=slice(4))
        except OutOfWork:
            return False
        return bool(trials)

    def _agreed(self, search: Search, trials: Sequence[Trial]) -> Pipeline:
        """The likeliest of the trials, if all that are as close would answer other texts alike."""
        farthest = max(1.0, search.nearly * min(trial.error for trial in trials))
        trials = [trial for trial in trials if trial.error <= farthest]
        first = next(trial for trial in trials if trial.error <= 1)
        alike = [trial for trial in trials if not _differences(first, trial)]
        best = min(alike, key=lambda trial: trial.error if first.choices.epsilon else 0)
        indices = sorted({index for trial in alike for index in trial.handlings})
        chosen = self._likeliest(search.handlings, indices)
        texts = [
            ids
            for example in self.examples
            for ids in search.handlings.variants(example.text, [chosen])
        ]
        self._check_rivals(best, trials, texts)
        rules, unknown_id = search.handlings[chosen]
        self._check_words_left_out(search.handlings, chosen)
        check = Check("examples")
        if self.raw:
            not_shown = self._not_shown(search.handlings, indices, best, texts)
            check = Check("texts", len(self.raw), not_shown)
        return Pipeline(best.wiring, best.choices, best.extent, rules, unknown_id, check)

    def _likeliest(self, handlings: Handlings, indices: Sequence[int]) -> int:
        """The first of the handlings that give the examples and could have made the vocabulary."""
        odd = [form for form in self.words.forms[:3_000] if re.fullmatch(r"[^<\[/]+", form)]
        odd = [form for form in odd if not (form.isalpha() and form == form.lower())][:30]

        def merit(index: int) -> tuple[bool, int]:
            is_exact = not handlings[index].rules.is_approximate(handlings.by_sentences)
            return is_exact, handlings.count_whole(odd, index)

        return max(indices, key=merit) if self.raw else indices[0]

    def _check_rivals(self, best: Trial, trials: Sequence[Trial], texts: Sequence[Ids]) -> None:
        by_sentences = bool(best.wiring.parts.sentences)
        if by_sentences and all(len({*map(len, text)}) <= 1 for text in texts):
            raise Unsettled(
                _(
                    "The examples cannot show how {name} joins and pads its sentences. "
                    "Add a text whose sentences differ in length.",
                    name=self.found.file_name,
                )
            )
        chance, rows = random.Random(0), range(len(self.words.forms))
        others = [
            tuple(tuple(chance.choices(rows, k=length)) for length in lengths)
            for lengths in _RIVALS_TEXTS[by_sentences]
        ]
        ours, still_open = self.runner.numbers(best, others), dict[str, None]()
        for trial in trials[:: len(trials) // _MOST_RIVALS + 1]:
            if not (differences := _differences(best, trial)):
                continue
            if _cut(trial) == _cut(best):
                theirs = self.runner.numbers(trial, others)
                if theirs.shape == ours.shape and (theirs - ours).abs().max() <= _AGREEMENT:
                    continue
            still_open |= dict.fromkeys(differences)
        if still_open:
            raise Unsettled(
                _(
                    "The examples fit several ways to run {name}, which differ on other texts. "
                    "Still open: {choices}. Add more texts, with every decimal that your code "
                    "prints, and give any length that it pads to.",
                    name=self.found.file_name,
                    choices="; ".join(still_open),
                )
            )

    def _check_words_left_out(self, handlings: Handlings, chosen: int) -> None:
        """Stop words that the vocabulary lacks look just like unknown words that are left out."""
        has_a_row = self.words.unknown_id is not None and self.given.unknown_row is None
        if handlings[chosen].unknown_id is not None or not has_a_row:
            return
        if self.language == "en" and "qzxv" in " ".join(self.raw):
            return
        if "뷁쀍" in " ".join(self.raw):
            return
        left_out = [word for text in self.raw for word in handlings.unknown_words(text, chosen)]
        if left_out:
            raise Unsettled(causes.words_left_out(left_out))

    def _not_shown(
        self, handlings: Handlings, indices: Sequence[int], best: Trial, texts: Sequence[Ids]
    ) -> tuple[str, ...]:
        """The topics on which handlings differ that all give the examples."""
        topics = {
            probe.topic for probe in self.probes if len(handlings.variants(probe.text, indices)) > 1
        }
        shape, extent, given = shape_of(texts), best.extent, self.given
        longest = LONG_SENTENCE if handlings.by_sentences else LONG_TEXT
        if given.max_words is None and shape.words < min(
            longest, (extent.max_words or longest) + 1
        ):
            topics.add("long")
        if handlings.by_sentences and given.max_sentences is None:
            most = min(MANY_SENTENCES, (extent.max_sentences or MANY_SENTENCES) + 1)
            if shape.sentences < most and not extent.padding.to_max_sentences:
                topics.add("long")
        return tuple(topic for topic in TOPICS if topic in topics and topic != "plain")


def _cut(trial: Trial) -> tuple[object, ...]:
    return trial.extent.max_sentences, trial.extent.max_words


def _differences(first: Trial, second: Trial) -> list[str]:
    """The titles of what two trials' networks differ in, apart from an epsilon."""
    titles = []
    if first.wiring is not second.wiring:
        titles.append(_("The tensors' roles"))
    if _cut(first) != _cut(second):
        titles.append(_("Lengths"))
    if first.extent.padding != second.extent.padding:
        titles.append(_("Padding"))
    for name, (title, _answers) in QUESTIONS.items():
        if getattr(first.choices, name, None) != getattr(second.choices, name, None):
            titles.append(_(title))
    return titles
