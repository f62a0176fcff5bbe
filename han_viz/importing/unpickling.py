"""What torch.save wrote, with every class and function that it names made inert.

PyTorch's restricted loader refuses a file that names anything it does not know, and lets it call
some things that it does (bytearray, for one). So the names are rewritten first: those that build
tensors stay, and all others become a Record, which only keeps its attributes.
"""

import io
import pickletools
import re
import warnings
import zipfile
from collections import OrderedDict
from typing import BinaryIO

import torch

from han_viz.errors import HanVizError
from han_viz.limits import MAX_PICKLE_STEPS

_KEPT = re.compile(
    r"collections OrderedDict|torch(\.cuda)? [A-Z]\w+Storage"
    r"|torch\._utils _rebuild_(tensor|tensor_v2|parameter|parameter_with_state)"
)
_MAPPING = re.compile(r"(?i)dict$| Counter$")
# Inert like the rest. They are singled out only so that the user is warned.
_HOSTILE = re.compile(
    r"(os|posix|nt|sys|subprocess|commands|shutil|socket|runpy|importlib|pty|webbrowser) .*"
    r"|(builtins|__builtin__|_?io) (eval|exec|compile|open|__import__)"
)
_OLD_PICKLES = 5  # the old container: magic number, version, system, the object, storage keys
SAVE_AGAIN = "Where you trained it, run torch.save(model.state_dict(), 'weights.pt') and use that."


class Record:
    """An object of a class that we neither have nor would run."""

    def __init__(self, *arguments: object) -> None:
        pass

    def __setstate__(self, state: object) -> None:
        if isinstance(state, dict):
            self.__dict__.update(state)


class Table:
    """A dict of any class. The loader fills only those of the standard library."""

    def __new__(cls, *arguments: object) -> "OrderedDict[object, object]":  # type: ignore[misc]
        return OrderedDict(arguments[0] if arguments and isinstance(arguments[0], dict) else ())


def unpickle(stream: BinaryIO, name: str, most_bytes: int) -> object:
    """From the zip container, or the one before PyTorch 1.6. Tensors come to the CPU."""
    try:
        stream.seek(0)
        is_zip = stream.read(2) == b"PK"
        stream.seek(0)
        inert = _repacked(stream, name, most_bytes) if is_zip else _old_container(stream, name)
        torch.serialization.add_safe_globals([Record, Table])
        with warnings.catch_warnings(action="ignore"):
            return torch.load(inert, map_location="cpu", weights_only=True)
    except HanVizError:
        raise
    except Exception as error:  # of many kinds, and torch's own words advise an unsafe load
        if "persistent_load of storage" in str(error):
            raise HanVizError(
                f"{name} is a whole module in the container of PyTorch before 1.6, which cannot "
                f"be read safely. {SAVE_AGAIN}"
            ) from None
        raise HanVizError(
            f"{name} is cut short or damaged, or is not a file of torch.save. "
            f"Copy it again, or save it anew. {SAVE_AGAIN}"
        ) from None


def _old_container(stream: BinaryIO, name: str) -> BinaryIO:
    pickles = [_disarmed(stream, name) for _ in range(_OLD_PICKLES)]
    return io.BytesIO(b"".join([*pickles, stream.read()]))


def _repacked(stream: BinaryIO, name: str, most_bytes: int) -> BinaryIO:
    packed = io.BytesIO()
    with zipfile.ZipFile(stream) as source, zipfile.ZipFile(packed, "w") as target:
        members = {member.filename.partition("/")[2]: member for member in source.infolist()}
        if sum(member.file_size for member in source.infolist()) > most_bytes:
            raise HanVizError(
                f"{name} would unpack to more than {most_bytes // 10**6:,} MB, which is the limit "
                "for a compressed file. Use the file as torch.save wrote it."
            )
        if "constants.pkl" in members:
            raise HanVizError(f"{name} is TorchScript, which is a program. {SAVE_AGAIN}")
        if "data.pkl" not in members:
            raise HanVizError(
                f"{name} is an archive, but not one that torch.save wrote. "
                "If the checkpoint is inside it, unpack it first."
            )
        for path, member in members.items():
            with source.open(member) as part:
                data = part.read(member.file_size)  # never more than it declared
            if path == "data.pkl":
                data = _disarmed(io.BytesIO(data), name)
            if not member.is_dir() and not path.startswith("."):  # those describe the old packing
                target.writestr(f"archive/{path}", data)
    packed.seek(0)
    return packed


def _disarmed(stream: BinaryIO, name: str) -> bytes:
    """The next pickle in the stream, with its names replaced."""
    start, replacements = stream.tell(), []
    for step, (operation, argument, position) in enumerate(pickletools.genops(stream)):
        if step > MAX_PICKLE_STEPS:
            raise HanVizError(
                f"{name} holds more than {MAX_PICKLE_STEPS:,} items beside its tensors, which is "
                f"the limit. {SAVE_AGAIN}"
            )
        if operation.proto > 2:
            raise HanVizError(
                f"{name} uses a pickle protocol above 2, which PyTorch cannot read safely. "
                f"{SAVE_AGAIN}"
            )
        if operation.name == "GLOBAL" and not _KEPT.fullmatch(str(argument)):
            replacements.append((position or 0, stream.tell(), _stand_in(str(argument), name)))
    end, pieces = stream.tell(), []
    stream.seek(start)
    for first, last, stand_in in [*replacements, (end, end, b"")]:
        pieces += [stream.read(first - stream.tell()), stand_in]
        stream.seek(last)
    return b"".join(pieces)


def _stand_in(named: str, name: str) -> bytes:
    if _HOSTILE.fullmatch(named):
        raise HanVizError(
            f"{name} asks to call {named.replace(' ', '.')[:60]}, which no model needs. Nothing "
            "was run. Do not open it with other tools; ask its author for a .safetensors file."
        )
    kind = Table if _MAPPING.search(named) else Record
    return f"c{kind.__module__}\n{kind.__name__}\n".encode()
