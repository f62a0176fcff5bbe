"""The worker that reads a pickle, with nothing in it run. It is a script, and imports no torch.

Every class and function that the file names becomes an inert Record, but for the few that describe
tensors. It takes the file on stdin, and writes a line of JSON followed by the tensors' bytes.
Its arguments are its limits on memory, seconds and unpacked bytes, then the keys of wanted values.
"""

import io
import json
import pickle
import re
import sys
import zipfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

_MAGIC = 0x1950A86A20F9469CFC6C  # opens the container of PyTorch before 1.6
_DEEPEST, _MOST_TENSORS, _LONGEST_LINE = 8, 20_000, 150_000_000
_FEWEST_WORDS, _LONGEST_WORD = 5, 1_000
_TYPES = {
    "Float": ("float32", 4),
    "Double": ("float64", 8),
    "Half": ("float16", 2),
    "BFloat16": ("bfloat16", 2),
    "Long": ("int64", 8),
    "Int": ("int32", 4),
    "Short": ("int16", 2),
    "Char": ("int8", 1),
    "Byte": ("uint8", 1),
    "Bool": ("bool", 1),
}
# Inert like the rest. They are singled out only so that the user is warned.
_HOSTILE = re.compile(
    r"(os|posix|nt|sys|subprocess|commands|shutil|socket|runpy|importlib|pty|webbrowser)\..*"
    r"|(builtins|__builtin__|_?io)\.(eval|exec|compile|open|__import__)"
)
_OTHER_TENSORS = re.compile(r"torch\._utils\._rebuild_(qtensor|sparse|meta|tensor_v3).*")


class Refusal(Exception):
    """A pickle is refused. The arguments are a cause, which contents.py words, and a detail."""


class Record(dict[Any, Any]):
    """An object of any class, which keeps its attributes, and its items if it is a container."""

    __hash__, __eq__ = object.__hash__, object.__eq__  # type: ignore[assignment]

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        with suppress(TypeError, ValueError):  # a Counter's items, or an old OrderedDict's
            if arguments and isinstance(arguments[0], dict | list):
                self.update(arguments[0])

    def __call__(self, *arguments: Any) -> "Record":
        return Record()

    def __setstate__(self, state: Any) -> None:
        for part in state if isinstance(state, tuple) else [state]:  # the second holds __slots__
            if isinstance(part, dict):
                vars(self).setdefault("attributes", {}).update(part)

    def extend(self, items: Any) -> None:
        vars(self).setdefault("listed", []).extend(items)

    def append(self, item: Any) -> None:
        self.extend([item])

    add = append


class Storage(NamedTuple):
    key: str
    kind: str
    start: int = 0


class Weight:
    def __init__(self, storage: Storage, start: int, shape: Any, strides: Any, *rest: Any) -> None:
        self.storage = storage
        self.view = [int(storage.start + start), [*map(int, shape)], [*map(int, strides)]]

    def __setstate__(self, state: Any) -> None:
        """An old Parameter's gradient and flags."""


class Reader(pickle.Unpickler):
    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream, encoding="utf-8", errors="replace")  # for Python 2's strings
        self.kinds: dict[str, str] = {}

    def find_class(self, module: str, name: str) -> Any:
        if _HOSTILE.fullmatch(whole := f"{module}.{name}"):
            raise Refusal("hostile", whole[:60])
        if _OTHER_TENSORS.fullmatch(whole):
            raise Refusal("quantised", "")
        if module in ("torch", "torch.cuda") and name.endswith("Storage"):
            return name.removesuffix("Storage")
        if re.fullmatch(r"torch\._utils\._rebuild_tensor(_v2)?", whole):
            return Weight
        if re.fullmatch(r"torch\.(_utils\._rebuild_parameter.*|nn\.parameter\.Parameter)", whole):
            return lambda data, *rest: data
        if whole == "torch._tensor._rebuild_from_type_v2":
            return lambda build, kind, arguments, state: build(*arguments)
        return Record

    def persistent_load(self, saved: Any) -> Any:
        if saved[0] == "module":  # a class with its source, which we do not read
            return Record
        kind, key, view = str(saved[1]), str(saved[2]), saved[5] if len(saved) > 5 else None
        self.kinds[key] = kind
        return Storage(key, kind, view[1] if view else 0)


def _from_zip(stream: io.BytesIO, most_bytes: int) -> tuple[Any, Callable[[str], bytes]]:
    archive = zipfile.ZipFile(stream)
    members = {member.filename.partition("/")[2]: member for member in archive.infolist()}
    if sum(member.file_size for member in archive.infolist()) > most_bytes:
        raise Refusal("unpacks", "")
    if "constants.pkl" in members:
        raise Refusal("script", "")
    if "data.pkl" not in members:
        raise Refusal("archive", "")

    def read(path: str) -> bytes:
        with archive.open(members[path]) as part:
            return part.read(members[path].file_size)  # never more than it declared

    if "byteorder" in members and read("byteorder") != sys.byteorder.encode():
        raise Refusal("quantised", "")
    return Reader(io.BytesIO(read("data.pkl"))).load(), lambda key: read(f"data/{key}")


