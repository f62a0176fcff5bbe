"""Leave-one-out for a HAN: deleting a word changes one sentence vector, and no other.

Where a network stops at a length, a deletion lets in the next word or sentence. So the edits are
made on one word and one sentence more than it reads.
"""

from math import ceil
from typing import NamedTuple

import torch
from torch import Tensor

from han_viz.evidence.case import Case, Report
from han_viz.evidence.edits import Level
from han_viz.networks.han import Han, WordAttention

_EDITS_AT_ONCE = 600  # their gates stay in the processor's cache
_WORDS_AT_ONCE = 4_000


class _Sentences(NamedTuple):
    vectors: Tensor  # [sentences, 2H]
    edited: Tensor  # [tokens read, 2H], each one's sentence without it
    rows: Tensor  # [tokens read], each one's sentence
    is_alone: Tensor  # [tokens read]


def suits(case: Case) -> bool:
    config = case.network.config
    one_lstm = config.cell == "lstm" and (config.layers or 1) == config.sentence_layers == 1
    return isinstance(case.network, Han) and one_lstm and not (config.grid or config.bert)


def deleted_scores(case: Case, han: Han, report: Report) -> tuple[Tensor, Tensor, Tensor]:
    """Calibrated scores of the whole text, without each token that is read, and each sentence."""
    level, read = han.sentence_attention, len(case.encoded.sentence_lengths)
    layers = level.encoder, level.sentence_weight, level.sentence_context_weight
    vectors, edited, rows, is_alone = _sentences(case, han)
    rows = torch.cat([rows, torch.arange(read, device=rows.device)])
    inputs = torch.cat([edited, vectors[:read]])
    is_deleted = torch.cat([is_alone, is_alone.new_ones(read)])
    counts = torch.where(is_deleted, len(vectors), read)  # of the sentences before the edit
    documents = {
        count: Level(layers, vectors[:count], rows.new_tensor([count]))
        for count in {read, len(vectors)}
    }
    pooled, done = inputs.new_empty(len(rows), level.sentence_weight.in_features), 0
    for count, document in documents.items():
        for part in _mixed_parts((counts == count).nonzero()[:, 0]):
            pooled[part] = document.pooled(rows[part], (inputs[part], is_deleted[part]))
            done += len(part)
            report(done / len(rows))
    scores = case.calibrated(han.mlp(torch.cat([documents[read].unedited(), pooled])))
    if len(vectors) == 1:
        scores[1:][is_deleted.cpu()] = 0  # no word is left
    return scores[0], scores[1:-read], scores[-read:]


def _mixed_parts(edits: Tensor) -> list[Tensor]:
    """Each from all over the text, so that both directions have as much to do."""
    count = ceil(len(edits) / _EDITS_AT_ONCE)
    return [edits[first::count] for first in range(count)]


def _sentences(case: Case, han: Han) -> _Sentences:
    device, level = han.embedding.weight.device, han.word_attention
    assert isinstance(level, WordAttention)
    layers = level.encoder, level.word_weight, level.context_weight
    is_given = case.reach.one_further().reads(case.text)
    ids, lengths = (part.to(device) for part in case.text.encoded(is_given))
    is_read, rows = case.is_read[is_given].to(device), torch.repeat_interleave(lengths)
    edited, whole = level.embedding.weight.new_empty(len(ids), 2 * han.config.hidden), []
    ends = lengths.cumsum(0)
    blocks = ends // _WORDS_AT_ONCE  # of whole sentences
    for block in blocks.unique():
        tokens = (blocks[rows] == block).nonzero()[:, 0]
        words = Level(layers, level.embedding(ids[tokens]), lengths[blocks == block])
        whole.append(words.unedited())
        for part in _mixed_parts(tokens):
            edited[part] = words.pooled(part - tokens[0])
    has_extra = lengths > (case.reach.words or len(ids))
    vectors = torch.where(has_extra[:, None], edited[ends - 1], torch.cat(whole))
    return _Sentences(vectors, edited[is_read], rows[is_read], lengths[rows[is_read]] == 1)
