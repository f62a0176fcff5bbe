"""A HAN with a BERT in place of the embedding and the words' LSTM.

T word pieces, S sentences, E numbers in a state.
"""

import os
from collections.abc import Sequence
from types import ModuleType
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint

from han_viz.errors import HanVizError
from han_viz.models.han import Attended, HanOutput, Level
from han_viz.models.layers import (
    BertSizes,
    Head,
    NetworkConfig,
    attention_scores,
    rows_and_steps,
    softmax_within,
    weighted_sums,
)
from han_viz.models.lstm import BiLSTM, length_groups, packed_states_end_to_end

_PIECES_AT_ONCE = 2_000


def import_transformers() -> ModuleType:
    # Otherwise, loading a .bin model asks the Hub to open a pull request on its repository.
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
    try:
        import transformers
    except ImportError as error:
        raise HanVizError(
            "A BERT word encoder needs the transformers package. In the han-viz folder, run: "
            'pip install ".[bert]"'
        ) from error
    return cast(ModuleType, transformers)


def _new_bert(config: NetworkConfig, sizes: BertSizes) -> nn.Module:
    """An untrained BERT, built from sizes alone, so that nothing is fetched or named."""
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


def attend(states: Tensor, lengths: Tensor, projection: nn.Linear, context: nn.Linear) -> Attended:
    """A HAN's word attention over a BERT's states [T, E]."""
    scores = attention_scores(states, projection, context)[:, 0]
    attention = softmax_within(scores, lengths)
    return Attended(states, scores, attention, weighted_sums(states, attention, lengths))


class BertLevel(nn.Module):
    """Each sentence is read alone, as [CLS] ... [SEP], and those two are attended to as well.

    One that is longer than the BERT's window is read in several, and attended to as a whole.
    """

    def __init__(self, config: NetworkConfig, sizes: BertSizes) -> None:
        super().__init__()
        self.sizes = sizes
        self.bert_model = _new_bert(config, sizes)
        self.projection = nn.Linear(config.embedding, sizes.word_attention or config.attention)
        self.context = nn.Linear(self.projection.out_features, 1)

    @property
    def embedding(self) -> nn.Embedding:
        return cast(nn.Embedding, self.bert_model.get_submodule("embeddings.word_embeddings"))

    def forward(self, ids: Tensor, lengths: Tensor) -> Attended:
        """Attends to ids [T]. Only the pooled vectors hold anything of the special tokens."""
        # The texts of a leave-one-out batch have most of their sentences in common.
        sentences = [tuple(sentence.tolist()) for sentence in ids.cpu().split(lengths.tolist())]
        numbers = {sentence: number for number, sentence in enumerate(dict.fromkeys(sentences))}
        states = self.states([ids.new_tensor(sentence) for sentence in numbers])
        counts = ids.new_tensor([len(each) for each in states])
        distinct = attend(torch.cat(states), counts, self.projection, self.context)

        chosen = ids.new_tensor([numbers[sentence] for sentence in sentences])
        rows, steps = rows_and_steps(lengths)
        special_tokens_before = 1 + 2 * (steps // (self.sizes.positions - 2))
        places = (counts.cumsum(0) - counts)[chosen[rows]] + steps + special_tokens_before
        return Attended(
            distinct.states[places],
            distinct.scores[places],
            distinct.attention[places],
            distinct.pooled[chosen],
        )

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


class _BiGRU(nn.GRU):
    def __init__(self, inputs: int, hidden: int, layers: int) -> None:
        super().__init__(inputs, hidden, layers, bidirectional=True)

    def states_end_to_end(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        return packed_states_end_to_end(self, inputs, lengths)


class BertHan(nn.Module):
    """Above its words, it is a `Han`, and it is called as one."""

    def __init__(self, config: NetworkConfig, sizes: BertSizes) -> None:
        super().__init__()
        self.config = config
        self.words = BertLevel(config, sizes)
        self.dropout = nn.Dropout(config.dropout)
        self.sentences = Level(config.embedding, config.hidden, config.attention)
        if (sizes.sentence_cell, sizes.sentence_layers) != ("lstm", 1):  # only in an import
            encoder = BiLSTM if sizes.sentence_cell == "lstm" else _BiGRU
            self.sentences.add_module(
                "encoder", encoder(config.embedding, config.hidden, sizes.sentence_layers)
            )
        self.head = Head(2 * config.hidden, config)

    @property
    def embedding(self) -> nn.Embedding:
        return self.words.embedding

    def forward(self, ids: Tensor, sentence_lengths: Tensor, document_lengths: Tensor) -> HanOutput:
        words = self.words(ids, sentence_lengths)
        sentences = self.sentences(self.dropout(words.pooled), document_lengths)
        no_embeddings = words.pooled.new_empty(len(ids), 0)  # they stay inside the BERT
        return HanOutput(no_embeddings, words, sentences, self.head(sentences.pooled))
