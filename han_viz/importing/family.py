"""What we know of a family of checkpoints that its shapes do not tell."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from han_viz.checkpoints.metadata import Architecture
from han_viz.importing.contents import Weights
from han_viz.models.layers import Activation


@dataclass(frozen=True, kw_only=True)
class Family:
    title: str
    architecture: Architecture
    names: Mapping[str, str]  # the start of each of its keys, and ours; its embedding comes first

    maths: str  # for the user: where it departs from the paper
    activation: Activation = "relu"
    without_bias: tuple[str, ...] = ()  # our layers, which then get a bias of zeros
    reshape: Callable[[Weights], Weights] = dict  # once they have our names
    padded: bool = False
    has_bert: bool = False

    tokenizer: str  # what its own code cuts text with
    max_sentences: int | None = None
    max_words: int | None = None
    unknown: Literal["first", "last", "left out"]  # unless the vocabulary names a row for them
    edit_words: Callable[[list[str], int], list[str]] | None = None  # given the embedding's rows
    labels: tuple[str, ...] = ()  # of the data that its own code trains on

    def our_key(self, key: str) -> str:
        return _renamed(key, self.names)

    def their_key(self, key: str) -> str:
        return _renamed(key, {ours: theirs for theirs, ours in self.names.items()})


def _renamed(key: str, names: Mapping[str, str]) -> str:
    starts = (start for start in names if key == start or key.startswith(f"{start}."))
    return next((names[start] + key.removeprefix(start) for start in starts), key)
