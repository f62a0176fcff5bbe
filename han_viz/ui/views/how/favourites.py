"""The words that each hop favours, over the sample sentences beside this file."""

from collections import Counter, defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from han_viz.errors import HanVizError
from han_viz.explain.trace import trace_of, traceable
from han_viz.model import Model, encode
from han_viz.text.document import Document, Tokenizer
from han_viz.text.language import Language

FEWEST_USES = 2
_MOST_WORDS = 8
_USUAL = 0.75  # of the texts


class Favourite(NamedTuple):
    word: str
    times_even: float  # its mean attention, as a multiple of an even share


class Liking(NamedTuple):
    """What one hop favours."""

    words: list[Favourite]  # best first
    place: int  # of its top word in most texts: 1 is the first, -1 the last; 0 if it varies


_found: WeakKeyDictionary[Model, list[Liking]] = WeakKeyDictionary()


@cache
def sample(language: Language) -> list[str]:
    """Short opinions on films, one sentence each."""
    return Path(__file__).with_name(f"sample-{language}.txt").read_text("utf-8").splitlines()


def favourites(model: Model) -> list[Liking]:
    """For each hop, or for a HAN's word attention, what gets the most."""
    if model not in _found:
        _found[model] = _measured(model)
    return _found[model]


@cache
def _documents(tokenizer: Tokenizer, language: Language) -> list[Document]:
    """Each is read as one sentence, so that a HAN's softmax spans all of it, as a SASE's does."""
    return [tokenizer.read(text, "lines") for text in sample(language)]


def _measured(model: Model) -> list[Liking]:
    classifier = traceable(model.classifier, model.name)
    multiples: defaultdict[str, list[np.ndarray]] = defaultdict(list)  # by form, [hops] each
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    places: list[Counter[int]] = [Counter() for _ in range(classifier.network.config.hops)]
    for document in _documents(model.tokenizer, model.language):
        with suppress(HanVizError):  # a small vocabulary may know no word of a sentence
            text = encode(model, document)
            trace = trace_of(classifier, text)
            columns = np.atleast_2d(trace["attention"]).T * len(trace.tokens)
            for counts, top in zip(places, columns.argmax(0).tolist(), strict=True):
                counts.update([top + 1, top - len(columns)])
            for index, token, column in zip(text.owners, trace.tokens, columns, strict=True):
                if form := text.forms[int(index)]:
                    multiples[form].append(column)
                    spellings[form][token.lower()] += 1
    means = {
        spellings[form].most_common(1)[0][0]: np.mean(uses, axis=0)
        for form, uses in multiples.items()
        if len(uses) >= FEWEST_USES
    }
    by_hop = []
    for hop, counts in enumerate(places):
        words = [Favourite(word, round(float(mean[hop]), 2)) for word, mean in means.items()]
        words.sort(key=lambda favourite: -favourite.times_even)
        usual = [place for place, count in counts.items() if count > _USUAL * counts.total() / 2]
        best = [word for word in words[:_MOST_WORDS] if word.times_even > 1]
        by_hop.append(Liking(best, usual[0] if usual else 0))
    return by_hop
