"""The lengths at which people's programs cut and pad a text, for the search to try."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from han_viz.importing.handlings import Ids
from han_viz.importing.settings import Given
from han_viz.limits import MAX_GRID
from han_viz.models.assembled.layout import Choices, Padding
from han_viz.models.assembled.network import Extent

_POWERS = (16, 32, 64, 128, 256, 512, 1024)
_TEXT_LENGTHS = sorted({*range(3, 65), *range(70, 300, 10), *range(300, 1001, 50), 75, *_POWERS})
_SENTENCE_LENGTHS = sorted({*range(5, 55, 5), 60, 70, 75, 80, 100, 120, 150, 200, *_POWERS[:5]})
_SENTENCE_COUNTS = (5, 8, 10, 12, 15, 16, 20, 25, 30, 32, 40, 50)
_LONGEST_ODD_CUT = 300


class Shape(NamedTuple):
    sentences: int
    words: int  # of the longest sentence


def shape_of(texts: Sequence[Ids]) -> Shape:
    """The smallest grid that holds each of the texts."""
    lengths = [len(sentence) for text in texts for sentence in text]
    return Shape(max(map(len, texts), default=0), max(lengths, default=0))


class _Limit(NamedTuple):
    length: int | None
    is_padded_to: bool


class Lengths:
    """The extents that a network may have, within what the user gave."""

    def __init__(self, given: Given, by_sentences: bool, padding_rows: Sequence[int]) -> None:
        self.given, self.by_sentences, self.padding_rows = given, by_sentences, padding_rows
        self._usual_words = _SENTENCE_LENGTHS if by_sentences else _TEXT_LENGTHS

    def as_given(self, choices: Choices, shape: Shape) -> list[Extent]:
        """The extents with no length but those that were given."""
        widths = _limits(self.given.max_words, (), shape.words)
        heights = _limits(self.given.max_sentences, (), shape.sentences)
        return [*self._extents(choices, shape, widths, heights, rare=True)]

    def searched(self, choices: Choices, shape: Shape, rare: bool) -> list[Extent]:
        """The other extents that change a text of this shape, the narrowest first."""
        counts = _SENTENCE_COUNTS if self.by_sentences else ()
        widths = _limits(self.given.max_words, self._usual_words, shape.words)
        heights = _limits(self.given.max_sentences, counts, shape.sentences)
        tried = set(self.as_given(choices, shape))
        return [e for e in self._extents(choices, shape, widths, heights, rare) if e not in tried]

    def _extents(
        self,
        choices: Choices,
        shape: Shape,
        widths: Sequence[_Limit],
        heights: Sequence[_Limit],
        rare: bool,
    ) -> Iterator[Extent]:
        for width, height in product(widths, heights):
            is_fixed = width.is_padded_to or height.is_padded_to
            if choices.mask == "both" and is_fixed:
                continue  # padding that is masked changes nothing
            if choices.mask != "both" and not (is_fixed or self.by_sentences):
                continue  # one text alone has no padding
            if is_fixed and (width.length or 1) * (height.length or 1) > MAX_GRID:
                continue
            for padding in self._paddings(choices, rare):
                fixed = {
                    "to_max_words": width.is_padded_to,
                    "to_max_sentences": height.is_padded_to,
                }
                extent = Extent(height.length, width.length, padding.model_copy(update=fixed))
                yield extent
                if not self.by_sentences and shape.words > (width.length or shape.words):
                    yield _from_the_other_end(extent)

    def _paddings(self, choices: Choices, rare: bool) -> Iterator[Padding]:
        if choices.mask in ("both", "encoder"):  # the encoder never reads it
            yield Padding(id=self.padding_rows[0])
            return
        for row in self.padding_rows[: 3 if rare else 1]:
            yield Padding(id=row)
            if rare or not self.by_sentences:  # Keras pads on the left, and keeps a text's end
                yield Padding(id=row, side="left", keeps_end=not self.by_sentences)

    def cuts(self, extent: Extent, shape: Shape, matched: Shape) -> Iterator[list[Extent]]:
        """Other limits that would change a longer text, in groups from the likeliest on.

        They leave texts as large as `matched` as they are under `extent`.
        """
        widths: list[int | None] = []
        heights: list[int | None] = []
        if self.given.max_words is None and not extent.padding.to_max_words:
            widths = _other_limits(extent.max_words, matched.words, shape.words)
        if self.given.max_sentences is None and not extent.padding.to_max_sentences:
            heights = _other_limits(extent.max_sentences, matched.sentences, shape.sentences)
        usual = [width for width in widths if width is None or width in self._usual_words]
        odd = [w for w in widths if w and w not in usual and w <= _LONGEST_ODD_CUT]
        if not self.by_sentences:
            yield [_from_the_other_end(extent)]
            for group in (usual, odd):
                extents = [extent._replace(max_words=width) for width in group]
                yield extents
                yield [*map(_from_the_other_end, extents)]
            return
        yield [extent._replace(max_words=width) for width in usual]
        yield [extent._replace(max_sentences=height) for height in heights[:_LONGEST_ODD_CUT]]
        yield [extent._replace(max_words=width) for width in odd]
        counts = [height for height in heights if height in _SENTENCE_COUNTS]
        yield [Extent(*pair, extent.padding) for pair in product(counts, usual)]


def _limits(given: int | None, usual: Sequence[int], longest: int) -> list[_Limit]:
    if given == 0:
        return [_Limit(None, False)]
    if given:
        return [_Limit(given, False), _Limit(given, True)]
    limits = [_Limit(None, False)]
    for length in usual:
        if length < longest:
            limits.append(_Limit(length, False))
        limits.append(_Limit(length, True))
    return limits


def _other_limits(limit: int | None, matched: int, longest: int) -> list[int | None]:
    if limit is not None and limit < matched:
        return []  # an earlier text was cut there, and gave the right numbers
    others = [None, *range(max(1, matched), longest)]
    return [other for other in others if other != limit]


def _from_the_other_end(extent: Extent) -> Extent:
    keeps_end = not extent.padding.keeps_end
    return extent._replace(padding=extent.padding.model_copy(update={"keeps_end": keeps_end}))
