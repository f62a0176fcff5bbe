"""What a network is built from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class NetworkConfig:
    words: int  # rows of the embedding
    embedding: int
    hidden: int  # of an LSTM, each way
    attention: int
    classifier: int
    classes: int
    hops: int = 1  # SASE only

    # These act in training only.
    dropout: float = 0.0
    classifier_dropout: float = 0.0
    noise: float = 0.0  # standard deviation, added to the word vectors
