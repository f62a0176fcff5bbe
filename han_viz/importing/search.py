"""Finding the ways to run a file's weights that give the numbers of the user's own code.

The search goes in rounds, from the usual networks to the rare. A round has two steps:

1. Screening: every network of the round runs on the plainest example, and few come near it.
2. Narrowing: those run on each further example. Whatever gives other numbers is dropped, be it a
   network or a way of cutting the text. A long example shows where the text is cut.

The first round that leaves anything ends the search.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, product
from typing import Literal, NamedTuple

from han_viz.importing.examples import Example
from han_viz.importing.handlings import Handlings, Ids
from han_viz.importing.lengths import Lengths, shape_of
from han_viz.importing.settings import Pipeline, open_choices
from han_viz.importing.trials import BatchText, Options, Runner, Trial, varied
from han_viz.importing.wiring import Wiring
from han_viz.models.assembled.layout import Choices

# A network that matches by chance has others nearly as close. So all are kept that lie in a region
# this many times as large as that of a match, and they must agree in the end.
_ODDS = 100
_MOST_MATCHES = 300  # of one screening

# What misses by no more than this may lack only an epsilon in its softmax.
_NEAR_MISS, _MOST_NEAR_MISSES = 200, 8
_EPSILONS = (1e-7, 1e-6, 1e-5, 1e-4, 1e-3)
_HARMLESS_EPSILON = 1e-10  # all it does is give no attention to a sentence of padding alone

_USUAL_OPTIONS: Options = {
    "state": ("fresh",),
    "activation": ("tanh", "none"),
    "scores": ("plain",),
    "pooled": ("none",),
}
_MASKS = ("both", "none", "attention", "encoder")


class _Round(NamedTuple):
    wirings: slice  # of those that fit the file, the likeliest first
    variants: slice  # of the ids that may be made of the plainest example
    options: Literal["usual", "all"]
    lengths: Literal["given", "searched"]
    masks: tuple[str, ...] = _MASKS


_ROUNDS: Sequence[_Round] = (
    _Round(slice(6), slice(12), "all", "given"),
    _Round(slice(6), slice(12, 400), "usual", "given"),
    _Round(slice(2), slice(1), "usual", "searched", ("none",)),
    _Round(slice(2), slice(1), "usual", "searched", ("both", "attention", "encoder")),
    _Round(slice(6, 60), slice(4), "usual", "given"),
    _Round(slice(2, 8), slice(1), "usual", "searched"),
    _Round(slice(2), slice(1, 8), "usual", "searched"),
    _Round(slice(6, 60), slice(2), "all", "given"),
    _Round(slice(2), slice(1), "all", "searched"),
    _Round(slice(60, 300), slice(1), "usual", "given"),
)


class Search:
    """A search among wirings that all read by sentences, or of which none does."""

    def __init__(
        self, runner: Runner, handlings: Handlings, lengths: Lengths, examples: Sequence[Example]
    ) -> None:
        """The examples come in the order in which to try them: the plainest first."""
        self.runner, self.handlings, self.lengths = runner, handlings, lengths
        self.examples = examples
        self._numbers = len({each.text for each in examples}) * (len(examples[0].values) - 1)
        self.nearly = max(2.0, _ODDS ** (1 / self._numbers))  # the error of what is kept
        self.most_matched = 0  # examples, from the first on, that any one trial gave
        self._has_found_the_network = False
        variants = handlings.variants(examples[0].text, range(len(handlings)))
        self._first_variants = [(ids, indices) for ids, indices in variants.items() if ids]

    def confirm(self, setup: Pipeline) -> list[Trial]:
        """The trials of a known code base's network that give all the examples, if any does."""
        assert setup.wiring
        trial = Trial(setup.wiring, setup.choices, setup.extent, range(len(self.handlings)))
        return self._narrowed([trial])

    def run(self, wirings: Sequence[Wiring], rounds: slice = slice(None)) -> list[Trial]:
        """The trials that give all the examples, with those that nearly do. Empty if none does."""
        for each in _ROUNDS[rounds]:
            if trials := self._narrowed(self._screened(wirings[each.wirings], each)):
                return trials
            if self._has_found_the_network:
                break  # what is amiss lies in the text, and no other network would mend it
        return []

    def _screened(self, wirings: Sequence[Wiring], this: _Round) -> list[Trial]:
        """The round's trials that give the first example, and the few that come nearest."""
        variants = dict(self._first_variants[this.variants])
        if not wirings or not variants:
            return []
        found = []
        for start in varied(Choices(), self._options(wirings[0], this), ("state", "mask")):
            rows = [*self._rows(start, this, [*variants])]
            options = [(wiring, self._options(wiring, this, start)) for wiring in wirings]
            hits = self.runner.screen(options, start, rows, self.examples[0], _NEAR_MISS)
            for wiring, choices, index, error in hits:
                ids, extent = rows[index]
                found.append(Trial(wiring, choices, extent, variants[ids], error))
        errors = sorted(trial.error for trial in found)
        matches = sum(error <= self.nearly for error in errors)
        kept = errors[: min(matches, _MOST_MATCHES) + _MOST_NEAR_MISSES]
        places = {id(wiring): place for place, wiring in enumerate(wirings)}
        found.sort(key=lambda trial: places[id(trial.wiring)])
        return [trial._replace(error=0.0) for trial in found if trial.error <= kept[-1]]

    def _options(self, wiring: Wiring, this: _Round, start: Choices | None = None) -> Options:
        options: Options = {**open_choices(wiring.parts), "mask": this.masks}
        if this.options == "usual":
            options = {name: _USUAL_OPTIONS.get(name, values) for name, values in options.items()}
        if start and start.mask == "attention" and wiring.parts.sentences:
            options = {**options, "epsilon": (0.0, _HARMLESS_EPSILON)}
        return options

    def _rows(self, start: Choices, this: _Round, variants: Sequence[Ids]) -> Iterator[BatchText]:
        shape = shape_of(variants)
        if this.lengths == "given":
            extents = self.lengths.as_given(start, shape)
        elif start.state == "carried" and start.mask != "none":
            extents = []  # too slow for how rare it is
        else:
            is_rare = this.options == "all" and start.state == "fresh"
            extents = self.lengths.searched(start, shape, is_rare)
        for extent, ids in product(extents, variants):
            yield BatchText(ids, extent)

    def _narrowed(self, trials: list[Trial]) -> list[Trial]:
        for place, example in enumerate(self.examples):
            passing = self._passing(trials, example)
            if not _any_matches(passing):
                passing = self._with_other_cuts(trials, place)
            if not _any_matches(passing):
                return []
            trials = passing
            self.most_matched = max(self.most_matched, place + 1)
            if place > 1 and self._shows_the_network(example, trials[0]):
                self._has_found_the_network = True
        return trials

    def _shows_the_network(self, example: Example, trial: Trial) -> bool:
        """A HAN's padding and upper level show only in sentences that differ in length."""
        if not self.handlings.by_sentences:
            return True
        variants = self.handlings.variants(example.text, trial.handlings[:1])
        return any(len({*map(len, ids)}) > 1 for ids in variants)

    def _passing(self, trials: Sequence[Trial], example: Example) -> list[Trial]:
        """What is left of the trials after one more example, with an epsilon if they need one."""
        results = [*self._results(trials, example)]
        passing = [trial for trial in results if trial.error <= self.nearly]
        if _any_matches(passing) or self._numbers < 3:  # fewer cannot vouch for one more choice
            return passing
        near = sorted((t for t in results if t.error <= _NEAR_MISS), key=lambda t: t.error)
        others = [
            trial._replace(choices=choices, error=0.0)
            for trial in near[:_MOST_NEAR_MISSES]
            if trial.choices.epsilon <= _HARMLESS_EPSILON
            for choices in _with_epsilons(trial.choices)
        ]
        return [trial for trial in self._results(others, example) if trial.error <= self.nearly]

    def _results(self, trials: Sequence[Trial], example: Example) -> Iterator[Trial]:
        """Each trial, split by the ids that its handlings make of the example, with its error."""
        known: dict[int, dict[Ids, list[int]]] = {}  # many trials share one list of handlings
        for (_wiring, choices), alike in groupby(trials, lambda t: (id(t.wiring), t.choices)):
            rows, owners = [], []
            for trial in alike:
                if id(trial.handlings) not in known:
                    variants = self.handlings.variants(example.text, trial.handlings)
                    known[id(trial.handlings)] = variants
                for ids, handlings in known[id(trial.handlings)].items():
                    if ids:
                        rows.append(BatchText(ids, trial.extent))
                        owners.append(trial._replace(handlings=handlings))
                    elif example is not self.examples[0]:  # no word is left for us to run on
                        yield trial._replace(handlings=handlings)
            if rows:
                errors = self.runner.errors(owners[0].wiring, choices, rows, example)
                for owner, error in zip(owners, errors, strict=True):
                    yield owner._replace(error=max(owner.error, error))

    def _with_other_cuts(self, trials: Sequence[Trial], place: int) -> list[Trial]:
        """The trials that give an example if its end is cut off somewhere, or is not."""
        example = self.examples[place]
        for trial in sorted(trials, key=lambda trial: trial.error > 1)[:3]:
            variants = self.handlings.variants(example.text, trial.handlings)
            shape = shape_of([*variants])
            count = max(2, 400 // max(1, shape.words * shape.sentences))
            likeliest = [handlings[0] for handlings in variants.values()][:count]
            matched = [
                ids
                for earlier in self.examples[:place]
                for ids in self.handlings.variants(earlier.text, likeliest[:1])
            ]
            for extents in self.lengths.cuts(trial.extent, shape, shape_of(matched)):
                others = [trial._replace(extent=each, handlings=likeliest) for each in extents]
                found = self._passing(others, example)
                if _any_matches(found):
                    return self._passing(_with_cuts_of(found, trials), example)
        return []


def _any_matches(trials: Sequence[Trial]) -> bool:
    return any(trial.error <= 1 for trial in trials)


def _with_epsilons(choices: Choices) -> list[Choices]:
    options = {"epsilon": _EPSILONS, "epsilon_sum": ("plain", "shifted", "softmax")}
    return varied(choices, options, [*options])


def _with_cuts_of(found: Sequence[Trial], trials: Sequence[Trial]) -> list[Trial]:
    """Each of the trials with each of the cuts that were found, where it pads to no other."""
    cuts = dict.fromkeys((*each.extent[:2], each.extent.padding.keeps_end) for each in found)
    changed = []
    for trial, (sentences, words, keeps_end) in product(trials, cuts):
        extent = trial.extent
        padding = extent.padding.model_copy(update={"keeps_end": keeps_end})
        extent = extent._replace(
            max_sentences=extent.max_sentences if padding.to_max_sentences else sentences,
            max_words=extent.max_words if padding.to_max_words else words,
            padding=padding,
        )
        changed.append(trial._replace(extent=extent))
    return changed
