"""From what was noted in one run to the text's logits and attention."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import torch
from torch import Tensor

from han_viz.models.base import TokenIds
from han_viz.wrapping.cells import (
    Axes,
    Order,
    Placement,
    Slot,
    cells,
    cut_short,
    gathered,
    reordered,
    rows_of,
)
from han_viz.wrapping.watching import LiveModule, Recording, Site

Numbers = dict[tuple[Site, int], Tensor]
"""For a site and a call of it, the numbers of its cells, as `cells` gives them."""


@dataclass(frozen=True)
class Scores:
    index: int  # among the tensors that the module returns
    width: int  # the labels, or 1 for the second of two
    kind: Literal["logits", "probabilities", "sigmoids"]

    def logits(self, run: Recording) -> Tensor:
        values = run.returned[self.index]
        if self.kind == "sigmoids":  # their input is exact where they have rounded to 1
            values = run.sigmoids[-1][0]
        values = values.reshape(-1, self.width)[0].cpu().double()
        if self.width == 1:
            return torch.cat([torch.zeros(1), values])
        if self.kind == "probabilities":
            return values.clamp(min=1e-45).log()
        return torch.nn.functional.logsigmoid(values) if self.kind == "sigmoids" else values


@dataclass(frozen=True)
class ModuleMap:
    """What the probe learnt of a module."""

    live: LiveModule
    arrangement: Placement
    scores: Scores
    words: Axes = field(default_factory=dict)
    sentences: Axes = field(default_factory=dict)
    order: Order = "embedded"
    is_square: bool = False  # every word attends to every word, and nothing pools by attention
    padded_to: int = 0


class Result:
    """What the module gave for one text. A text that it cut short is refused."""

    def __init__(self, plan: ModuleMap, text: TokenIds) -> None:
        self.plan, self.text = plan, text
        with torch.no_grad():
            self.run = plan.live.run(text)
        self.rows = plan.arrangement.rows(self.run, plan.live.grid(text))
        self.places = plan.arrangement.places(self.rows, plan.live.sentences(text))

    @property
    def logits(self) -> Tensor:
        return self.plan.scores.logits(self.run)

    @cached_property
    def id_numbers(self) -> Numbers:
        axes = self.plan.arrangement.axes
        calls = gathered(self.run.ids, axes)
        tensors = [self.run.ids[site][call] for site, call in calls]
        found, _ = cells(tensors, [axes[site] for site, _ in calls], self.places, len(self.rows))
        return dict(zip(calls, found, strict=True))

    @cached_property
    def vectors(self) -> Tensor:
        """The word vectors that the module looked up: [ids, size]."""
        numbers = torch.cat([each.flatten() for each in self.id_numbers.values()])
        given = [self.run.vectors[site][call] for site, call in self.id_numbers]
        vectors = torch.cat([each.reshape(-1, each.shape[-1]) for each in given])
        return vectors[numbers.argsort()[-len(self.text.ids) :]]

    @cached_property
    def weight_numbers(self) -> tuple[Numbers, int]:
        """The weights' numbers, and the count of hops. Attention at several sites is more hops."""
        plan, numbers, hops = self.plan, Numbers(), 0
        places = reordered(self.places, plan.order)
        if plan.live.hierarchical:  # a site may be called for each sentence
            groups = [gathered(self.run.shares, {site: 0}) for site in plan.words]
        else:  # or for each hop
            groups = [[call] for call in gathered(self.run.shares, plan.words)]
        for calls in groups:
            tensors = [self.run.shares[site][call] for site, call in calls]
            axes = [plan.words[site] for site, _ in calls]
            found, more = cells(tensors, axes, places, len(self.rows))
            for call, each in zip(calls, found, strict=True):
                numbers[call] = torch.where(each < 0, each, each + hops * len(self.text.ids))
            hops += more
        if not hops:
            raise cut_short()
        return numbers, hops

    @cached_property
    def weights(self) -> Tensor:
        """The weights [hops, ids], as the module's own softmaxes gave them."""
        numbers, hops = self.weight_numbers
        weights = torch.zeros(hops * len(self.text.ids), dtype=torch.float64)
        for (site, call), each in numbers.items():
            weights[each[each >= 0]] = self.run.shares[site][call].cpu().double()[each >= 0]
        weights = weights.view(hops, -1)
        if self.plan.is_square:  # a head's row is the mean of its queries' rows
            (site, axis), *_ = self.plan.words.items()
            queries = rows_of(self.run.shares[site][0], axis).shape[1]
            _, start, length = self.places[0]
            return weights.view(-1, queries, length)[:, start : start + length].mean(1)
        return weights

    @cached_property
    def attention(self) -> Tensor:
        """The attention, in the form that `Output` holds."""
        if not self.plan.live.hierarchical:
            return self.weights.squeeze(0)
        bars = self._sentence_attention(self.places).clamp(
            min=1e-150
        )  # so that its words keep their weights
        return self.weights.mean(0) * bars.repeat_interleave(self.text.sentence_lengths)

    def _sentence_attention(self, places: Sequence[Slot]) -> Tensor:
        if len(places) == 1 and len(self.rows) == self.plan.arrangement.copies:
            return torch.ones(1, dtype=torch.float64)
        axes, shares = self.plan.sentences, self.run.shares
        rows = [rows_of(shares[site][call], axes[site]) for site, call in gathered(shares, axes)]
        bars = torch.cat(rows).cpu().double().mean(0) if rows else torch.empty(0)
        first = min(place.row for place in places) // self.plan.arrangement.stride
        bars = bars if len(bars) == len(places) else bars[first : first + len(places)]
        if len(bars) < len(places):
            raise cut_short()
        return bars

    def logits_from_vectors(self, vectors: Tensor) -> Tensor:
        """The logits with these vectors [ids, size] in place of the words' own."""

        def change(site: Site, call: int, result: Tensor) -> Tensor:
            if (numbers := self.id_numbers.get((site, call))) is None:
                return result
            numbers = numbers.to(result.device)
            return torch.where(numbers[..., None] < 0, result, vectors[numbers])

        return self.plan.scores.logits(self.plan.live.run(self.text, change))

    def logits_from_gates(self, gates: Tensor) -> Tensor:
        """The logits with each weight times its gate [hops, ids + 1]; the last is padding's."""
        flat = torch.cat([gates[:, :-1].flatten(), gates[0, -1:]])

        def change(site: Site, call: int, result: Tensor) -> Tensor:
            numbers = self.weight_numbers[0].get((site, call))
            return (
                result
                if numbers is None
                else result * flat[numbers].to(result.dtype).to(result.device)
            )

        return self.plan.scores.logits(self.plan.live.run(self.text, change, self.run))
