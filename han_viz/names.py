"""When two names of a label or a column are the same."""

import unicodedata


def fold(name: str) -> str:
    """What is left of a name when case, width and stray spaces are ignored."""
    return " ".join(unicodedata.normalize("NFKC", name).split()).casefold()
