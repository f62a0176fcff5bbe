"""An explanation from a file: one that was exported, or that another framework wrote."""

import json
import re
from typing import BinaryIO

from han_viz.errors import HanVizError
from han_viz.files import decode_file
from han_viz.i18n import _
from han_viz.limits import MAX_CHARACTERS, MAX_EXPLANATION_BYTES
from han_viz.results.explanation import Explanation

_OPENING = re.compile(rb'(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*[{\[]\0?[\s"{\[\]}]')


def is_json(stream: BinaryIO) -> bool:
    """Whether a file starts as JSON, in UTF-8 or UTF-16, with or without a byte-order mark."""
    stream.seek(0)
    start = stream.read(1_000)
    return bool(_OPENING.match(start)) and b"\0\0\0" not in start


def read_explanation(stream: BinaryIO, name: str) -> Explanation:
    stream.seek(0)
    data = stream.read(MAX_EXPLANATION_BYTES + 1)
    too_long = HanVizError(
        _(
            "{name} is too long: the limit is a text of {characters:,} characters, in a file of "
            "{megabytes} MB. Explain the text in parts.",
            name=name,
            characters=MAX_CHARACTERS,
            megabytes=MAX_EXPLANATION_BYTES // 10**6,
        )
    )
    if len(data) > MAX_EXPLANATION_BYTES:
        raise too_long
    source = decode_file(data, name).text
    try:
        explanation = Explanation.from_json(source)
    except HanVizError as error:
        raise HanVizError(_other_kind(source, name) or f"{name}: {error}") from error
    if len(explanation.text) > MAX_CHARACTERS:
        raise too_long
    return explanation


def _other_kind(source: str, name: str) -> str | None:
    """What a sound JSON file is, if it was never meant as an explanation, and where it goes."""
    try:
        value = json.loads(source)
    except json.JSONDecodeError as error:
        value = [{}] if error.msg == "Extra data" else {"tokens": []}  # a record on each line
    except (ValueError, RecursionError):
        return None
    match value:
        case dict() if len(value) > 1 and all(type(row) is int for row in value.values()):
            pass  # a vocabulary, whatever words it holds
        case {"first": dict(), "second": dict()} | {"explanations": list()}:
            return _(
                "{name} is a comparison, not one model's explanation. Save each model's own JSON "
                "from Inspect, or with han-viz explain, and open those to compare them again.",
                name=name,
            )
        case {"tokens": list()} | {"sentences": [dict(), *_]}:
            return None
        case {"confusion": _} | {"accuracy": _}:
            return _(
                "{name} is a report on a data set, which is not opened again. To see its rows, "
                "drop the data file on Dataset.",
                name=name,
            )
        case {"sentences": list()} | [
            {"sentences": list()}
            | {"text": str(), "scores": _}
            | {"text": str(), "logits": _}
            | {"text": str(), "probabilities": list()},
            *_,
        ]:
            return _(
                "{name} holds examples for an import. Drop it on Your models together with its "
                "checkpoint, or give it to han-viz import as --example.",
                name=name,
            )
        case [dict(), *_]:
            return _("{name} holds rows of data. Drop it on Dataset.", name=name)
        case {"model_type": str()} | {"architectures": list()}:
            return _(
                "{name} belongs to a Hugging Face model. Only the host can open one, with "
                "han-viz app --model FOLDER.",
                name=name,
            )
        case {"format_version": _} if "text" in value:
            return None
    return _(
        "{name} is JSON, but not an explanation. If it is a vocabulary, drop it on Your models "
        "together with its checkpoint, or give it to han-viz import as --vocab.",
        name=name,
    )
