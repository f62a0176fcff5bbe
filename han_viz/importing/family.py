"""What we know of a code base's checkpoints that their shapes do not tell."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from han_viz.checkpoints.metadata import Architecture
from han_viz.models.layers import Activation
from han_viz.models.layout import Choices, Padding


@dataclass(frozen=True, kw_only=True)
class Family:
    title: str
    architecture: Architecture
    names: Mapping[str, str]  # the start of each of its keys, and ours; its embedding comes first
    transposed: tuple[str, ...] = ()  # our layers, for which it computes x·W
    unused: tuple[str, ...] = ()  # the starts of its keys that its own code never reads
    is_generic: bool = False  # other networks may well have the same keys
    maths: str = ""  # for the user: where it departs from the paper

    # With choices, it is an Assembled network.
    choices: Choices | None = None
    padding: Padding = Padding()  # noqa: RUF009, it is frozen

    # Without, it is one of our own two, which have a faster occlusion and can hold a BERT.
    activation: Activation = "relu"
    without_bias: tuple[str, ...] = ()  # our layers, which then get a bias of zeros
    padded: bool = False
    has_bert: bool = False

    tokenizer: str = ""  # what its own code cuts text with
    max_sentences: int | None = None
    max_words: int | None = None
    unknown: Literal["first", "last", "left out"] = "left out"  # unless the vocabulary names a row
    never_read: tuple[str, ...] = ()  # words that it loses in reading a GloVe file
    labels: tuple[str, ...] = ()  # of the data that its own code trains on

    def our_key(self, key: str) -> str:
        return _renamed(key, self.names)

    def their_key(self, key: str) -> str:
        return _renamed(key, {ours: theirs for theirs, ours in self.names.items()})


def _renamed(key: str, names: Mapping[str, str]) -> str:
    starts = (start for start in names if key == start or key.startswith(f"{start}."))
    return next((names[start] + key.removeprefix(start) for start in starts), key)
