"""Sound files, damaged at random, and what is done with each kind once it is read."""

import gzip
import io
import json
import random
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

from openpyxl import Workbook

import han_viz
from han_viz.checkpoints.weights import read_checkpoint
from han_viz.data.corpus import Corpus
from han_viz.data.layout import TableLayout
from han_viz.data.table import Table
from han_viz.importing.examples import read_examples
from han_viz.importing.word_lists import read_word_list
from han_viz.model import StoredModel
from han_viz.render.export import file_bytes, result_source
from han_viz.results.saved import read_explanation

_FROZEN = Path(__file__).parent / "frozen"
_VALUES: list[object] = [
    *(None, True, 0, 1, -1, 2, 7, 10**30, 0.5, 1e-320, 1e308, float("nan")),
    *("", " ", "a", "sase", "gru", "\ud800", "\0", [], [[]], [""], ["a", "b"], {}, {"a": 1}),
]
_BYTES = [bytes([byte]) for byte in b"\0\t\n\r \"',;|[]{}:\\-019e\xff\xfe\xb0"]
_TABLE = 'id,text,label\n1,"좋다, 정말",good\n2,"two\nlines",bad\n3,NA,good\n'
_VECTORS = "3 2\ngood 0.5 -1\n좋다 1 2e-3\nbad 0 0\n"


def _damaged_bytes(data: bytes, chance: random.Random) -> bytes:
    for _ in range(chance.randint(1, 4)):
        start = chance.randint(0, len(data))
        end = start + chance.choice([0, 1, 1, 5, 40, len(data)])
        new = chance.choice([b"", chance.choice(_BYTES), chance.randbytes(1), data[start:end] * 2])
        data = data[:start] + new + data[end:]
    return data


def _damaged_value(value: Any, chance: random.Random) -> Any:
    """With one part replaced or removed."""
    if not isinstance(value, dict | list) or not value or chance.random() < 0.05:
        return chance.choice(_VALUES)
    key = chance.choice([*value] if isinstance(value, dict) else range(len(value)))
    value = value.copy()
    if chance.random() < 0.2:
        del value[key]
    else:
        value[key] = _damaged_value(value[key], chance)
    return value


def _damaged_json(source: bytes | str, chance: random.Random) -> str:
    value = json.loads(source)
    for _ in range(chance.randint(1, 3)):
        value = _damaged_value(value, chance)
    return json.dumps(value)


def _checkpoint(chance: random.Random) -> None:
    data = chance.choice(sorted(_FROZEN.glob("checkpoint-*"))).read_bytes()
    end = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:end])
    stored = header["__metadata__"]
    stored["han_viz"] = _damaged_json(stored["han_viz"], chance)
    new = json.dumps(header).encode()
    new = _damaged_bytes(new, chance) if chance.random() < 0.1 else new
    stream = io.BytesIO(len(new).to_bytes(8, "little") + new + data[end:])
    model = StoredModel("fuzzed", *read_checkpoint(stream, "fuzzed"))
    han_viz.to_html(model.explain_tokens([["a", "good", "film"], ["좋다"]])).encode()


def _explanation(chance: random.Random) -> None:
    data = chance.choice(sorted(_FROZEN.glob("explanation-*"))).read_bytes()
    is_raw = chance.random() < 0.2
    damaged = _damaged_bytes(data, chance) if is_raw else _damaged_json(data, chance).encode()
    seen = read_explanation(io.BytesIO(damaged), "fuzzed")
    for form in ("html", "json", "csv", "svg", "latex"):
        file_bytes(result_source(seen, form), form)
    han_viz.to_html(han_viz.compare(seen, han_viz.Explanation.from_json(data))).encode()


def _vocabulary(chance: random.Random) -> None:
    sound = ['["<pad>", "a", "좋다"]', '{"stoi": {"a": 0, "b": 1}}', '{"0": "a", "1": "b"}']
    lists = [*sound, "a 0\nb 1\nc 2\n", "[PAD]\na\n좋다\n", _VECTORS, _VECTORS.partition("\n")[2]]
    data = chance.choice(lists).encode(chance.choice(["utf-8", "utf-16", "cp949"]))
    data = chance.choice([data, data, data, b"2 2\na " + bytes(8) + b"b \0\0\x80?\0\0\x80?"])
    options = _damaged_bytes(data, chance), _damaged_json(chance.choice(sound), chance).encode()
    read_word_list(io.BytesIO(options[chance.random() < 0.2]), "fuzzed")


def _examples(chance: random.Random) -> None:
    sound = '[{"sentences": [["a", "b"], ["c"]], "probabilities": [0.1234, 0.8766]}]'
    for example in read_examples(chance.choice([sound, _damaged_json(sound, chance)]), "fuzzed"):
        assert example.errors(example.values) >= 0


def _workbook() -> bytes:
    book, stream = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    for row in (["text", "label"], ["좋다", 1]):
        sheet.append(row)
    book.save(stream)
    return stream.getvalue()


def _table(chance: random.Random) -> None:
    lines = "\n".join(_damaged_json('{"text": "a b", "label": 1}', chance) for _ in range(2))
    array = _damaged_json('[{"text": "a b", "label": 1}, {"text": "c", "label": 0.5}]', chance)
    table_text = _TABLE.replace(",", chance.choice(",;\t|"))
    text = chance.choice([table_text, f"Title\n\n{_TABLE}", lines, array])
    data = text.encode(chance.choice(["utf-8", "utf-8-sig", "utf-16", "cp949"]))
    data = (
        _workbook() if chance.random() < 0.05 else chance.choice([data] * 9 + [gzip.compress(data)])
    )
    table = Table(
        _damaged_bytes(data, chance), chance.choice(["a.csv", "a.txt", "a"]), TableLayout()
    )
    column = (table.likely_texts() or [0])[0]
    list(Corpus(table, column, next(iter(table.likely_labels(column)), None)).respelt())


READERS: dict[str, Callable[[random.Random], None]] = {
    "checkpoint metadata": _checkpoint,
    "explanation JSON": _explanation,
    "vocabulary": _vocabulary,
    "examples": _examples,
    "table": _table,
}


def attempts(name: str, seed: int) -> Iterator[bool]:
    """Whether each file was read. Any error but ours escapes, with the seed that repeats it."""
    for number in count():
        try:
            READERS[name](random.Random(f"{seed} {number}"))
        except han_viz.HanVizError:
            yield False
        except BaseException as error:
            error.add_note(f"The reader is '{name}', and the seed '{seed} {number}'.")
            raise
        else:
            yield True
