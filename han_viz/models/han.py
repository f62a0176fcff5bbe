"""The hierarchical attention network of Yang et al. (NAACL 2016), with their equations' numbers.

As in Hazoom/bert-han, the encoders are LSTMs where the paper has GRUs, and the classifier has a
hidden layer. Nothing is padded: all the words of a batch lie end to end, and lengths tell where
each sentence and each document stops.

T words, S sentences, D documents, E numbers in a word's vector, H hidden units each way.
"""

from typing import NamedTuple

from torch import Tensor, nn

from han_viz.models.layers import (
    Head,
    NetworkConfig,
    attention_scores,
    disturb,
    new_embedding,
    softmax_within,
    weighted_sums,
)
from han_viz.models.lstm import BiLSTM


class Attended(NamedTuple):
    """What a level computes. The shapes are the word level's; the other has S and D for T and S."""

    states: Tensor  # h, [T, 2H]
    scores: Tensor  # uᵀ u_w, [T]
    attention: Tensor  # alpha, [T], which sums to 1 in each sentence
    pooled: Tensor  # s, [S, 2H]


class HanOutput(NamedTuple):
    embeddings: Tensor  # x, [T, E]
    words: Attended
    sentences: Attended
    logits: Tensor  # [D, classes]


class Level(nn.Module):
    """An encoder and its attention. One level makes sentences of words, and the next documents."""

    def __init__(self, inputs: int, hidden: int, attention: int) -> None:
        super().__init__()
        self.encoder = BiLSTM(inputs, hidden)
        self.projection = nn.Linear(2 * hidden, attention)  # W_w and b_w, or W_s and b_s
        self.context = nn.Linear(attention, 1)  # u_w, or u_s

    def forward(self, inputs: Tensor, lengths: Tensor, temperature: float = 1.0) -> Attended:
        # h_t joins what a forward and a backward LSTM have read up to t.
        states = self.encoder.states_end_to_end(inputs, lengths)  # [T, 2H]
        # (5, 8) u_t = tanh(W_w h_t + b_w), and its score is u_tᵀ u_w.
        scores = attention_scores(states, self.projection, self.context)[:, 0]  # [T]
        # (6, 9) alpha_t = exp(u_tᵀ u_w) / Σ exp(u_tᵀ u_w)
        attention = softmax_within(scores / temperature, lengths)  # [T]
        # (7, 10) s = Σ alpha_t h_t
        pooled = weighted_sums(states, attention, lengths)  # [S, 2H]
        return Attended(states, scores, attention, pooled)


class Han(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        self.embedding = new_embedding(config.words, config.embedding)  # W_e
        self.words = Level(config.embedding, config.hidden, config.attention)
        self.dropout = nn.Dropout(config.dropout)
        self.sentences = Level(2 * config.hidden, config.hidden, config.attention)
        self.head = Head(2 * config.hidden, config)

    def forward(
        self,
        ids: Tensor,
        sentence_lengths: Tensor,
        document_lengths: Tensor,
        temperature: float = 1.0,
    ) -> HanOutput:
        """Classifies documents.

        It takes ids [T], the words in each sentence [S], and the sentences in each document [D].

        `temperature` divides the scores under both softmaxes. The paper's is 1.
        """
        # x_t = W_e w_t
        embeddings = self.embedding(ids)  # [T, E]
        if self.training:
            embeddings = disturb(embeddings, self.config.noise, self.config.dropout)
        # (5 to 7) Each sentence's words give its vector s.
        words = self.words(embeddings, sentence_lengths, temperature)
        # (8 to 10) Each document's sentences give its vector v.
        sentences = self.sentences(self.dropout(words.pooled), document_lengths, temperature)
        # (11) The classes' probabilities are the softmax of these.
        logits = self.head(sentences.pooled)  # [D, classes]
        return HanOutput(embeddings, words, sentences, logits)
