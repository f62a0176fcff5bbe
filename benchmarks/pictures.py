"""How good a model's attention is to look at. pretrained/README.md defines each figure."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

import regex

from han_viz import Explanation, Model
from han_viz.data.corpus import Row
from han_viz.data.faithfulness import is_marked, rationales
from han_viz.explain.deletion import comprehensiveness_and_sufficiency, ranked
from han_viz.model import explainer_of
from han_viz.results.explanation import shares
from han_viz.results.faithfulness import average_precision
from han_viz.results.measures import hop_overlap
from han_viz.text.analysers import okt

SENTENCES = tomllib.loads(Path(__file__).with_name("sentences.toml").read_text("utf-8"))
_PUNCTUATION = regex.compile(r"\p{P}+")


def buried_opinion(model: Model, by_language: Mapping[str, Mapping[str, list[str]]]) -> float:
    written = by_language[model.language]
    neutral, hits = written["neutral"], []
    for number, opinion in enumerate(written["positive"] + written["negative"]):
        for place in range(4):
            sentences = [neutral[(number * 5 + place + 3 * k) % len(neutral)] for k in range(3)]
            sentences.insert(place, opinion)
            explanation = model.explain(" ".join(sentences))
            top = max(explanation.sentences, key=lambda sentence: sentence.attention)
            hits.append(explanation.text[top.start : top.end] in opinion)
    return fmean(hits)


def everyday_mistakes(model: Model, part: str) -> tuple[list[str], int]:
    """The short sentences that it gets wrong, and out of how many."""
    written = SENTENCES[part][model.language]
    pairs = [(text, label) for label in model.labels for text in written[f"everyday_{label}"]]
    return [text for text, label in pairs if model.explain(text).label != label], len(pairs)


def mean_hop_overlap(explanations: Sequence[Explanation]) -> float:
    long = [explanation for explanation in explanations if len(explanation.tokens) >= 20]
    return fmean(hop_overlap(explanation.hops or ()) or 0 for explanation in long)


def idle_shares(explanations: Sequence[Explanation]) -> tuple[float, float]:
    """The shares of attention, and of tokens, that go to punctuation, articles and particles."""
    attention, tokens = [], []
    for explanation in explanations:
        particles = _particles(explanation.text) if explanation.model.language == "ko" else set()
        idle = [
            token.start in particles or word in ("a", "an", "the") or _PUNCTUATION.fullmatch(word)
            for token in explanation.tokens
            for word in [explanation.text[token.start : token.end].lower()]
        ]
        attention.append(
            sum(share for share, i in zip(shares(explanation), idle, strict=True) if i)
        )
        tokens.append(fmean(map(bool, idle)))
    return fmean(attention), fmean(tokens)


def _particles(text: str) -> set[int]:
    starts = set()
    for run in regex.finditer(r"[가-힣]+", text):
        start = run.start()
        for surface, tag in okt().pos(run[0]):
            if tag == "Josa":
                starts.add(start)
            start += len(surface)
    return starts


def comprehensiveness(model: Model, texts: Sequence[str]) -> float:
    explainers = (explainer_of(model, text) for text in texts)
    return fmean(
        comprehensiveness_and_sufficiency(explainer.prediction, shares(explainer.explanation))[0]
        for explainer in explainers
    )


def agreement(model: Model, rows: Sequence[Row], column: int) -> float:
    found = []
    for row in rows:
        explainer = explainer_of(model, row.text)
        marked = is_marked(explainer.explanation, rationales(row, column, "The file"))
        found.append(
            average_precision(
                marked[ranked(explainer.prediction.text, shares(explainer.explanation))].tolist()
            )
        )
    return fmean(value for value in found if value is not None)
