"""Which cell of a module's tensors belongs to which id, however it pads, sorts or transposes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal, NamedTuple

import torch
from torch import Tensor

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.wrapping.watching import Recording, Site

Axes = Mapping[Site, int]
"""For each site, the axis along which the words or sentences lie."""

Order = Literal["embedded", "given", "longest first"]
"""Of the sentences, in the rows of the words' attention."""


class Slot(NamedTuple):
    """Where a sentence lies, among rows of ids or of weights."""

    row: int
    start: int
    length: int


def rows_of(tensor: Tensor, axis: int) -> Tensor:
    """The tensor as [rows, width]. A module may have squeezed away an axis of size 1."""
    if axis >= tensor.dim():
        return tensor.reshape(-1, 1)
    return tensor.movedim(axis, -1).reshape(-1, tensor.shape[axis])


def gathered(notes: Mapping[Site, Sequence[Tensor]], axes: Axes) -> list[tuple[Site, int]]:
    """The calls of those sites."""
    return [(site, call) for site in axes for call in range(len(notes.get(site, ())))]


@dataclass(frozen=True)
class Placement:
    """How the embedding receives a text. With no axes, it is taken to be as it was given."""

    axes: Axes
    margin: int = 0  # the ids before each sentence, or after it if `from_end`
    from_end: bool = False
    copies: int = 1  # of the text, for a module that needs a batch
    stride: int = 1  # from one sentence's row to the next

    def rows(self, run: Recording, grid: Tensor) -> list[list[int]]:
        calls = gathered(run.ids, self.axes)
        tensors = [rows_of(run.ids[site][call], self.axes[site]) for site, call in calls]
        return [row for tensor in (tensors if self.axes else [grid]) for row in tensor.tolist()]

    def places(self, rows: Sequence[list[int]], sentences: Sequence[Tensor]) -> list[Slot]:
        wanted = [tuple(sentence.tolist()) for sentence in sentences]
        free = range(0, len(rows), self.stride)

        def place(row: int, length: int) -> Slot:
            start = len(rows[row]) - self.margin - length if self.from_end else self.margin
            return Slot(row, start, length)

        def held(at: Slot) -> tuple[int, ...]:
            return tuple(rows[at.row][at.start : at.start + at.length]) if at.start >= 0 else ()

        in_order = [place(row, len(ids)) for row, ids in zip(free, wanted, strict=False)]
        if [*map(held, in_order)] == wanted:
            return in_order
        found, taken = dict[int, Slot](), set[int]()
        for length in sorted({*map(len, wanted)}, reverse=True):  # one may begin another
            offers: dict[tuple[int, ...], list[Slot]] = {}
            for at in (place(row, length) for row in reversed(free) if row not in taken):
                offers.setdefault(held(at), []).append(at)
            for index, ids in enumerate(wanted):
                if len(ids) == length:
                    if not offers.get(ids):
                        raise cut_short()
                    found[index] = offers[ids].pop()
                    taken.add(found[index].row)
        return [found[index] for index in range(len(wanted))]


def reordered(places: Sequence[Slot], order: Order) -> Sequence[Slot]:
    if order == "embedded":
        return places
    indices = [*range(len(places))]
    if order == "longest first":
        indices.sort(key=lambda index: -places[index].length)
    rows = dict(zip(indices, sorted(place.row for place in places), strict=True))
    return [place._replace(row=rows[index]) for index, place in enumerate(places)]


def cells(
    tensors: Sequence[Tensor], axes: Sequence[int], places: Sequence[Slot], row_count: int
) -> tuple[list[Tensor], int]:
    """A number for each cell, and the count of hops, of which each embedded row may have several.

    The number is hop * ids + the id's index in the text, or -1 for padding.
    """
    blanks = [torch.full(rows_of(*each).shape, -1) for each in zip(tensors, axes, strict=True)]
    rows = [row for blank in blanks for row in blank]
    hops, rest = divmod(len(rows), row_count)
    *firsts, count = accumulate((place.length for place in places), initial=0)
    if rest or not hops:
        raise cut_short()
    for (row, start, length), first in zip(places, firsts, strict=True):
        for hop in range(hops):
            if len(part := rows[row * hops + hop][start : start + length]) < length:
                raise cut_short()
            part.copy_(hop * count + first + torch.arange(length))
    shaped = [
        blank.view(tensor.movedim(axis, -1).shape).movedim(-1, axis)
        if axis < tensor.dim()
        else blank.view(tensor.shape)
        for blank, tensor, axis in zip(blanks, tensors, axes, strict=True)
    ]
    return shaped, hops


def cut_short() -> HanVizError:
    return HanVizError(
        _(
            "The wrapped module did not read the whole text. If it stops at a length, give that "
            "to wrap as max_words or max_sentences, and the rest is marked as not read."
        )
    )
