"""Running either network on texts of any length, on a device."""

from collections.abc import Iterable, Iterator, Sequence

import torch
from torch import Tensor

from han_viz.errors import HanVizError
from han_viz.models.base import TokenIds
from han_viz.models.han import GridHan, Han, HanOutput
from han_viz.models.layers import NetworkConfig
from han_viz.models.sase import Sase, SaseOutput

Network = Han | Sase

_TOKENS_A_BATCH = 16_000


def new_network(architecture: str, config: NetworkConfig) -> Network:
    if architecture == "sase":
        return Sase(config)
    return GridHan(config) if config.grid else Han(config)


def run(network: Network, texts: Sequence[TokenIds]) -> HanOutput | SaseOutput:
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


def like_lengths(texts: Sequence[TokenIds], order: Iterable[int], most: int) -> Iterator[list[int]]:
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
def batch_logits(network: Network, texts: Sequence[TokenIds]) -> Tensor:
    """[texts, classes] on the CPU, in the texts' order."""
    batches = list(like_lengths(texts, range(len(texts)), most=512))
    scores = torch.cat([run(network, [texts[i] for i in batch]).logits.cpu() for batch in batches])
    return scores[torch.tensor([i for batch in batches for i in batch]).argsort()]


def choose_device(name: str = "auto") -> torch.device:
    """The named device; for "auto", the first of CUDA, MPS and CPU that this machine has."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    available = [*(device for device, found in present.items() if found), "cpu"]
    if name == "auto":
        name = available[0]
    if name not in available:
        raise HanVizError(
            f"PyTorch has no device '{name}' here. Choose from: auto, {', '.join(available)}."
        )
    if name == "cuda":
        # TF32 keeps 10 bits of each state. Emulated on a CPU, that moved SASE's numbers by 3e-4.
        # The newer switch, for RNNs alone, would make a caller's own `cudnn.flags()` raise.
        torch.backends.cudnn.allow_tf32 = False
    return torch.device(name)


def flat_shares(output: HanOutput | SaseOutput, texts: Sequence[TokenIds]) -> Tensor:
    """Each id's share of its text's attention, for all the texts end to end."""
    if isinstance(output, SaseOutput):
        rows, lengths = output.hops.mean(1), torch.tensor([len(text.ids) for text in texts])
    else:
        grid = output.sentence_attention[..., None] * output.word_attention
        counts = torch.tensor([len(text.sentence_lengths) for text in texts])
        rows = grid[torch.arange(grid.shape[1]) < counts[:, None]]
        lengths = torch.cat([text.sentence_lengths for text in texts])
    return rows[torch.arange(rows.shape[1]) < lengths[:, None]]
