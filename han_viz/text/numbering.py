"""Many English texts to ids, for when no word will be shown. It makes no object for a word."""

from array import array

import numpy as np
from numpy.typing import NDArray

from han_viz.text.cleaning import clean
from han_viz.text.sentences import Outline, english_starts, sentence_spans
from han_viz.text.vocabulary import Vocabulary
from han_viz.text.words import LONGEST_KEPT, STRETCH, split_stretch

_MOST_KEPT = 100_000  # about 17 MB


class Numbering(dict[str, bytes]):
    """For each stretch that was met, a row for each of its words: id, start, end and initial."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.find = vocabulary.find

    def __missing__(self, stretch: str) -> bytes:
        rows: list[int] = []
        for start, end, forms in split_stretch(stretch):
            rows += self.find(forms), start, end, ord(forms[0][0])
        packed = array("i", rows).tobytes()
        if len(stretch) <= LONGEST_KEPT and len(self) < _MOST_KEPT:
            self[stretch] = packed
        return packed

    def read(self, text: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The ids, and the sentences' lengths, as the tokenizer "english" gives them."""
        text = clean(text)
        parts = STRETCH.split(text)  # spaces and stretches in turn
        packed = [*map(self.__getitem__, parts[1::2])]
        rows = np.frombuffer(b"".join(packed), np.intc).reshape(-1, 4)
        offsets = np.fromiter(map(len, parts), int).cumsum()[:-1:2]
        offsets = offsets.repeat(np.fromiter(map(len, packed), int) // (4 * rows.itemsize))
        starts, ends = ((rows[:, column] + offsets).data for column in (1, 2))
        initials = rows[:, 3].tobytes().decode("utf-32-le")
        spans = sentence_spans(text, Outline(starts, ends, initials), english_starts)
        ids = rows[:, 0].astype(np.int64)
        sentences = [ids[span] for span in spans]
        return np.concatenate([ids[:0], *sentences]), np.fromiter(map(len, sentences), np.int64)
