"""Where a network runs."""

import torch

from han_viz.errors import HanVizError


def choose_device(name: str = "auto") -> torch.device:
    """The named device; for "auto", the first of CUDA, MPS and CPU that this machine has."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    available = [*(device for device, found in present.items() if found), "cpu"]
    if name == "auto":
        return torch.device(available[0])
    if name not in available:
        raise HanVizError(
            f"PyTorch has no device '{name}' here. Choose from: auto, {', '.join(available)}."
        )
    return torch.device(name)
