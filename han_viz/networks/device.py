"""Where a network runs."""

import torch

from han_viz.errors import HanVizError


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
