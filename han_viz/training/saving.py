"""The checkpoints of a run: their names, and what they say of themselves."""

import copy
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from han_viz.checkpoints.weights import checkpoint_bytes
from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.models.batches import batch_logits
from han_viz.outputs import check_output
from han_viz.text.cleaning import composed
from han_viz.training.loop import fit_temperature
from han_viz.training.setup import Setup

_SUFFIX = ".safetensors"


class Checkpoint(NamedTuple):
    data: bytes
    accuracy: float


def checkpoint(setup: Setup, description: str, record: Mapping[str, Any]) -> Checkpoint:
    """The weights are calibrated and measured as they are stored. The network stays as it is."""
    network = copy.deepcopy(setup.network).eval()
    scores = batch_logits(network.half().float(), setup.validation.texts)
    accuracy = setup.validation.accuracy(scores)
    finished = {
        "description": composed(description),
        "temperature": fit_temperature(scores, setup.validation.targets),
        "figures": {"validation_accuracy": accuracy},
        "training": dict(record),
    }
    metadata = setup.metadata.model_copy(update=finished)
    return Checkpoint(checkpoint_bytes(metadata, network.half()), accuracy)


def seed_path(out: PathLike, seed: int) -> Path:
    return Path(out).with_name(f"{_stem(out)}-seed-{seed}{_SUFFIX}")


def epoch_path(folder: PathLike, out: PathLike, epoch: int) -> Path:
    return Path(folder, f"{_stem(out)}-epoch-{epoch:02}{_SUFFIX}")


def kept_epochs(folder: PathLike, out: PathLike) -> dict[int, Path]:
    """Those that are there, in order."""
    name = re.compile(rf"{re.escape(_stem(out))}-epoch-([0-9]+){re.escape(_SUFFIX)}")
    paths = Path(folder).iterdir() if Path(folder).is_dir() else ()
    return dict(sorted((int(m[1]), path) for path in paths if (m := name.fullmatch(path.name))))


def _stem(out: PathLike) -> str:
    return Path(out).name.removesuffix(_SUFFIX)


def check_outputs(
    outs: Sequence[PathLike], folder: PathLike | None, inputs: Sequence[PathLike | None]
) -> None:
    """With the epochs of each in `folder`, which need not exist yet."""
    if folder is not None and Path(folder).exists() and not Path(folder).is_dir():
        raise HanVizError(f"{folder} is a file. Give --keep-epochs a folder.")
    for out in outs:
        if folder is not None and Path(folder).resolve() == Path(out).resolve():
            raise HanVizError(f"{out} is also the folder for the epochs. Give one another name.")
        for path in [out, *([] if folder is None else kept_epochs(folder, out).values())]:
            check_output(path, "checkpoint", inputs)
