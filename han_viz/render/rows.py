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


def whole(explanation: Explanation) -> Page:
    return Page(range(len(explanation.sentences)), range(len(explanation.tokens)))


def pages(explanation: Explanation) -> list[Page]:
    """Whole sentences, few enough that a browser draws them at once."""
    lengths = Counter(token.sentence for token in explanation.tokens)
    found, first_sentence, first_token, token = [], 0, 0, 0
    for sentence in range(len(explanation.sentences)):
        too_long = token + lengths[sentence] - first_token > TOKENS_A_PAGE
        if token > first_token and (too_long or sentence - first_sentence >= SENTENCES_A_PAGE):
            found.append(Page(range(first_sentence, sentence), range(first_token, token)))
            first_sentence, first_token = sentence, token
        token += lengths[sentence]
    return [
        *found,
        Page(range(first_sentence, len(explanation.sentences)), range(first_token, token)),
    ]


def rows(explanation: Explanation, page: Page) -> Iterator[tuple[int, list[Stretch]]]:
    """Each sentence with what follows it. End to end, all rows are exactly the text."""
    starts = [0, *(sentence.start for sentence in explanation.sentences[1:]), len(explanation.text)]
    index = page.tokens.start
    for sentence in page.sentences:
        stretches, cursor = [], starts[sentence]
        while index < page.tokens.stop and explanation.tokens[index].sentence == sentence:
            first, start, end = (
                index,
                explanation.tokens[index].start,
                explanation.tokens[index].end,
            )
            while index < page.tokens.stop and explanation.tokens[index].start < end:
                end = max(end, explanation.tokens[index].end)
                index += 1
            stretches.append(Stretch(explanation.text[cursor:start], ()))
            stretches.append(Stretch(explanation.text[start:end], tuple(range(first, index))))
            cursor = end
        stretches.append(Stretch(explanation.text[cursor : starts[sentence + 1]], ()))
        yield sentence, [stretch for stretch in stretches if stretch.text]
