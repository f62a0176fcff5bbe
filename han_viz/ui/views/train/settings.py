"""What the host allows on the Train page. docs/train-page.md explains each variable."""

import os
from typing import NamedTuple

from han_viz.errors import HanVizError

MAX_LABELS = 50
MAX_START_BYTES = 100_000_000
"""Of a model to start from, in memory. Each epoch's checkpoint is half as large."""


class Settings(NamedTuple):
    workers: int = 1  # 0 turns training off
    queue: int = 10
    rows: int = 10_000
    characters: int = 5_000_000
    minutes: int = 15


def host_settings() -> Settings:
    given = {}
    for field in Settings._fields:
        if value := os.environ.get(variable := f"HAN_VIZ_TRAIN_{field.upper()}", "").strip():
            if not value.isdecimal():
                raise HanVizError(f"{variable} is {value!r}. The host must give a whole number.")
            given[field] = int(value)
    return Settings(**given)
