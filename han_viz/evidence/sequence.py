"""Leave-one-out for a SASE, which has to read the whole text again for each token.

Only its first layer has states that a deletion leaves alone: forward before it, backward after it.
T tokens, N deletions, H hidden units each way.
"""

from typing import cast

import torch
from torch import Tensor

from han_viz.evidence.case import Case, Report
from han_viz.networks.layers import BiLSTM
from han_viz.networks.sase import Sase

_NUMBERS_AT_ONCE = 4_000_000  # deletions times tokens times hidden units
_SHAPES = 24  # the kernel and the allocator hold on to memory for each one that they meet
_MOST_DELETIONS = 48  # the fewer, the more states they have in common


def suits(case: Case) -> bool:
    is_lstm = case.network.config.cell == "lstm"
    return isinstance(case.network, Sase) and is_lstm and len(case.encoded.ids) > 1


def deleted_scores(case: Case, sase: Sase, report: Report) -> Tensor:
    """Calibrated scores without each token that is read."""
    lstm, device = cast(BiLSTM, sase.embedder.lstm), sase.embedding.weight.device
    read = len(case.encoded.ids)
    vectors = sase.embedding(case.text.ids[case.reach.one_further().reads(case.text)].to(device))
    last, scores = len(vectors) - 1, vectors.new_empty(read, sase.config.classes)
    size = min(_MOST_DELETIONS, 1 + _NUMBERS_AT_ONCE // (read * lstm.hidden_size))
    for places in torch.arange(read, device=device).split(size):
        forward = _first_layer(lstm, "l0", vectors, places)
        backward = _first_layer(lstm, "l0_reverse", vectors.flip(0), last - places).flip(0)
        for layer in range(1, lstm.num_layers):
            states = torch.cat([forward, backward], -1)
            forward = lstm.one_way(states, f"l{layer}")[0]
            backward = lstm.one_way(states.flip(0), f"l{layer}_reverse")[0].flip(0)
        states = torch.cat([forward.transpose(0, 1), backward.transpose(0, 1)], -1)
        scores[places] = sase.classify(states, torch.full_like(places, last)).scores
        report((int(places[-1]) + 1) / read)
    return case.calibrated(scores)


def _first_layer(lstm: BiLSTM, suffix: str, vectors: Tensor, places: Tensor) -> Tensor:
    """[T - 1, N, H]: one direction's states with each of these places deleted."""
    first = min(int(places.min()), len(vectors) - 2)
    first -= first % (1 + len(vectors) // _SHAPES)
    steps = torch.arange(first, len(vectors) - 1, device=places.device)[:, None]
    rest = torch.nn.functional.embedding(steps + (steps >= places), vectors)
    if not first:
        return lstm.one_way(rest, suffix)[0]
    shared, hidden, cell = (
        part.expand(-1, len(places), -1) for part in lstm.one_way(vectors[:first, None], suffix)
    )
    return torch.cat(
        [shared, lstm.one_way(rest, suffix, (hidden.contiguous(), cell.contiguous()))[0]]
    )
