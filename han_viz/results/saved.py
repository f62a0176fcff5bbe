"""An explanation from a file: one that was exported, or that another framework wrote."""

import re
from typing import BinaryIO

from han_viz.errors import HanVizError
from han_viz.files import decode
from han_viz.limits import MAX_CHARACTERS, MAX_EXPLANATION_BYTES
from han_viz.results.explanation import Explanation

_OPENING = re.compile(rb'(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*[{\[]\0?[\s"{\[\]}]')


def is_json(stream: BinaryIO) -> bool:
    """In UTF-8 or UTF-16, with or without a byte-order mark."""
    stream.seek(0)
    start = stream.read(1_000)
    return bool(_OPENING.match(start)) and b"\0\0\0" not in start


def read_explanation(stream: BinaryIO, name: str) -> Explanation:
    stream.seek(0)
    data = stream.read(MAX_EXPLANATION_BYTES + 1)
    too_long = HanVizError(
        f"{name} is too long: the limit is a text of {MAX_CHARACTERS:,} characters, in a file of "
        f"{MAX_EXPLANATION_BYTES // 10**6} MB. Explain the text in parts."
    )
    if len(data) > MAX_EXPLANATION_BYTES:
        raise too_long
    try:
        explanation = Explanation.from_json(decode(data, name))
    except HanVizError as error:
        raise HanVizError(f"{name}: {error}") from error
    if len(explanation.text) > MAX_CHARACTERS:
        raise too_long
    return explanation
