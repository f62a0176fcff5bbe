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


class Favourite(NamedTuple):
    word: str
    times_even: float  # its mean attention, as a multiple of an even share


_found: WeakKeyDictionary[Model, list[list[Favourite]]] = WeakKeyDictionary()


@cache
def sample(language: Language) -> list[str]:
    """Short opinions on films, one sentence each."""
    return Path(__file__).with_name(f"sample-{language}.txt").read_text("utf-8").splitlines()


def favourites(model: Model) -> list[list[Favourite]]:
    """For each hop, or for a HAN's word attention, the words that get the most, best first."""
    if model not in _found:
        _found[model] = _measured(model)
    return _found[model]


@cache
def _documents(tokenizer: Tokenizer, language: Language) -> list[Document]:
    """Each is read as one sentence, so that a HAN's softmax spans all of it, as a SASE's does."""
    return [tokenizer.read(text, "lines") for text in sample(language)]


def _measured(model: Model) -> list[list[Favourite]]:
    classifier = traceable(model.classifier, model.name)
    multiples: defaultdict[str, list[np.ndarray]] = defaultdict(list)  # by form, [hops] each
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for document in _documents(model.tokenizer, model.language):
        with suppress(HanVizError):  # a small vocabulary may know no word of a sentence
            text = encode(model, document)
            trace = trace_of(classifier, text)
            columns = np.atleast_2d(trace["attention"]).T * len(trace.tokens)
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
    for hop in range(classifier.network.config.hops):
        words = [Favourite(word, round(float(mean[hop]), 2)) for word, mean in means.items()]
        words.sort(key=lambda favourite: -favourite.times_even)
        by_hop.append([word for word in words[:_MOST_WORDS] if word.times_even > 1])
    return by_hop