def _from_pickles(stream: io.BytesIO) -> tuple[Any, Callable[[str], bytes]]:
    """The magic number, a version, the system, the object, its storages' keys, and their bytes."""
    stored: dict[str, bytes] = {}
    if (root := Reader(stream).load()) != _MAGIC:
        return root, stored.__getitem__
    for _ in range(3):
        reader = Reader(stream)
        root = reader.load()
    for key in Reader(stream).load():
        size = int.from_bytes(stream.read(8), "little") * _TYPES[reader.kinds[key]][1]
        stored[key] = stream.read(min(size, sys.maxsize))
        if len(stored[key]) < size:
            raise EOFError
    return root, stored.__getitem__


def _plain(item: Any) -> Any:
    return vars(item).get("listed", item) if isinstance(item, Record) else item


def _members(item: Any) -> dict[str, Any]:
    if isinstance(item, list | tuple):  # as in torch.save((weights, vocabulary), path)
        return {str(index): member for index, member in enumerate(item[:_DEEPEST])}
    attributes = vars(item).get("attributes", {}) if isinstance(item, Record) else {}
    members = {**attributes, **item} if isinstance(item, dict) else {}
    return {key: value for key, value in members.items() if isinstance(key, str)}


def _module_weights(module: Any, visited: set[int], path: str) -> Iterator[tuple[str, Any]]:
    """What the module's state_dict() would give."""
    if id(module) in visited or path.count(".") > _DEEPEST:
        return
    visited.add(id(module))
    members = _members(module)
    for kind in ("_parameters", "_buffers"):
        yield from ((path + key, value) for key, value in _members(members.get(kind)).items())
    for key, child in _members(members.get("_modules")).items():
        yield from _module_weights(child, visited, f"{path}{key}.")


def _is_simple(value: Any) -> bool:
    """A number, or a list or map of words and numbers."""
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple):
        return bool(value) and all(isinstance(part, str | int) for part in value)
    return isinstance(value, int)


def _is_numbering(value: Any) -> bool:
    """Whether a value may be a vocabulary under a key that we do not know: no entry repeats."""
    if not isinstance(value, dict | list) or len(value) < _FEWEST_WORDS or not _is_simple(value):
        return False
    entries = [*value.values()] if isinstance(value, dict) else value
    words = [*value, *entries][:: len(value)]  # the first key, and the first entry
    is_short = all(len(str(entry)) < _LONGEST_WORD for entry in entries)
    return any(isinstance(w, str) for w in words) and is_short and len({*entries}) == len(entries)


def _search(root: Any, wanted: list[str]) -> tuple[dict[str, dict[str, Weight]], dict[str, Any]]:
    """The state dicts by entry, and the shallowest of each wanted value."""
    found, visited, waiting = {}, set[int](), deque([("", root, 0)])
    values = {"": _plain(root)} if _is_simple(_plain(root)) else {}
    while waiting:
        entry, item, depth = waiting.popleft()
        if id(item) in visited or depth > _DEEPEST:
            continue
        visited.add(id(item))
        members, is_one_value = _members(item), _is_simple(item)
        if not re.search(r"(?<![^.])_(modules|parameters|buffers)\b", entry):
            own = _module_weights(item, set(), "") if "_modules" in members else members.items()
            if weights := {key: value for key, value in own if isinstance(value, Weight)}:
                found[entry] = weights
        for key, value in members.items():
            is_wanted = key in wanted or _is_numbering(_plain(value))
            if is_wanted and not is_one_value and _is_simple(_plain(value)):
                values.setdefault(key, _plain(value))
            if isinstance(value, dict):
                waiting.append((f"{entry}.{key}".lstrip("."), value, depth + 1))
    return found, values


def _answer(stream: io.BytesIO, most_bytes: int, wanted: list[str]) -> list[bytes]:
    is_zip = stream.read(2) == b"PK"
    stream.seek(0)
    root, read = _from_zip(stream, most_bytes) if is_zip else _from_pickles(stream)
    found, values = _search(root, wanted)
    tensors = [weight for weights in found.values() for weight in weights.values()]
    if len(tensors) > _MOST_TENSORS:
        raise MemoryError
    stored = {key: read(key) for key in {weight.storage.key for weight in tensors}}
    entries = {
        entry: {
            key: [w.storage.key, _TYPES[w.storage.kind][0], *w.view] for key, w in weights.items()
        }
        for entry, weights in found.items()
    }
    sizes = {key: len(data) for key, data in stored.items()}
    line = json.dumps({"entries": entries, "values": values, "sizes": sizes})
    if len(line) > _LONGEST_LINE:
        raise MemoryError
    return [line.encode(), b"\n", *stored.values()]


def _limit(memory: int, seconds: int) -> None:
    """Where the system can. The parent keeps the time as well."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))


def main() -> None:
    memory, seconds, most_bytes = map(int, sys.argv[1:4])
    _limit(memory, seconds)
    try:
        parts = _answer(io.BytesIO(sys.stdin.buffer.read()), most_bytes, sys.argv[4:])
    except Refusal as refusal:
        parts = [json.dumps({"refused": refusal.args}).encode()]
    except Exception as error:  # a damaged pickle raises every kind
        cause = "limits" if isinstance(error, MemoryError | RecursionError) else "damaged"
        parts = [json.dumps({"refused": [cause, ""]}).encode()]
    sys.stdout.buffer.writelines(parts)


if __name__ == "__main__":
    main()
