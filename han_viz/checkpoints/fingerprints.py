"""Short hashes of the texts that a model was trained on, so that no score need count them."""

import base64
import binascii
from collections.abc import Iterable
from hashlib import blake2b

from han_viz.errors import HanVizError
from han_viz.labels import caseless

_SIZE = 5  # bytes: among a million training texts, one new text in a million is taken for old


def fingerprint(text: str) -> bytes:
    """One text's hash, which is the same whatever its case and spacing."""
    return blake2b(caseless(text).encode(errors="replace"), digest_size=_SIZE).digest()


def fingerprints(texts: Iterable[str], inherited: str = "") -> str:
    """The hashes of `texts` as a checkpoint stores them, with those of the model it began as."""
    hashes = unpack_fingerprints(inherited) | {*map(fingerprint, texts)}
    return base64.b64encode(b"".join(sorted(hashes))).decode()


def unpack_fingerprints(stored: str) -> set[bytes]:
    try:
        packed = base64.b64decode(stored, validate=True)
    except (binascii.Error, ValueError) as error:
        raise HanVizError(
            "The checkpoint's record of its training texts is damaged. Use another copy of it."
        ) from error
    return {packed[start : start + _SIZE] for start in range(0, len(packed), _SIZE)}
