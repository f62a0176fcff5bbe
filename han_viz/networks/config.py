"""What a network is built from."""

from dataclasses import dataclass
from typing import Literal

Cell = Literal["lstm", "gru"]
Activation = Literal["relu", "tanh"]


@dataclass(frozen=True)
class BertSizes:
    """Its width and its count of word pieces are those of the network's embedding."""

    layers: int
    heads: int
    intermediate: int
    positions: int  # its window, with the two special tokens
    token_types: int
    activation: str = "gelu"
    epsilon: float = 1e-12
    first_id: int = 0  # [CLS]
    last_id: int = 0  # [SEP]


@dataclass(frozen=True)
class NetworkConfig:
    words: int  # rows of the embedding
    embedding: int
    hidden: int  # of the words' encoder, each way
    attention: int
    classifier: int  # the head's hidden layer; 0 for none
    classes: int
    hops: int = 1  # SASE only
    bert: BertSizes | None = None  # HAN only: in place of the embedding and the words' encoder

    # Where an imported network departs from ours.
    cell: Cell = "lstm"
    activation: Activation = "relu"  # in the head
    layers: int | None = None  # of the words' encoder; by default 1 in HAN and 2 in SASE
    sentence_layers: int = 1
    sentence_hidden: int | None = None  # by default, as for the words
    sentence_attention: int | None = None
    grid: tuple[int, int] | None = None  # the sentences and words that a GridHan pads to

    # These act in training only.
    dropout: float = 0.0
    classifier_dropout: float = 0.0
    noise: float = 0.0  # standard deviation, added to the word vectors
