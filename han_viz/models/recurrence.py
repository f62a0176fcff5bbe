"""A bidirectional LSTM from its inputs' share of the gates, with a gradient for that share alone.

PyTorch's kernel projects every input, and works out the weights' gradients whether they are wanted
or not. Contributions need neither. The steps are small, so NumPy runs them: its calls cost less.

P points, T steps, H hidden units. 4 is the gate: input, forget, output, new. 2 is the direction,
and the backward one has its steps reversed. A sigmoid is (tanh(x / 2) + 1) / 2, so the weights
under one are halved.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn


def _weights(lstm: nn.RNNBase, name: str) -> Tensor:
    """[4, 2, H, inputs]"""
    both = torch.stack([getattr(lstm, f"{name}_l0{way}").detach() for way in ("", "_reverse")])
    enter, forget, new, leave = both.view(2, 4, lstm.hidden_size, -1).unbind(1)
    return torch.stack([enter / 2, forget / 2, leave / 2, new])


class Recurrence:
    """Of an LSTM with one layer, on the CPU."""

    def __init__(self, lstm: nn.RNNBase) -> None:
        self._inputs, self._hidden = _weights(lstm, "weight_ih"), _weights(lstm, "weight_hh")
        self._bias = (_weights(lstm, "bias_ih") + _weights(lstm, "bias_hh")).mT

    def project(self, inputs: Tensor) -> Tensor:
        """[T, inputs] -> [T, 4, 2, H], linearly."""
        gates = (inputs @ self._inputs.flatten(0, 2).T).unflatten(1, self._inputs.shape[:3])
        return torch.stack([gates[:, :, 0], gates[:, :, 1].flip(0)], 2)

    def states(self, projected: Tensor) -> Tensor:
        """[P, T, 4, 2, H] -> [P, T, 2H]"""
        states: Tensor = _Steps.apply(projected, self._hidden, self._bias)  # type: ignore[no-untyped-call]
        return states


class _Steps(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, projected: Tensor, weights: Tensor, bias: Tensor) -> Tensor:
        by_step = projected.detach().numpy().transpose(1, 2, 3, 0, 4)
        gates = np.add(by_step, bias.numpy(), order="C")  # [T, 4, 2, P, H]
        hiddens, cells, squashed = np.zeros((3, len(gates) + 1, *gates.shape[2:]), gates.dtype)
        matrix, half = weights.mT.contiguous().numpy(), gates.dtype.type(0.5)
        for step in range(len(gates)):
            now = gates[step]
            now += hiddens[step] @ matrix
            sigmoids = np.tanh(now, out=now)[:3]
            sigmoids *= half
            sigmoids += half
            cell = np.multiply(now[1], cells[step], out=cells[step + 1])
            cell += now[0] * now[3]
            np.multiply(now[2], np.tanh(cell, out=squashed[step]), out=hiddens[step + 1])
        context.kept = gates, cells[:-1], squashed[:-1], weights.numpy()
        both = hiddens[1:, 0].swapaxes(0, 1), hiddens[:0:-1, 1].swapaxes(0, 1)
        return torch.from_numpy(np.concatenate(both, -1))

    @staticmethod
    def backward(context: Any, of_states: Tensor) -> tuple[Tensor, None, None]:
        gates, cells_before, squashed, matrix = context.kept
        enter, forget, leave, new = gates.swapaxes(0, 1)
        slopes = 1 - gates  # first of the cell or the state by each gate, then of the result
        slopes *= gates
        for gate, factor in enumerate((new, cells_before, squashed)):
            slopes[:, gate] *= 2 * factor
        slopes[:, 3] = enter * (1 - new * new)
        through = leave * (1 - squashed * squashed)  # of the state by the cell
        ahead, back = np.split(of_states.numpy().swapaxes(0, 1), 2, -1)
        of_hiddens = np.stack([ahead, back[::-1]], 1)
        of_hidden, of_cell = np.zeros((2, *gates.shape[2:]), gates.dtype)
        for step in reversed(range(len(gates))):
            now = slopes[step]
            of_hidden += of_hiddens[step]
            of_cell += of_hidden * through[step]
            now[:2] *= of_cell
            now[2] *= of_hidden
            now[3] *= of_cell
            of_cell *= forget[step]
            np.add.reduce(now @ matrix, out=of_hidden)
        return torch.from_numpy(slopes).permute(3, 0, 1, 2, 4).contiguous(), None, None
