"""Names that count up, as those of a run's epochs do."""

import re
from collections.abc import Container, Iterable, Sequence

_NUMBER = re.compile(r"([0-9]{1,18})")


def in_natural_order(names: Iterable[str]) -> list[str]:
    """The names, sorted so that epoch 2 comes before epoch 10."""
    return sorted(names, key=natural_key)


def natural_key(name: str) -> list[str | int]:
    """A key for sorting, which compares the numbers in a name by their value."""
    parts = _NUMBER.split(name)  # words and numbers take turns
    return [int(part) if index % 2 else part.casefold() for index, part in enumerate(parts)]


def series_numbers(names: Sequence[str]) -> list[str] | None:
    """The number in each name, if the names differ in one number and in nothing else."""
    parts = [_NUMBER.split(name) for name in names]
    if len({len(each) for each in parts}) != 1:
        return None
    columns = list(zip(*parts, strict=True))
    varying = [index for index, column in enumerate(columns) if len(set(column)) > 1]
    if len(varying) != 1 or varying[0] % 2 == 0:
        return None
    return [str(int(number)) for number in columns[varying[0]]]


def numbered(name: str, taken: Container[str]) -> str:
    """The name itself if it is free, or else the first free one of "name (2)", "name (3)"…"""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name} ({number})"
    return candidate
