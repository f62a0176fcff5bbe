"""Running a file's weights in many ways at once, within a limit on the work."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from han_viz.importing.contents import Weights
from han_viz.importing.examples import Example
from han_viz.importing.handlings import Ids
from han_viz.importing.wiring import Wiring
from han_viz.models.assembled.layout import Choices
from han_viz.models.assembled.network import Assembled, Batch, Extent, lay_out
from han_viz.progress import OnProgress

MAX_WORK = 1e12
"""Multiplications, which a busy machine counts as an idle one does. About a minute of one core."""

_CALL, _STEP, _NUMBER = 5e6, 4e5, 100  # what a call, a step in time and a state's number cost
_STEPS_AT_ONCE = 12_000

Options = Mapping[str, Sequence[Any]]
"""For some fields of Choices, the values to try."""


class OutOfWork(Exception):
    """The search has done all the work that it may."""


class Trial(NamedTuple):
    """One way to run the weights, and the ways from a string to ids that may go with it."""

    wiring: Wiring
    choices: Choices
    extent: Extent
    handlings: Sequence[int]
    error: float = 0.0  # the largest so far, in the units of Example.errors


class BatchText(NamedTuple):
    """One text of a batch."""

    ids: Ids
    extent: Extent


def varied(choices: Choices, options: Options, names: Sequence[str]) -> list[Choices]:
    """The choices with every combination of the options that have those names."""
    names = [name for name in names if name in options]
    return [
        choices.model_copy(update=dict(zip(names, values, strict=True)))
        for values in product(*(options[name] for name in names))
    ]


class Runner:
    """Runs wirings of one file's weights. Raises `OutOfWork` past `MAX_WORK`."""

    def __init__(self, theirs: Weights, on_progress: OnProgress) -> None:
        self.theirs, self.on_progress = theirs, on_progress
        self.work = 0.0
        self._networks: dict[int, Assembled] = {}

    def network(self, wiring: Wiring) -> Assembled:
        if id(wiring) not in self._networks:
            self._spend(10 * _CALL)
            self._networks[id(wiring)] = wiring.network(self.theirs)
        return self._networks[id(wiring)]

    def errors(
        self, wiring: Wiring, choices: Choices, rows: Sequence[BatchText], example: Example
    ) -> list[float]:
        """How far from the example's numbers each row comes out."""
        errors: list[float] = []
        for _first, batch in self._batches(wiring, choices, rows):
            states = self._states(wiring, choices, batch)
            pooled = self._pooled(wiring, choices, batch, states)
            errors += example.errors(self._logits(wiring, choices, pooled)).tolist()
        return errors

    def screen(
        self,
        wirings: Sequence[tuple[Wiring, Options]],
        start: Choices,
        rows: Sequence[BatchText],
        example: Example,
        most_error: float,
    ) -> Iterator[tuple[Wiring, Choices, int, float]]:
        """Each wiring, choice of attention and head, and row that comes near, with its error.

        `start` has the choices of the encoder. Each stage runs once for all the stages above it.
        """
        for first, batch in self._batches(wirings[0][0], start, rows):
            states: dict[tuple[str, ...], Tensor] = {}
            for wiring, options in wirings:
                if wiring.encoder_keys not in states:
                    states[wiring.encoder_keys] = self._states(wiring, start, batch)
                attention = ("norm", "activation", "query", "scores", "epsilon")
                for attending in varied(start, options, attention):
                    pooled = self._pooled(wiring, attending, batch, states[wiring.encoder_keys])
                    heads = varied(attending, options, ("hops", "pooled", "head"))
                    logits = [self._logits(wiring, choices, pooled) for choices in heads]
                    errors = example.errors(torch.stack(logits))
                    for head, row in (errors <= most_error).nonzero().tolist():
                        yield wiring, heads[head], first + row, float(errors[head, row])

    def numbers(self, trial: Trial, texts: Sequence[Ids]) -> Tensor:
        """Every probability and attention weight that a trial gives for these texts."""
        network, numbers = self.network(trial.wiring), []
        for text in texts:
            batch = lay_out([(text, trial.extent)], network.parts, trial.choices)
            self._spend_on(network.words, batch.ids.shape)
            logits, words, sentences = network(batch, trial.choices)
            rows = batch.rows[batch.sentences.is_real]
            numbers += [logits.softmax(-1), words.weights[rows].mT[batch.words.is_real[rows]]]
            if sentences is not None:
                numbers.append(sentences[batch.sentences.is_real])
        return torch.cat([each.flatten() for each in numbers])

    def _batches(
        self, wiring: Wiring, choices: Choices, rows: Sequence[BatchText]
    ) -> Iterator[tuple[int, Batch]]:
        """Runs of rows of a bounded size, each with the index of its first."""
        first, sentences, widest = 0, 0, 0
        for index, (ids, extent) in enumerate(rows):
            cut = extent.cut(ids)
            height, width = extent.padded_shape(len(cut), max(map(len, cut)))
            if choices.state == "fresh":  # sentences of padding alone are all read as one
                height = min(height, len(cut) + 1)
            if index > first and (sentences + height) * max(widest, width) > _STEPS_AT_ONCE:
                yield first, lay_out(rows[first:index], wiring.parts, choices)
                first, sentences, widest = index, 0, 0
            sentences, widest = sentences + height, max(widest, width)
        if rows:
            yield first, lay_out(rows[first:], wiring.parts, choices)

    def _states(self, wiring: Wiring, choices: Choices, batch: Batch) -> Tensor:
        network = self.network(wiring)
        self._spend_on(network.words.encoder, batch.ids.shape)
        if choices.state == "carried":  # one sentence after another
            self._spend(batch.rows.shape[1] * (_CALL + batch.ids.shape[1] * _STEP))
        return network.states(batch, choices)

    def _pooled(self, wiring: Wiring, choices: Choices, batch: Batch, states: Tensor) -> Tensor:
        network = self.network(wiring)
        self._spend(_CALL + states.numel() * (_NUMBER + (wiring.parts.words.projection or 0)))
        if network.sentences:
            self._spend_on(network.sentences, batch.rows.shape)
        vectors = network.words.attend(states, batch.words, choices).vectors
        return network.pool_sentences(vectors[batch.rows], batch.sentences, choices)[0]

    def _logits(self, wiring: Wiring, choices: Choices, pooled: Tensor) -> Tensor:
        network = self.network(wiring)
        self._spend(_STEP + len(pooled) * _parameters(network.head))
        return network.classify(pooled, choices)

    def _spend_on(self, layers: nn.Module, shape: torch.Size) -> None:
        rows, steps = shape
        self._spend(_CALL + steps * (_STEP + rows * (_parameters(layers) + 100 * _NUMBER)))

    def _spend(self, work: float) -> None:
        self.work += work
        if self.work > MAX_WORK:
            raise OutOfWork
        self.on_progress((self.work / MAX_WORK) ** 0.5)


def _parameters(layers: nn.Module) -> int:
    return sum(parameter.numel() for parameter in layers.parameters())
