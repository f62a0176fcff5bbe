"""The checkpoints of a run: their names, and what they say of themselves."""

import copy
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from han_viz.checkpoints.catalogue import metadata_of
from han_viz.checkpoints.weights import checkpoint_bytes
from han_viz.errors import HanVizError
from han_viz.files import PathLike, file_errors
from han_viz.models.batches import batch_logits
from han_viz.outputs import check_writable
from han_viz.training.loop import fit_temperature
from han_viz.training.setup import Setup

_SUFFIX = ".safetensors"


class Checkpoint(NamedTuple):
    data: bytes
    accuracy: float


def checkpoint(setup: Setup, fields: Mapping[str, Any]) -> Checkpoint:
    """The network's checkpoint, with these metadata `fields`. It is calibrated as it is stored."""
    network = copy.deepcopy(setup.network).eval()
    scores = batch_logits(network.half().float(), setup.validation.texts)
    accuracy = setup.validation.accuracy(scores)
    finished = {
        **fields,
        "temperature": fit_temperature(scores, setup.validation.targets),
        "figures": {"validation_accuracy": accuracy},
    }
    metadata = setup.metadata.model_copy(update=finished)
    return Checkpoint(checkpoint_bytes(metadata, network.half()), accuracy)


def seed_path(out: PathLike, seed: int) -> Path:
    return Path(out).with_name(f"{_stem(out)}-seed-{seed}{_SUFFIX}")


def epoch_path(folder: PathLike, out: PathLike, epoch: int) -> Path:
    return Path(folder, f"{_stem(out)}-epoch-{epoch:02}{_SUFFIX}")


def kept_epochs(folder: PathLike, out: PathLike) -> dict[int, Path]:
    """The checkpoints of the epochs of `out` that are in `folder`, in order."""
    name = re.compile(rf"{re.escape(_stem(out))}-epoch-([0-9]+){re.escape(_SUFFIX)}")
    paths = Path(folder).iterdir() if Path(folder).is_dir() else ()
    return dict(sorted((int(m[1]), path) for path in paths if (m := name.fullmatch(path.name))))


def _stem(out: PathLike) -> str:
    return Path(out).name.removesuffix(_SUFFIX)


def check_outputs(
    outs: Sequence[PathLike], folder: PathLike | None, inputs: Sequence[PathLike]
) -> None:
    """Refuse checkpoints that cannot be written, or that would replace an input."""
    if folder is not None and Path(folder).exists() and not Path(folder).is_dir():
        raise HanVizError(f"{folder} is a file. Give --keep-epochs a folder.")
    for out in outs:
        check_writable(out, inputs)
        if folder is not None:
            if Path(folder).resolve() == Path(out).resolve():
                raise HanVizError(f"{out} is also the epochs' folder. Give one another name.")
            for path in kept_epochs(folder, out).values():
                check_writable(path, inputs)


def prepare_epoch_folder(folder: PathLike, out: PathLike, run_name: str) -> None:
    """Make the folder for a run's epochs. One with another run's is refused, or they would mix."""
    with file_errors("write", folder):
        Path(folder).mkdir(parents=True, exist_ok=True)
    for path in sorted(Path(folder).glob(f"*-epoch-[0-9]*{_SUFFIX}")):
        if not path.name.startswith(".") and metadata_of(path).training.get("run") != run_name:
            raise HanVizError(
                f"{folder} holds the epochs of another run, such as {path.name}. Give "
                "--keep-epochs another folder, or move those files away."
            )
    check_writable(epoch_path(folder, out, 0))
