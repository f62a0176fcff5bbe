"""Running either network on texts of any length, on a device."""

from collections.abc import Iterable, Iterator, Sequence

import torch
from torch import Tensor

from han_viz.errors import HanVizError
from han_viz.models.base import TokenIds
from han_viz.models.bert import BertHan
from han_viz.models.han import Han, HanOutput
from han_viz.models.layers import NetworkConfig
from han_viz.models.sase import Sase, SaseOutput

Network = Han | BertHan | Sase

_TOKENS_A_BATCH = 16_000


def new_network(architecture: str, config: NetworkConfig) -> Network:
    if config.bert:
        return BertHan(config, config.bert)
    return Sase(config) if architecture == "sase" else Han(config)


def network_inputs(network: Network, texts: Sequence[TokenIds]) -> list[Tensor]:
    """The texts as the network takes them, on its device."""
    if isinstance(network, Sase):
        ids = torch.cat([text.ids for text in texts])
        lengths = torch.tensor([len(text.ids) for text in texts])
        is_real = torch.arange(int(lengths.max())) < lengths[:, None]
        inputs = [ids.new_zeros(is_real.shape).masked_scatter_(is_real, ids), lengths]
    else:
        inputs = [
            torch.cat([text.ids for text in texts]),
            torch.cat([text.sentence_lengths for text in texts]),
            torch.tensor([len(text.sentence_lengths) for text in texts]),
        ]
    device = next(network.head.parameters()).device
    return [tensor.to(device, torch.long) for tensor in inputs]


def run(network: Network, texts: Sequence[TokenIds]) -> HanOutput | SaseOutput:
    output: HanOutput | SaseOutput = network(*network_inputs(network, texts))
    return output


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
    """The logits [texts, classes] on the CPU, in the texts' order."""
    batches = list(like_lengths(texts, range(len(texts)), most=512))
    scores = torch.cat([run(network, [texts[i] for i in batch]).logits.cpu() for batch in batches])
    return scores[torch.tensor([i for batch in batches for i in batch]).argsort()]


def choose_device(name: str = "auto") -> torch.device:
    """The named device. "auto" is CUDA where there is one, and otherwise the CPU."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    available = [*(device for device, found in present.items() if found), "cpu"]
    if name not in available:
        raise HanVizError(
            f"PyTorch has no device '{name}' here. Choose from: auto, {', '.join(available)}."
        )
    return torch.device(name)


def flat_shares(output: HanOutput | SaseOutput, texts: Sequence[TokenIds]) -> Tensor:
    """Each id's share of its text's attention, for all the texts end to end."""
    if isinstance(output, SaseOutput):
        lengths = torch.tensor([len(text.ids) for text in texts])
        rows = output.hops.mean(1)
        return rows[torch.arange(rows.shape[1]) < lengths[:, None]]
    lengths = torch.cat([text.sentence_lengths for text in texts]).long()
    sentences = output.sentences.attention
    return output.words.attention * sentences.repeat_interleave(lengths.to(sentences.device))
