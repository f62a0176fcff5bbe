"""Running either network on texts of any length."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from han_viz.networks.config import NetworkConfig
from han_viz.networks.grid import GridHan
from han_viz.networks.han import Han, HanOutput
from han_viz.networks.sase import Sase, SaseOutput

Network = Han | Sase

_TOKENS_A_BATCH = 16_000


class Encoded(NamedTuple):
    """One text of at least one token."""

    ids: Tensor  # [tokens]
    sentence_lengths: Tensor  # [sentences]


def new_network(architecture: str, config: NetworkConfig) -> Network:
    if architecture == "sase":
        return Sase(config)
    return GridHan(config) if config.grid else Han(config)


def run(network: Network, texts: Sequence[Encoded]) -> HanOutput | SaseOutput:
    """Pad the texts as the network takes them, on its device, and run it."""
    device = next(network.parameters()).device
    ids = torch.cat([text.ids for text in texts]).long()
    if isinstance(network, Han):
        doc_lengths = torch.tensor([len(text.sentence_lengths) for text in texts])
        lengths = torch.cat([text.sentence_lengths for text in texts]).long()
        inputs = [_pad(_pad(ids, lengths), doc_lengths), doc_lengths, _pad(lengths, doc_lengths)]
    else:
        lengths = torch.tensor([len(text.ids) for text in texts])
        inputs = [_pad(ids, lengths), lengths]
    output: HanOutput | SaseOutput = network(*(tensor.to(device) for tensor in inputs))
    return output


def _pad(flat: Tensor, lengths: Tensor) -> Tensor:
    """[sum of lengths, ...] -> [rows, longest, ...]"""
    is_real = torch.arange(int(lengths.max())) < lengths[:, None]
    padded = flat.new_zeros(*is_real.shape, *flat.shape[1:])
    padded[is_real] = flat
    return padded


def like_lengths(texts: Sequence[Encoded], order: Iterable[int], most: int) -> Iterator[list[int]]:
    """Indices in batches of at most `most` texts of like length, and of bounded padded size."""
    batch: list[int] = []
    for index in sorted(order, key=lambda i: len(texts[i].ids)):
        too_wide = (len(batch) + 1) * len(texts[index].ids) > _TOKENS_A_BATCH
        if batch and (len(batch) == most or too_wide):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


@torch.no_grad()
def class_scores(network: Network, texts: Sequence[Encoded]) -> Tensor:
    """[texts, classes] on the CPU, in the texts' order."""
    batches = list(like_lengths(texts, range(len(texts)), most=512))
    scores = torch.cat([run(network, [texts[i] for i in batch]).scores.cpu() for batch in batches])
    return scores[torch.tensor([i for batch in batches for i in batch]).argsort()]
