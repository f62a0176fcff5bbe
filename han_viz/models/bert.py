"""HAN's word level with a BERT in place of the embedding and the LSTM.

N sentences, W word pieces, E numbers in a state.
"""

from collections.abc import Sequence
from types import ModuleType
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint

from han_viz.errors import HanVizError
from han_viz.models.layers import BertSizes, NetworkConfig, WordLevel, length_groups, pool

_PIECES_AT_ONCE = 2_000


def import_transformers() -> ModuleType:
    try:
        import transformers
    except ImportError as error:
        raise HanVizError(
            "A BERT word encoder needs the transformers package. In the han-viz folder, run: "
            'pip install ".[bert]"'
        ) from error
    return cast(ModuleType, transformers)


def _new_bert(config: NetworkConfig, sizes: BertSizes) -> nn.Module:
    """From sizes alone, so that nothing is fetched and no code is named."""
    transformers = import_transformers()
    settings = transformers.BertConfig(
        vocab_size=config.words,
        hidden_size=config.embedding,
        num_hidden_layers=sizes.layers,
        num_attention_heads=sizes.heads,
        intermediate_size=sizes.intermediate,
        max_position_embeddings=sizes.positions,
        type_vocab_size=sizes.token_types,
        hidden_act=sizes.activation,
        layer_norm_eps=sizes.epsilon,
        pad_token_id=None,
    )
    bert: nn.Module = transformers.BertModel(settings, add_pooling_layer=False)
    # No checkpoint holds these, so in an empty network they would stay without values.
    positions, inputs = (
        torch.arange(sizes.positions, device="cpu")[None],
        bert.get_submodule("embeddings"),
    )
    inputs.register_buffer("position_ids", positions, persistent=False)
    inputs.register_buffer("token_type_ids", torch.zeros_like(positions), persistent=False)
    return bert


class BertWordAttention(nn.Module):
    """Each sentence is read alone, as [CLS] ... [SEP], and those two are attended to as well.

    One that is longer than the BERT's window is read in several, and attended to as a whole.
    """

    def __init__(self, config: NetworkConfig, sizes: BertSizes) -> None:
        super().__init__()
        self.sizes = sizes
        self.bert_model = _new_bert(config, sizes)
        self.word_weight = nn.Linear(config.embedding, config.attention)
        self.context_weight = nn.Linear(config.attention, 1)

    @property
    def embedding(self) -> nn.Embedding:
        return cast(nn.Embedding, self.bert_model.get_submodule("embeddings.word_embeddings"))

    def forward(self, ids: Tensor, lengths: Tensor) -> WordLevel:
        """[N, W] -> sentence vectors [N, E], weights [N, W], which lack the special tokens'."""
        # The texts of a leave-one-out batch have most of their sentences in common.
        rows, places = torch.cat([lengths[:, None], ids], 1).unique(dim=0, return_inverse=True)
        vectors, weights, kept = [], [], []
        for states in self.states([row[1 : 1 + int(row[0])] for row in rows]):
            count = lengths.new_tensor([len(states)])
            vector, weight = pool(states[None], count, self.word_weight, self.context_weight)
            step = torch.arange(len(states), device=ids.device) % self.sizes.positions
            is_piece = (step > 0) & (step < self.sizes.positions - 1)
            kept.append(states[:-1][is_piece[:-1]])
            vectors.append(vector[0])
            weights.append(weight[0, :-1][is_piece[:-1]])
        padded = pad_sequence(weights, batch_first=True)
        padded = nn.functional.pad(padded, (0, ids.shape[1] - padded.shape[1]))
        return torch.stack(vectors)[places], padded[places], lambda: [kept[i] for i in places]

    def states(self, sentences: Sequence[Tensor]) -> list[Tensor]:
        """Each sentence's last layer [pieces and special tokens, E]."""
        first, last = sentences[0].new_tensor([[self.sizes.first_id], [self.sizes.last_id]])
        parts = [sentence.split(self.sizes.positions - 2) for sentence in sentences]
        windows = [torch.cat([first, window, last]) for part in parts for window in part]
        order = sorted(range(len(windows)), key=lambda index: -len(windows[index]))
        found: dict[int, Tensor] = {}
        for group in length_groups([len(windows[index]) for index in order], most_padding=60):
            size = max(1, _PIECES_AT_ONCE // len(windows[order[group.start]]))
            for start in range(group.start, group.stop, size):
                chosen = order[start : min(start + size, group.stop)]
                found |= zip(chosen, self._read([windows[i] for i in chosen]), strict=True)
        in_order = (found[index] for index in range(len(windows)))
        return [torch.cat([next(in_order) for _ in part]) for part in parts]

    def _read(self, windows: list[Tensor]) -> list[Tensor]:
        vectors = self.embedding(pad_sequence(windows, batch_first=True))
        mask = pad_sequence([torch.ones_like(window) for window in windows], batch_first=True)

        def last_layer(inputs: Tensor) -> Tensor:
            types = torch.zeros_like(mask)
            output = self.bert_model(
                inputs_embeds=inputs, attention_mask=mask, token_type_ids=types
            )
            states: Tensor = output.last_hidden_state
            return states

        if vectors.requires_grad and not self.training:  # evidence: twice the time, little memory
            states = checkpoint(last_layer, vectors, use_reentrant=False)
        else:
            states = last_layer(vectors)
        return [row[: len(window)] for row, window in zip(states, windows, strict=True)]
