"""A transformer's word pieces, tied to the user's words."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import torch

from han_viz.errors import HanVizError
from han_viz.models.base import Encoded, sentence_indices
from han_viz.models.bert import import_transformers
from han_viz.text.document import Document
from han_viz.text.words import Word


class _Piece(NamedTuple):
    id: int
    start: int
    end: int


class WordPieces:
    """A transformer's own tokenizer cuts the text. Words that share a piece become one."""

    def __init__(self, definition: str, rows: int, unknown_id: int | None) -> None:
        import_transformers()
        from tokenizers import Tokenizer

        self.rows, self.unknown_id = rows, unknown_id
        try:
            self.tokenizer: Any = Tokenizer.from_str(definition)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in its Rust is no Exception
            raise _unusable(error) from error
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # a typed [SEP] is text

    def look_up(self, document: Document) -> Encoded:
        """Each sentence is cut alone."""
        text = document.text
        cuts = [self._cut(text, words[0].start, words[-1].end) for words in document.sentences]
        return self._encoded(document, cuts)

    def look_up_whole(self, document: Document) -> Encoded:
        """The text is cut at once, with whatever lies between its sentences."""
        ends = [words[-1].end for words in document.sentences]
        pieces: list[list[_Piece]] = [[] for _ in ends]
        for piece in self._cut(document.text, 0, len(document.text)):
            pieces[min(bisect_right(ends, piece.start), len(ends) - 1)].append(piece)
        return self._encoded(document, pieces)

    def _cut(self, text: str, start: int, end: int) -> list[_Piece]:
        try:
            cut = self.tokenizer.encode(text[start:end], add_special_tokens=False)
        except Exception as error:  # the library raises no finer kind
            raise _unusable(error) from error
        spans = zip(cut.ids, cut.offsets, strict=True)
        return [_Piece(piece, start + first, start + last) for piece, (first, last) in spans]

    def _encoded(self, document: Document, cuts: Sequence[Sequence[_Piece]]) -> Encoded:
        sentences, forms = [], list[str | None]()
        ids, owners = list[int](), list[int]()
        for sentence, cut in zip(document.sentences, cuts, strict=True):
            words = _tied(document.text, sentence, cut)
            sentences.append([word for word, _ in words])
            for _, pieces in words:
                owners += [len(forms)] * len(pieces)
                ids += pieces
                is_known = pieces and self.unknown_id not in pieces
                forms.append(
                    " ".join(map(self.tokenizer.id_to_token, pieces)) if is_known else None
                )
        if max(ids, default=0) >= self.rows:
            raise _unusable("it has more word pieces than the network")
        joined = Document(document.text, tuple(sentences))
        numbers = torch.tensor(ids).long(), torch.tensor(owners).long()
        return Encoded(joined, forms, sentence_indices(joined), *numbers, in_pieces=True)


def _tied(text: str, words: Sequence[Word], cut: Sequence[_Piece]) -> list[tuple[Word, list[int]]]:
    starts, ends = [word.start for word in words], [word.end for word in words]
    owned: list[list[int]] = [[] for _ in words]
    joined = set[int]()  # to the word before
    for piece, start, end in cut:
        first = min(bisect_right(ends, start), len(words) - 1)
        owned[first].append(piece)
        joined.update(range(first + 1, bisect_left(starts, end)))
    cuts = [index for index in range(len(words) + 1) if index not in joined]
    return [
        (
            Word(start, end, (text[start:end],)),
            [piece for pieces in owned[first:last] for piece in pieces],
        )
        for first, last in pairwise(cuts)
        for start, end in [(words[first].start, words[last - 1].end)]
    ]


def _unusable(cause: object) -> HanVizError:
    return HanVizError(
        f"The model's tokenizer cannot be used ({str(cause)[:200]}). Train or import it again."
    )
