"""Either network's attention under one rule: within each sentence, and of each sentence."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from han_viz.networks.batches import Encoded
from han_viz.networks.han import HanOutput
from han_viz.networks.reach import Numbered
from han_viz.networks.sase import SaseOutput

_TINY = 1e-150  # so that a sentence whose weights all underflowed still has some to share out


class Attention(NamedTuple):
    """Over the text's own tokens. What was not read has 0."""

    tokens: Tensor  # [tokens], sums to 1 in each sentence that was read
    sentences: Tensor  # [sentences], sums to 1
    hops: Tensor | None  # [hops, tokens], each row sums to 1
    outside: float  # the share of the whole that went to padding or special tokens


def attention_of(output: HanOutput | SaseOutput, text: Numbered, is_read: Tensor) -> Attention:
    """From the output for this one text."""
    shares = torch.zeros(len(is_read), dtype=torch.float64)
    hops, outside = None, 0.0
    if isinstance(output, HanOutput):
        bars = output.sentence_attention[0].cpu().double().clamp(min=_TINY)
        grid = bars[:, None] * output.word_attention[0].cpu()  # [sentences, words], padded
        lengths = text.encoded(is_read).sentence_lengths
        lengths = torch.nn.functional.pad(lengths, (0, len(grid) - len(lengths)))
        is_word = torch.arange(grid.shape[1]) < lengths[:, None]
        shares, outside = text.by_token(grid[is_word], is_read), float(grid[~is_word].sum())
        if text.pieces:
            outside = max(0.0, 1 - float(shares.sum()))
    else:
        hops = shares.new_zeros(output.hops.shape[1], len(is_read))
        hops[:, is_read] = output.hops[0].cpu().double()
        hops /= hops.sum(1, keepdim=True)  # float32 drifts from 1 on a long text
        shares[is_read] = hops.mean(0)[is_read].clamp(min=_TINY)
    totals = text.sentences.bincount(shares)
    within = torch.where(is_read, shares / totals[text.sentences], 0)
    return Attention(within, totals / totals.sum(), hops, outside)


def flat_shares(output: HanOutput | SaseOutput, texts: Sequence[Encoded]) -> Tensor:
    """Each id's share of its text's attention, for all the texts end to end."""
    if isinstance(output, SaseOutput):
        rows, lengths = output.hops.mean(1), torch.tensor([len(text.ids) for text in texts])
    else:
        grid = output.sentence_attention[..., None] * output.word_attention
        counts = torch.tensor([len(text.sentence_lengths) for text in texts])
        rows = grid[torch.arange(grid.shape[1]) < counts[:, None]]
        lengths = torch.cat([text.sentence_lengths for text in texts])
    return rows[torch.arange(rows.shape[1]) < lengths[:, None]]
