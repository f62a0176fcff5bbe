"""Leave-one-out for a HAN: deleting a word changes one sentence vector, and no other.

Where a network stops at a length, a deletion lets in the next word or sentence. So the edits are
made on one word and one sentence more than it reads.
"""

from dataclasses import replace
from math import ceil
from typing import NamedTuple

import torch
from torch import Tensor

from han_viz.models.base import Encoded
from han_viz.models.edits import EditedLevel
from han_viz.models.han import Han
from han_viz.progress import OnProgress

_EDITS_AT_ONCE = 600  # their gates stay in the processor's cache
_WORDS_AT_ONCE = 4_000


class _Sentences(NamedTuple):
    vectors: Tensor  # [sentences, 2H]
    edited: Tensor  # [tokens read, 2H], each one's sentence without it
    rows: Tensor  # [tokens read], each one's sentence
    is_alone: Tensor  # [tokens read]


def leave_one_out(han: Han, text: Encoded, on_progress: OnProgress) -> list[Tensor]:
    """Logits of the whole text, without each token that is read, and without each sentence."""
    read = len(text.sentence_lengths)
    vectors, edited, rows, is_alone = _sentences(text, han)
    rows = torch.cat([rows, torch.arange(read, device=rows.device)])
    inputs = torch.cat([edited, vectors[:read]])
    is_deleted = torch.cat([is_alone, is_alone.new_ones(read)])
    counts = torch.where(is_deleted, len(vectors), read)  # of the sentences before the edit
    documents = {
        count: EditedLevel(han.sentences, vectors[:count], rows.new_tensor([count]))
        for count in {read, len(vectors)}
    }
    pooled, done = inputs.new_empty(len(rows), han.sentences.projection.in_features), 0
    for count, document in documents.items():
        for part in _mixed_parts((counts == count).nonzero()[:, 0]):
            pooled[part] = document.pooled(rows[part], (inputs[part], is_deleted[part]))
            done += len(part)
            on_progress(done / len(rows))
    logits = han.head(torch.cat([documents[read].unedited(), pooled]))
    if len(vectors) == 1:
        logits[1:][is_deleted] = 0  # no word is left
    return [logits[0], logits[1:-read], logits[-read:]]


def _mixed_parts(edits: Tensor) -> list[Tensor]:
    """Each part is from all over the text, so that both directions have as much to do."""
    count = ceil(len(edits) / _EDITS_AT_ONCE)
    return [edits[first::count] for first in range(count)]


def _sentences(text: Encoded, han: Han) -> _Sentences:
    device = han.embedding.weight.device
    further = replace(text, truncation=text.truncation.one_further())
    ids, lengths = (part.to(device) for part in further.token_ids)
    is_read, rows = text.is_read[further.owners].to(device), torch.repeat_interleave(lengths)
    edited, whole = han.embedding.weight.new_empty(len(ids), han.words.projection.in_features), []
    ends = lengths.cumsum(0)
    blocks = ends // _WORDS_AT_ONCE  # of whole sentences
    for block in blocks.unique():
        tokens = (blocks[rows] == block).nonzero()[:, 0]
        words = EditedLevel(han.words, han.embedding(ids[tokens]), lengths[blocks == block])
        whole.append(words.unedited())
        for part in _mixed_parts(tokens):
            edited[part] = words.pooled(part - tokens[0])
    has_extra = lengths > (text.truncation.words or len(ids))
    vectors = torch.where(has_extra[:, None], edited[ends - 1], torch.cat(whole))
    return _Sentences(vectors, edited[is_read], rows[is_read], lengths[rows[is_read]] == 1)
