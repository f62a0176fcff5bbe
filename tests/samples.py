"""Texts and small builders that several tests share."""

import json
import random
from html.parser import HTMLParser
from pathlib import Path

from han_viz.results.explanation import Explanation, ModelInfo, Sentence, Token

FROZEN = Path(__file__).parent / "frozen"
ROOT = Path(__file__).parent.parent
AWKWARD = "a<b <!-- x --> <i>ok</i> $5 & $6 **no** 1~2 3~4"
ENGLISH = (
    "We went on a rainy Tuesday. The acting is wonderful, and the ending moved me to tears. "
    "It isn’t short, but I loved the whole of it."
)
KOREAN = "비 오는 화요일에 보러 갔다. 음악은 좋았지만 이야기가 너무 지루했다. 시간이 아깝다."


def reviews(count, seed=0):
    """Rows whose label one word decides."""
    generator = random.Random(seed)
    filler = ["the", "film", "has", "a", "boat", "and", "two", "dogs", "in", "it", "at", "night"]
    for index in range(count):
        label, word = [("good", "lovely"), ("bad", "dreadful")][index % 2]
        words = generator.choices(filler, k=generator.randint(4, 10))
        words.insert(generator.randrange(len(words)), word)
        yield {"text": f"{' '.join(words)}. We saw it {index % 5} times.", "label": label}


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def even_explanation(lengths, hops=0):
    """Sentences of these many words, all "the", under even attention."""
    sentences, tokens, start = [], [], 0
    for index, length in enumerate(lengths):
        sentences.append(Sentence(start, start + 4 * length - 1, 1 / len(lengths)))
        for _ in range(length):
            tokens.append(Token(start, start + 3, index, 1 / length, form="the"))
            start += 4
    return Explanation(
        text="the " * len(tokens),
        model=ModelInfo("even", "sase" if hops else "han", "en"),
        label="yes",
        probabilities={"no": 0.25, "yes": 0.75},
        sentences=tuple(sentences),
        tokens=tuple(tokens),
        hops=((1 / len(tokens),) * len(tokens),) * hops or None,
    )


class Markup(HTMLParser):
    """What a browser without scripts would make of our HTML."""

    def __init__(self, source):
        super().__init__()
        self.tags, self.figure_text = [], ""
        self._in_figure = False
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self._in_figure |= tag == "svg"

    def handle_endtag(self, tag):
        self._in_figure &= tag != "svg"

    def handle_data(self, data):
        if self._in_figure:
            self.figure_text += data
