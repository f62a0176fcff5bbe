"""One level of a HAN, its LSTM and its attention, on many edits of a single step of its input.

An edit leaves the forward states before it and the backward states after it as they were. So each
edit runs forward only from there on, and backward only from there back.

A step costs one look-up, one product and one sigmoid for both directions and all edits:
- What depends only on the unedited input is in a table, a row for each place.
- A state's attention and the next step's gates come from the same product.
- tanh(x) is 2 sigmoid(2x) - 1, so the weights under a tanh are doubled.

T places in all rows, N edits, K steps, H hidden units, A attention units. A leading 2 is the
direction: forward, then backward.
"""

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from han_viz.models.han import Level
from han_viz.models.layers import masked_softmax

_NO_WEIGHT = -1e30  # as a score. It is finite, so that a row with nothing left gives no NaN


def _advance(gates: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """An LSTM's next hidden and cell state, from its four gates after the sigmoid."""
    input_gate, forget_gate, candidate, output_gate = gates.chunk(4, -1)
    cell = (forget_gate * cell).addcmul_(input_gate, candidate, value=2).sub_(input_gate)
    return cell.tanh().mul_(output_gate), cell


class EditedLevel:
    """A level on rows of inputs [T, size] that lie end to end, ready for any edit of them."""

    def __init__(self, level: Level, inputs: Tensor, lengths: Tensor) -> None:
        encoder, self.projection, context = level.encoder, level.projection, level.context
        self.size, self.context = encoder.hidden_size, context.weight[0]
        w_input, w_hidden, b_input, b_hidden = (
            torch.stack(
                [getattr(encoder, f"{name}_l0{direction}") for direction in ("", "_reverse")]
            )
            for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        doubled = inputs.new_tensor([1, 1, 2, 1]).repeat_interleave(self.size)
        self.w_input, self.w_hidden = w_input.mT * doubled, w_hidden.mT * doubled
        self.bias = ((b_input + b_hidden) * doubled)[:, None]

        ends, places = lengths.cumsum(0), torch.arange(len(inputs), device=inputs.device)
        self.direction = torch.arange(2, device=inputs.device)[:, None]
        self.stride = 1 - 2 * self.direction
        firsts = torch.stack([ends - lengths, ends - 1])  # [2, rows]
        self.ahead = (firsts.flip(0).repeat_interleave(lengths, 1) - places).abs()  # [2, T]
        self.lengths, self.starts = lengths, firsts[0]
        gates = self._gates(inputs)
        self.hidden, cells = self._states(gates, firsts, lengths)  # [2, T, H]
        is_later = (self.ahead.flip(0) > 0)[..., None]
        self.before = [self._shifted(states, -1) * is_later for states in (self.hidden, cells)]

        halves = 2 * torch.stack(self.projection.weight.chunk(2, 1)).mT  # [2, H, A]
        other_half = torch.baddbmm(2 * self.projection.bias, self.hidden, halves).flip(0)
        self.table = torch.cat([self._shifted(gates, 1), other_half], -1).flatten(0, 1)
        self.weights = torch.cat([self.w_hidden, halves], -1)  # [2, H, 4H + A]

    def _gates(self, inputs: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, inputs.expand(2, -1, -1), self.w_input)

    def _shifted(self, values: Tensor, steps: int) -> Tensor:
        """The values [2, T, ...] that lie so many steps further along each direction."""
        return torch.stack([values[0].roll(-steps, 0), values[1].roll(steps, 0)])

    def _states(self, gates: Tensor, firsts: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        lengths, order = lengths.sort(descending=True)
        is_running = torch.arange(int(lengths[0]), device=lengths.device)[:, None] < lengths
        time, rank = is_running.nonzero().unbind(1)
        places = firsts[:, order[rank]] + self.stride * time  # [2, T], in the order of time
        hidden = cell = gates.new_zeros(2, len(lengths), self.size)
        found = []
        for step in gates[self.direction, places].split(is_running.sum(1).tolist(), 1):
            running = step.shape[1]
            mixed = torch.baddbmm(step, hidden[:, :running], self.w_hidden)
            hidden, cell = _advance(mixed.sigmoid_(), cell[:, :running])
            found.append((hidden, cell))
        restore = self.direction, places.argsort(1)
        hiddens, cells = (torch.cat(states, 1)[restore] for states in zip(*found, strict=True))
        return hiddens, cells

    def _score(self, states: Tensor) -> Tensor:
        """The states' scores as `_run` has them: up to a constant, which the softmax cancels."""
        return 2 * torch.sigmoid(2 * self.projection(states)) @ self.context

    def unedited(self) -> Tensor:
        """The pooled vector of each row as it stands: [rows, 2H]."""
        states, longest = torch.cat([*self.hidden], 1), int(self.lengths.max())
        places = self.starts[:, None] + torch.arange(longest, device=states.device)
        places.clamp_(max=len(states) - 1)
        weights = masked_softmax(self._score(states)[places], self.lengths)
        return embedding_bag(places, states, mode="sum", per_sample_weights=weights)

    def pooled(self, places: Tensor, replacements: tuple[Tensor, Tensor] | None = None) -> Tensor:
        """The pooled vector [N, 2H] of each place's row, with that step deleted or replaced.

        `replacements` are inputs [N, size], and flags [N] for the edits that are deletions after
        all. A row that is left empty gives no useful vector.
        """
        hidden, cell = (states[:, places] for states in self.before)
        own = hidden.new_full([1, len(places)], _NO_WEIGHT)  # the score of the edited step
        if replacements:
            inputs, is_deleted = replacements
            mixed = self._gates(inputs).baddbmm_(hidden, self.w_hidden)
            stepped = _advance(mixed.sigmoid_(), cell)
            hidden, cell = map(torch.where, [is_deleted[:, None]] * 2, (hidden, cell), stepped)
            own = torch.where(is_deleted, own, self._score(torch.cat([*hidden], 1)))

        means, totals, visited, scores = self._run(places, hidden, cell)
        whole = torch.cat([totals, own]).logsumexp(0)  # [N]
        sums = means * (totals - whole).exp()[..., None] + hidden * (own - whole).exp()[..., None]
        weights = (scores - whole[:, None]).exp_()
        for direction in (0, 1):  # beside each new state lies the other direction's unedited one
            sums[1 - direction] += embedding_bag(
                visited[direction],
                self.hidden[1 - direction],
                mode="sum",
                per_sample_weights=weights[direction],
            )
        return torch.cat([*sums], 1)

    def _run(
        self, places: Tensor, hidden: Tensor, cell: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Each direction from these states to its row's end.

        Gives the new states' mean under attention [2, N, H], the log of the sum of their weights
        [2, N], and the places and scores of the steps [2, N, K].
        """
        counts, order = self.ahead[:, places].sort(descending=True)  # so the running come first
        hidden, cell = hidden[self.direction, order], cell[self.direction, order]
        time = torch.arange(int(counts.max()) + 1, device=places.device)[:, None, None]
        visited = places[order] + self.stride * torch.minimum(time, counts)  # [K, 2, N]
        scores = torch.where((time > 0) & (time <= counts), 0.0, _NO_WEIGHT)
        running = (time <= counts).sum(2).amax(1).tolist()
        means, totals = torch.zeros_like(hidden), torch.full_like(scores[0], _NO_WEIGHT)
        rows = visited + self.direction * self.hidden.shape[1]
        selector = torch.cat([hidden.new_zeros(4 * self.size), 2 * self.context])
        room = hidden.new_empty(2 * len(places), len(selector))  # new memory each step is slow
        for count, row, score in zip(running, rows, scores, strict=True):
            hidden, score, total = hidden[:, :count], score[:, :count], totals[:, :count]
            torch.index_select(self.table, 0, row[:, :count].flatten(), out=room[: 2 * count])
            mixed = room[: 2 * count].view(2, count, -1).baddbmm_(hidden, self.weights).sigmoid_()
            score += mixed @ selector
            torch.logaddexp(total, score, out=total)
            means[:, :count].lerp_(hidden, (score - total).exp_()[..., None])
            hidden, cell = _advance(mixed[..., : 4 * self.size], cell[:, :count])
        restore = self.direction, order.argsort(1)
        steps = (values.permute(1, 2, 0)[restore] for values in (visited, scores))
        return means[restore], totals[restore], next(steps), next(steps)
