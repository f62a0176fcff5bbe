"""A HAN that masks nothing, as in uvipen/Hierarchical-attention-networks-pytorch.

Every text is padded with id 0 to one grid of S sentences by W words, and the padding is read and
attended to like words. The word GRU starts each sentence from the state that ended the last.
Attention scores pass through a second tanh. D documents, H hidden units each way.
"""

import torch
from torch import Tensor, nn

from han_viz.networks.han import Han, HanOutput, WordAttention


def _pool(states: Tensor, projection: nn.Linear, context: nn.Linear) -> tuple[Tensor, Tensor]:
    weights = context(projection(states).tanh()).tanh().softmax(1)  # [D, steps, 1]
    return (weights * states).sum(1), weights.squeeze(-1)  # [D, 2H], [D, steps]


class GridHan(Han):
    def forward(self, ids: Tensor, doc_lengths: Tensor, sent_lengths: Tensor) -> HanOutput:
        """ids [D, at most S, at most W]. The attention is over the whole grid."""
        height, width = self.config.grid or ids.shape[1:]
        ids = nn.functional.pad(ids, (0, width - ids.shape[2], 0, height - ids.shape[1]))
        word, sentence = self.word_attention, self.sentence_attention
        assert isinstance(word, WordAttention)
        carried, pooled = None, []
        for row in ids.unbind(1):
            states, carried = word.encoder(word.embedding(row), carried)  # [D, W, 2H]
            pooled.append(_pool(states, word.word_weight, word.context_weight))
        vectors, word_attention = (torch.stack(parts, 1) for parts in zip(*pooled, strict=True))
        states, _ = sentence.encoder(vectors)  # [D, S, 2H]
        documents, sentence_attention = _pool(
            states, sentence.sentence_weight, sentence.sentence_context_weight
        )
        return HanOutput(self.mlp(documents), word_attention, sentence_attention)
