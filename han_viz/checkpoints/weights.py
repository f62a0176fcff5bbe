"""A network to and from one .safetensors file."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import BinaryIO

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from han_viz.checkpoints.metadata import METADATA_KEY, Metadata, damaged, read_metadata
from han_viz.errors import HanVizError
from han_viz.limits import MAX_PARAMETERS
from han_viz.models.base import Classifier, Encoded, look_up
from han_viz.models.batches import Network, new_network
from han_viz.models.classifiers import network_classifier
from han_viz.models.layers import BertSizes, NetworkConfig
from han_viz.models.pieces import WordPieces
from han_viz.text.document import Document
from han_viz.text.vocabulary import Vocabulary


def network_config(metadata: Metadata) -> NetworkConfig:
    bert = metadata.encoder
    return NetworkConfig(
        words=len(metadata.vocabulary),
        classes=len(metadata.labels),
        cell=metadata.cell,
        activation=metadata.activation,
        grid=metadata.grid,
        bert=BertSizes(**bert.model_dump(exclude={"tokenizer"})) if bert else None,
        **metadata.sizes.model_dump(),
    )


def empty_network(architecture: str, config: NetworkConfig) -> Network:
    """The network's shapes, with no memory behind them. Refuses one that is too large."""
    too_large = HanVizError(
        f"The network would have more than {MAX_PARAMETERS:,} parameters, which is the limit. "
        "Use smaller sizes."
    )
    try:
        with torch.device("meta"):
            network = new_network(architecture, config)
    except (RuntimeError, TypeError) as error:  # a size overflowed
        raise too_large from error
    if sum(parameter.numel() for parameter in network.parameters()) > MAX_PARAMETERS:
        raise too_large
    return network


def first_mismatch(network: Network, weights: Mapping[str, Tensor]) -> tuple[str, str] | None:
    """The first tensor that does not suit the network, and what is wrong with it."""
    expected = network.state_dict()
    for key in sorted(expected.keys() ^ weights.keys()):
        return key, "is missing" if key in expected else "is no part of this network"
    for key, tensor in weights.items():
        if tensor.shape != expected[key].shape:
            have, want = list(tensor.shape), list(expected[key].shape)
            return key, f"is {have}, and the network's sizes call for {want}"
    for key, tensor in weights.items():
        if not tensor.is_floating_point():
            return key, f"holds {tensor.dtype}, not floating-point numbers"
        if not tensor.float().isfinite().all():
            return key, "holds values that are not finite"
    return None


def with_weights(network: Network, weights: Mapping[str, Tensor]) -> Network:
    """The empty network with its own float32 copy of weights that fit it, ready to predict."""
    copies = {
        key: tensor.detach().to(torch.float32, copy=True, memory_format=torch.contiguous_format)
        for key, tensor in weights.items()
    }
    network.load_state_dict(copies, assign=True)
    return network.eval().requires_grad_(False)


def checkpoint_bytes(metadata: Metadata, network: Network) -> bytes:
    tensors = {key: tensor.cpu().contiguous() for key, tensor in network.state_dict().items()}
    return save(tensors, {METADATA_KEY: metadata.model_dump_json()})


def read_tensors(stream: BinaryIO, name: str) -> dict[str, Tensor]:
    stream.seek(0)
    try:
        return load(stream.read())
    except (SafetensorError, RuntimeError, ValueError, KeyError) as error:
        raise damaged(name, f"it is cut short or damaged: {error}") from error


def read_checkpoint(stream: BinaryIO, name: str) -> tuple[Metadata, Network]:
    """The network is on the CPU."""
    metadata = read_metadata(stream, name)
    network = empty_network(metadata.architecture, network_config(metadata))
    weights = read_tensors(stream, name)
    if fault := first_mismatch(network, weights):
        raise damaged(name, " ".join(fault))
    return metadata, with_weights(network, weights)


def vocabulary_of(metadata: Metadata) -> Vocabulary:
    return Vocabulary(metadata.vocabulary, metadata.unknown_id, metadata.forgives_typos)


def classifier_of(metadata: Metadata, network: Network, vocabulary: Vocabulary) -> Classifier:
    find_ids: Callable[[Document], Encoded] = partial(look_up, vocabulary)
    if bert := metadata.encoder:
        find_ids = WordPieces(bert.tokenizer, len(vocabulary), metadata.unknown_id).look_up
    lengths = metadata.max_sentences, metadata.max_words
    return network_classifier(network, find_ids, *lengths, metadata.temperature)
