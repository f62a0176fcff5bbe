"""The text as rows of shaded and plain stretches, and as pages of rows."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from han_viz.results.explanation import Explanation

TOKENS_A_PAGE = 2_000
SENTENCES_A_PAGE = 150


class Stretch(NamedTuple):
    text: str
    tokens: tuple[int, ...]  # none between words; several where morphemes share a syllable


class Page(NamedTuple):
    sentences: range
    tokens: range


def whole(seen: Explanation) -> Page:
    return Page(range(len(seen.sentences)), range(len(seen.tokens)))


def pages(seen: Explanation) -> list[Page]:
    """Whole sentences, few enough that a browser draws them at once."""
    lengths = Counter(token.sentence for token in seen.tokens)
    found, first_sentence, first_token, token = [], 0, 0, 0
    for sentence in range(len(seen.sentences)):
        too_long = token + lengths[sentence] - first_token > TOKENS_A_PAGE
        if token > first_token and (too_long or sentence - first_sentence >= SENTENCES_A_PAGE):
            found.append(Page(range(first_sentence, sentence), range(first_token, token)))
            first_sentence, first_token = sentence, token
        token += lengths[sentence]
    return [*found, Page(range(first_sentence, len(seen.sentences)), range(first_token, token))]


def rows(seen: Explanation, page: Page) -> Iterator[tuple[int, list[Stretch]]]:
    """Each sentence with what follows it. End to end, all rows are exactly the text."""
    starts = [0, *(sentence.start for sentence in seen.sentences[1:]), len(seen.text)]
    index = page.tokens.start
    for sentence in page.sentences:
        stretches, cursor = [], starts[sentence]
        while index < page.tokens.stop and seen.tokens[index].sentence == sentence:
            first, start, end = index, seen.tokens[index].start, seen.tokens[index].end
            while index < page.tokens.stop and seen.tokens[index].start < end:
                end = max(end, seen.tokens[index].end)
                index += 1
            stretches.append(Stretch(seen.text[cursor:start], ()))
            stretches.append(Stretch(seen.text[start:end], tuple(range(first, index))))
            cursor = end
        stretches.append(Stretch(seen.text[cursor : starts[sentence + 1]], ()))
        yield sentence, [stretch for stretch in stretches if stretch.text]
