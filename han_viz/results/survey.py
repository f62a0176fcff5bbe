"""What is found in a whole file, beside the tally of its labels."""

from typing import NamedTuple


class Word(NamedTuple):
    form: str
    lift: float  # its mean attention, as a multiple of an even share
    texts: int
