"""What an assembled network is made of, and every choice that its shapes do not show. No torch."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from han_viz.limits import MAX_HOPS, MAX_LAYERS, MAX_PARAMETERS

MOST_HEAD_LAYERS = 3

_Size = Annotated[int, Field(gt=0, le=MAX_PARAMETERS)]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class LevelParts(_Frozen):
    """A recurrent encoder, and the attention that pools its states."""

    cell: Literal["lstm", "gru", "rnn"]
    hidden: _Size
    layers: Annotated[int, Field(gt=0, le=MAX_LAYERS)] = 1
    directions: Literal["one", "joined", "summed"] = "joined"
    has_norm: bool = False
    projection: _Size | None = None
    hops: Annotated[int, Field(gt=0, le=MAX_HOPS)] | None = 1  # None: a state is the query
    pools: Literal["states", "projections"] = "states"

    @property
    def width(self) -> int:
        """The size of a state."""
        return self.hidden * (2 if self.directions == "joined" else 1)

    @property
    def pooled_width(self) -> int:
        return self.width if self.pools == "states" else self.projection or self.width


class Parts(_Frozen):
    """The layers of a network, and their sizes."""

    embedding: _Size
    words: LevelParts
    sentences: LevelParts | None = None
    joins_hops: bool = False  # the head takes them end to end
    head: Annotated[tuple[_Size, ...], Field(max_length=MOST_HEAD_LAYERS - 1)] = ()  # hidden layers

    @property
    def levels(self) -> list[LevelParts]:
        return [self.words, self.sentences] if self.sentences else [self.words]


class Choices(_Frozen):
    """The defaults are the papers'. Both levels of a HAN make the same choices."""

    mask: Literal["both", "none", "attention", "encoder"] = "both"  # what is kept from padding
    state: Literal["fresh", "carried"] = "fresh"  # from one sentence to the next
    norm: Literal["scores", "states"] = "scores"  # what LayerNorm feeds
    activation: Literal["tanh", "none", "relu"] = "tanh"  # before the context vector or query
    query: Literal["final", "last"] = "final"  # each direction's own last state, or the last step's
    scores: Literal["plain", "tanh", "scaled"] = "plain"  # scaled: over the root of the width
    hops: Literal["mean", "sum"] = "mean"
    pooled: Literal["none", "relu", "tanh"] = "none"  # before the head
    head: Literal["relu", "tanh", "none", "gelu", "sigmoid", "leaky_relu"] = "relu"

    # A softmax that is written by hand may add a small number to the sum that it divides by. That
    # is the sum of exp(score), of exp(score - the highest), or of a finished softmax's weights.
    epsilon: Annotated[float, Field(ge=0, le=0.01)] = 0.0
    epsilon_sum: Literal["plain", "shifted", "softmax"] = "plain"


class Padding(_Frozen):
    """A HAN's sentences are padded to the text's longest, unless to a fixed length."""

    id: Annotated[int, Field(ge=0)] = 0
    side: Literal["right", "left"] = "right"  # of the words
    to_max_words: bool = False
    to_max_sentences: bool = False
    keeps_end: bool = False  # of a text that is too long, where there are no sentences

    @property
    def is_grid(self) -> bool:
        """Whether every text is padded to the same count of sentences and of words."""
        return self.to_max_words and self.to_max_sentences


class Layout(_Frozen):
    """All that a checkpoint says of an assembled network."""

    parts: Parts
    choices: Choices = Choices()
    padding: Padding = Padding()
