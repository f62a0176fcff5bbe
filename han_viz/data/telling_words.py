"""The words that a model attends to, or that speak for its verdicts, over many texts."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, chain

import torch
from torch import Tensor

from han_viz.data.word_index import dictionary_form
from han_viz.errors import HanVizError
from han_viz.explain.prediction import Target
from han_viz.model import Model, encode, explainer_of
from han_viz.models.base import Encoded
from han_viz.progress import OnProgress, unreported
from han_viz.results.report import TellingWord, WordKind

MOST_TEXTS, _MOST_CHARACTERS = 1_000, 600_000
_TEXTS_AT_ONCE = 50
_TOP_WORDS = 12
_SMOOTHING = 5  # a word's mean is taken as if it had also gone unnoticed this many times

_Weighed = tuple[Encoded, int, Tensor]  # a text, its verdict, and a weight for each token


def telling_words(
    model: Model, texts: Sequence[str], kind: WordKind, on_progress: OnProgress = unreported
) -> list[list[TellingWord]]:
    """For each label, the top words of the texts that it is predicted for, in a fixed sample.

    The model can read each of the texts. Any kind but "attention" ranks by contribution.
    """
    sample = random.Random(0).sample(texts, min(len(texts), MOST_TEXTS))
    lengths_before = accumulate(map(len, sample), initial=0)
    sample = [text for text in sample if next(lengths_before) < _MOST_CHARACTERS]
    weighed = (_attention if kind == "attention" else _contributions)(model, sample)
    weights = [defaultdict[str, list[float]](list) for _label in model.labels]
    holders = [Counter[str]() for _label in model.labels]  # how many texts have each word
    verdicts = Counter[int]()
    for text, verdict, values in weighed:
        words = chain.from_iterable(text.document.sentences)
        tokens = zip(words, text.forms, text.is_read.tolist(), values.tolist(), strict=True)
        forms = set()
        for word, known_form, is_read, value in tokens:
            if known_form and is_read:
                forms.add(form := dictionary_form(word))
                weights[verdict][form].append(value)
        holders[verdict].update(forms)
        verdicts[verdict] += 1
        on_progress(verdicts.total() / len(sample))
    least_weight = 1 if kind == "attention" else 0
    return [
        _top_words(weights[label], holders[label], min(2, verdicts[label]), least_weight)
        for label in range(len(model.labels))
    ]


def _top_words(
    weights: dict[str, list[float]], holders: Counter[str], least_texts: int, least_weight: float
) -> list[TellingWord]:
    ranked = sorted(weights, key=lambda w: -sum(weights[w]) / (len(weights[w]) + _SMOOTHING))
    words = (TellingWord(w, sum(weights[w]) / len(weights[w]), holders[w]) for w in ranked)
    notable = [word for word in words if word.weight > least_weight and word.texts >= least_texts]
    return notable[:_TOP_WORDS]


def _attention(model: Model, texts: Sequence[str]) -> Iterator[_Weighed]:
    """Each token's attention, as a multiple of an even share."""
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        batch = [encode(model, text) for text in texts[start : start + _TEXTS_AT_ONCE]]
        with torch.no_grad():
            outputs = model.classifier.outputs(batch)
        for text, output in zip(batch, outputs, strict=True):
            shares = text.by_token(torch.atleast_2d(output.attention).mean(0))
            yield text, int(output.logits.argmax()), shares * text.read_count


def _contributions(model: Model, texts: Sequence[str]) -> Iterator[_Weighed]:
    """Each token's contribution to the verdict, in the texts whose contributions add up."""
    for text in texts:
        explainer = explainer_of(model, text)
        if not explainer.offers("contribution"):
            raise HanVizError(
                f"{model.name} has no contributions: it does not pool its states by attention. "
                "Ask for the most attended words."
            )
        verdict = explainer.prediction.verdict
        with suppress(HanVizError):
            evidence = explainer.evidence("contribution", Target(verdict))
            yield explainer.prediction.text, verdict, evidence.tokens
