"""A bidirectional LSTM that padding cannot influence, in the form that each device runs fastest.

The CPU's fused kernel takes no packed sequences. So there each direction runs alone, the backward
one on rows reversed within their own length, and padding always comes last.

B rows, T steps, H hidden units each way.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import RLock
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.backends import cudnn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_packed_sequence
from torch.utils.checkpoint import checkpoint

from han_viz.models.layers import rows_and_steps

_Result = TypeVar("_Result")

_WEIGHTS = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
_GROUP_PADDING = 200  # padded steps that cost as much as one more call of the kernel
_MOST_KEPT_STEPS = 20_000  # past this, the backward pass runs each part again, to spare memory
# In one call: past this, the kernel's time grows faster than the length. With a gradient it counts
# all rows' steps, since what is kept for the backward pass would take fresh pages from the system.
_MOST_STEPS = 4_000
_MOST_CUDNN_STEPS = 65_535  # it refuses a longer sequence
_CUDNN_SETTINGS = RLock()  # they belong to the whole process


class BiLSTM(nn.LSTM):
    def __init__(self, inputs: int, hidden: int, layers: int = 1) -> None:
        super().__init__(inputs, hidden, layers, batch_first=True, bidirectional=True)

    def states(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """Padded rows [B, T, inputs] -> [B, T, 2H]. States at padding are arbitrary."""
        if inputs.is_cuda:
            return packed_states(self, inputs, lengths)
        rows, width, _ = inputs.shape
        steps = torch.arange(width, device=inputs.device)[:, None]  # [T, 1]
        mirrored = torch.where(steps < lengths, lengths - 1 - steps, steps)  # [T, B]
        order = (mirrored * rows + torch.arange(rows, device=inputs.device)).flatten()

        def reverse(sequence: Tensor) -> Tensor:
            return sequence.flatten(0, 1).index_select(0, order).view(width, rows, -1)

        def read_backward(sequence: Tensor, suffix: str) -> Tensor:
            return reverse(self._one_direction(reverse(sequence), suffix))

        halves = [inputs.transpose(0, 1).contiguous()]  # [T, B, size], the kernel's own layout
        for layer in range(self.num_layers):
            states = torch.cat(halves, -1) if layer else halves[0]
            backward = _sparing(read_backward, states)  # so the reversed copy is not kept either
            halves = [
                self._one_direction(states, f"l{layer}"),
                backward(states, f"l{layer}_reverse"),
            ]
        return torch.cat([half.transpose(0, 1) for half in halves], -1)

    def states_end_to_end(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """Rows that lie end to end [T, inputs] -> [T, 2H]. Each row is read alone."""
        if inputs.is_cuda:
            return packed_states_end_to_end(self, inputs, lengths)
        grids, positions = _grids(lengths.cpu().numpy())
        places = np.concatenate([grid.ravel() for grid in grids])
        there, back = (torch.from_numpy(each).to(inputs.device) for each in (places, positions))
        for layer in range(self.num_layers):
            parts = inputs.index_select(0, there).split([grid.size for grid in grids])
            found = []
            for index, (grid, part) in enumerate(zip(grids, parts, strict=True)):
                suffix = f"l{layer}_reverse" if index % 2 else f"l{layer}"
                found.append(self._one_direction(part.view(*grid.shape, -1), suffix).flatten(0, 1))
            inputs = torch.cat(found).index_select(0, back).view(len(inputs), -1)
        return inputs

    def _one_direction(self, inputs: Tensor, suffix: str) -> Tensor:
        """One layer's one direction: [T, B, inputs] -> [T, B, H]"""
        most = _MOST_STEPS
        if inputs.requires_grad:
            most = max(1, most // inputs.shape[1])
        if len(inputs) <= most:
            return self._kernel(inputs, suffix)[0]
        kernel = _sparing(self._kernel, inputs)
        parts, start = [], None
        for part in inputs.split(most):
            states, *start = kernel(part, suffix, start)
            parts.append(states)
        return torch.cat(parts)

    def _kernel(
        self, inputs: Tensor, suffix: str, start: tuple[Tensor, Tensor] | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The states, and the last hidden and cell state."""
        zeros = inputs.new_zeros(1, inputs.shape[1], self.hidden_size)
        return torch.lstm(
            inputs,
            start or (zeros, zeros),
            [getattr(self, f"{name}_{suffix}") for name in _WEIGHTS],
            has_biases=True,
            num_layers=1,
            dropout=0.0,
            train=self.training,
            bidirectional=False,
            batch_first=False,
        )


def _sparing(read: Callable[..., _Result], inputs: Tensor) -> Callable[..., _Result]:
    """`read`, which on long inputs keeps nothing for the backward pass and runs again then."""
    if inputs.requires_grad and inputs.shape[0] * inputs.shape[1] > _MOST_KEPT_STEPS:
        return partial(checkpoint, read, use_reentrant=False)
    return read


def _grids(lengths: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    """How the kernel reads rows that lie end to end. NumPy's small calls cost less than torch's.

    Each group of rows of like length has two grids [steps, rows] of places: a forward and a
    backward one. The second result [2T] finds each place's two states among all the grids' cells.
    """
    order = np.argsort(-lengths, kind="stable")
    starts = lengths.cumsum() - lengths
    positions = np.empty((lengths.sum(), 2), np.int64)
    grids, filled = [], 0
    for group in length_groups(lengths[order].tolist(), _GROUP_PADDING):
        firsts, counts = starts[order[group]], lengths[order[group]]
        steps = np.arange(counts[0])[:, None]
        is_real = steps < counts
        for direction, places in enumerate([firsts + steps, firsts + counts - 1 - steps]):
            grids.append(np.where(is_real, places, firsts))
            positions[places[is_real], direction] = filled + np.flatnonzero(is_real)
            filled += is_real.size
    return grids, positions.ravel()


def length_groups(descending: list[int], most_padding: int) -> list[slice]:
    """Runs of rows so alike in length that padding each run to its first row wastes little."""
    groups, first, padding = [], 0, 0
    for row, length in enumerate(descending):
        padding += descending[first] - length
        if padding > most_padding:
            groups.append(slice(first, row))
            first, padding = row, 0
    return [*groups, slice(first, len(descending))]


def packed_states(encoder: nn.RNNBase, inputs: Tensor, lengths: Tensor) -> Tensor:
    """`BiLSTM.states` for any recurrent encoder, in the form that cuDNN takes."""
    packed = pack_padded_sequence(inputs, lengths.cpu(), batch_first=True, enforce_sorted=False)
    with exact_rnn(inputs, inputs.shape[1]):
        states, _ = encoder(packed)
    return pad_packed_sequence(states, batch_first=True, total_length=inputs.shape[1])[0]


def packed_states_end_to_end(encoder: nn.RNNBase, inputs: Tensor, lengths: Tensor) -> Tensor:
    """`BiLSTM.states_end_to_end` for any recurrent encoder, in the form that cuDNN takes."""
    rows, steps = rows_and_steps(lengths)
    ranks = lengths.argsort(descending=True, stable=True).argsort()
    order = (steps * len(lengths) + ranks[rows]).argsort()  # by step, then the longest row first
    batch_sizes = steps.bincount().cpu()
    with exact_rnn(inputs, len(batch_sizes)):
        packed, _ = encoder(PackedSequence(inputs[order], batch_sizes))
    states: Tensor = packed.data[order.argsort()]
    return states


@contextmanager
def exact_rnn(inputs: Tensor, steps: int) -> Iterator[None]:
    """Within this, a recurrent encoder on CUDA takes any length, and keeps all of float32's bits.

    cuDNN's default, TF32, keeps 10 bits of each state, which moves SASE's numbers by 3e-4. The
    user's settings are back when the call has been queued. A run with a gradient keeps the user's
    precision, since its backward pass comes later and must have the same.
    """
    if not inputs.is_cuda:
        yield
        return
    rnn: Any = cudnn.rnn  # its setting has no type annotation
    with _CUDNN_SETTINGS:
        enabled, precision = cudnn.enabled, rnn.fp32_precision
        try:
            cudnn.enabled = enabled and steps <= _MOST_CUDNN_STEPS
            if not torch.is_grad_enabled():
                rnn.fp32_precision = "ieee"
            yield
        finally:
            cudnn.enabled, rnn.fp32_precision = enabled, precision
