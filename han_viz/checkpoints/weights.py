"""A network to and from one .safetensors file."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from han_viz.checkpoints.metadata import METADATA_KEY, Metadata, damaged, read_metadata
from han_viz.errors import HanVizError
from han_viz.files import PathLike, file_errors, write_whole
from han_viz.limits import MAX_PARAMETERS
from han_viz.networks.batches import NETWORKS, Network
from han_viz.networks.config import NetworkConfig


def network_config(metadata: Metadata) -> NetworkConfig:
    return NetworkConfig(
        words=len(metadata.vocabulary), classes=len(metadata.labels), **metadata.sizes.model_dump()
    )


def outline(metadata: Metadata) -> Network:
    """The network's shapes, with no memory behind them. Refuses one that is too large."""
    too_large = HanVizError(
        f"The network would have more than {MAX_PARAMETERS:,} parameters, which is the limit. "
        "Use smaller sizes."
    )
    try:
        with torch.device("meta"):
            network = NETWORKS[metadata.architecture](network_config(metadata))
    except (RuntimeError, TypeError) as error:  # a size overflowed
        raise too_large from error
    if sum(parameter.numel() for parameter in network.parameters()) > MAX_PARAMETERS:
        raise too_large
    return network


def write_checkpoint(path: PathLike, metadata: Metadata, weights: Mapping[str, Tensor]) -> None:
    tensors = {name: tensor.cpu().contiguous() for name, tensor in weights.items()}
    write_whole(path, save(tensors, {METADATA_KEY: metadata.model_dump_json()}))


def read_checkpoint(path: Path) -> tuple[Metadata, Network]:
    """The network is on the CPU, in float32, ready to predict."""
    metadata = read_metadata(path)
    network = outline(metadata)
    expected = {name: list(tensor.shape) for name, tensor in network.state_dict().items()}
    try:
        with file_errors("read", path), safe_open(path, "pt") as stored:
            names = stored.keys()
            found = {name: stored.get_slice(name).get_shape() for name in names}
            for name in sorted(expected.keys() | found.keys()):
                if found.get(name) != expected.get(name):
                    have, want = found.get(name, "missing"), expected.get(name, "no such tensor")
                    raise damaged(path, f"{name} is {have}, and its sizes call for {want}")
            # Copied, so that the model outlives changes to the file.
            weights = {name: stored.get_tensor(name).to(torch.float32, copy=True) for name in names}
    except (SafetensorError, RuntimeError) as error:
        raise damaged(path, error) from error
    for name, tensor in weights.items():
        if not tensor.isfinite().all():
            raise damaged(path, f"{name} holds values that are not finite")
    network.load_state_dict(weights, assign=True)
    return metadata, network.eval().requires_grad_(False)
