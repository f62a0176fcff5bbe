"""A network to and from one .safetensors file."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import BinaryIO, TypeVar

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

from han_viz.checkpoints.metadata import METADATA_KEY, Metadata, damaged, read_metadata
from han_viz.checkpoints.migrations import upgraded_tensors
from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.limits import MAX_PARAMETERS
from han_viz.models.assembled.classifier import AssembledClassifier
from han_viz.models.assembled.network import Assembled, Extent
from han_viz.models.base import Classifier, Encoded, look_up
from han_viz.models.batches import Network, new_network
from han_viz.models.classifiers import network_classifier
from han_viz.models.layers import BertSizes, NetworkConfig
from han_viz.models.pieces import WordPieces
from han_viz.models.sizes import own_sizes
from han_viz.text.document import TOKENIZERS, Document, Tokenizer
from han_viz.text.rules import tokenizer_for
from han_viz.text.vocabulary import Vocabulary

StoredNetwork = Network | Assembled
_Module = TypeVar("_Module", bound=nn.Module)


def network_config(metadata: Metadata) -> NetworkConfig:
    """The sizes of a checkpoint whose network is one of ours."""
    sizes = own_sizes(metadata.layout) if metadata.layout else metadata.sizes
    assert sizes is not None
    bert = metadata.encoder
    return NetworkConfig(
        words=len(metadata.vocabulary),
        classes=len(metadata.labels),
        bert=BertSizes(**bert.model_dump(exclude={"tokenizer"})) if bert else None,
        **sizes.model_dump(),
    )


def empty_network(architecture: str, config: NetworkConfig) -> Network:
    return without_memory(partial(new_network, architecture, config))


def network_for(metadata: Metadata) -> StoredNetwork:
    """The checkpoint's network, still empty. An import that is exactly ours runs as ours."""
    if metadata.layout and not own_sizes(metadata.layout):
        sizes = metadata.layout.parts, len(metadata.vocabulary), len(metadata.labels)
        return without_memory(partial(Assembled, *sizes))
    return empty_network(metadata.architecture, network_config(metadata))


def without_memory(build: Callable[[], _Module]) -> _Module:
    """The network's shapes alone. Refuses one that is too large."""
    too_large = HanVizError(
        _(
            "The network would have more than {limit:,} parameters, which is the limit. "
            "Use smaller sizes.",
            limit=MAX_PARAMETERS,
        )
    )
    try:
        with torch.device("meta"):
            network = build()
    except (RuntimeError, TypeError) as error:  # a size overflowed
        raise too_large from error
    if sum(parameter.numel() for parameter in network.parameters()) > MAX_PARAMETERS:
        raise too_large
    return network


def first_mismatch(network: nn.Module, weights: Mapping[str, Tensor]) -> tuple[str, str] | None:
    """The first tensor that does not suit the network, and what is wrong with it."""
    expected = network.state_dict()
    for key in sorted(expected.keys() ^ weights.keys()):
        return key, _("is missing") if key in expected else _("is no part of this network")
    for key, tensor in weights.items():
        if tensor.shape != expected[key].shape:
            have, want = list(tensor.shape), list(expected[key].shape)
            return key, _(
                "is {have}, and the network's sizes call for {want}", have=have, want=want
            )
    for key, tensor in weights.items():
        if not tensor.is_floating_point():
            return key, _("holds {kind}, not floating-point numbers", kind=tensor.dtype)
        if not tensor.float().isfinite().all():
            return key, _("holds values that are not finite")
    return None


def with_weights(network: _Module, weights: Mapping[str, Tensor]) -> _Module:
    """The empty network with its own float32 copy of weights that fit it, ready to predict."""
    copies = {
        key: tensor.detach().to(torch.float32, copy=True, memory_format=torch.contiguous_format)
        for key, tensor in weights.items()
    }
    network.load_state_dict(copies, assign=True)
    return network.eval().requires_grad_(False)


def checkpoint_bytes(metadata: Metadata, network: StoredNetwork) -> bytes:
    tensors = {key: tensor.cpu().contiguous() for key, tensor in network.state_dict().items()}
    return save(tensors, {METADATA_KEY: metadata.model_dump_json()})


def read_tensors(stream: BinaryIO, name: str) -> dict[str, Tensor]:
    stream.seek(0)
    try:
        return load(stream.read())
    except (SafetensorError, RuntimeError, ValueError, KeyError) as error:
        raise damaged(name, _("it is cut short or damaged") + f": {error}") from error


def read_checkpoint(stream: BinaryIO, name: str) -> tuple[Metadata, StoredNetwork]:
    """A checkpoint of any format, with its network on the CPU."""
    metadata = read_metadata(stream, name)
    network = network_for(metadata)
    weights = upgraded_tensors(read_tensors(stream, name))
    if fault := first_mismatch(network, weights):
        raise damaged(name, " ".join(fault))
    return metadata, with_weights(network, weights)


def tokenizer_of(metadata: Metadata) -> Tokenizer:
    """The tokenizer that the checkpoint names, or that follows an import's rules."""
    if metadata.text_rules:
        return tokenizer_for(metadata.text_rules)
    return TOKENIZERS[metadata.tokenizer]


def vocabulary_of(metadata: Metadata) -> Vocabulary:
    return Vocabulary(metadata.vocabulary, metadata.unknown_id, metadata.forgives_typos)


def classifier_of(metadata: Metadata, network: StoredNetwork, vocabulary: Vocabulary) -> Classifier:
    find_ids: Callable[[Document], Encoded] = partial(look_up, vocabulary)
    if bert := metadata.encoder:
        find_ids = WordPieces(bert.tokenizer, len(vocabulary), metadata.unknown_id).look_up
    lengths = metadata.max_sentences, metadata.max_words
    if isinstance(network, Assembled):
        assert metadata.layout is not None
        choices, extent = metadata.layout.choices, Extent(*lengths, metadata.layout.padding)
        return AssembledClassifier(network, find_ids, choices, extent, metadata.temperature)
    return network_classifier(network, find_ids, *lengths, metadata.temperature)
