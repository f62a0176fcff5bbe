"""Small explanations with known numbers, and readers of the files that are drawn from them."""

import json
import re
from dataclasses import replace
from xml.etree import ElementTree

from han_viz.results.explanation import Explanation, ModelInfo, Phrase, Sentence, Token

SVG = "{http://www.w3.org/2000/svg}"
SENTIMENTS = {"negative": 0.2, "neutral": 0.1, "positive": 0.7}


def spoken(*sentences, name="mine", probabilities=SENTIMENTS, hops=0, **fields):
    """An explanation of these sentences. Attention grows from each word to the next."""
    text, spans, tokens = " ".join(sentences), [], []
    for index, sentence in enumerate(sentences):
        start = spans[-1].end + 1 if spans else 0
        spans.append(Sentence(start, start + len(sentence), 1 / len(sentences)))
        words = [*re.finditer(r"\S+", sentence)]
        for place, word in enumerate(words, 1):
            weight = 2 * place / (len(words) * (len(words) + 1))
            tokens.append(
                Token(start + word.start(), start + word.end(), index, weight, None, word[0])
            )
    sharp = [tuple(float(at == hop) for at in range(len(tokens))) for hop in range(hops)]
    return Explanation(
        text=text,
        model=ModelInfo(name, "sase" if hops else "han", "en"),
        label=max(probabilities, key=probabilities.get),
        probabilities=probabilities,
        sentences=tuple(spans),
        tokens=tuple(tokens),
        hops=tuple(sharp) or None,
        **fields,
    )


def with_phrases(explanation, evidence, target="positive", against="negative"):
    """`evidence` gives some phrases of the text their numbers."""
    starts = {phrase: explanation.text.index(phrase) for phrase in evidence}
    phrases = [Phrase(starts[each], starts[each] + len(each), evidence[each]) for each in evidence]

    def part(token):
        for phrase in phrases:
            if phrase.start <= token.start < phrase.end:
                return phrase.evidence / len(explanation.text[phrase.start : phrase.end].split())
        return 0.0

    return replace(
        explanation,
        method="phrases",
        target=target,
        against=against,
        phrases=tuple(phrases),
        tokens=tuple(replace(token, evidence=part(token)) for token in explanation.tokens),
    )


def with_marks(explanation, **by_word):
    """Changes the tokens of these words, as in `zzz={"known": False}`."""
    tokens = (replace(token, **by_word.get(token.form, {})) for token in explanation.tokens)
    return replace(explanation, tokens=tuple(tokens))


def review(**fields):
    explanation = spoken("The soup was not bad", "It came very late", **fields)
    return with_phrases(explanation, {"soup": 0.05, "not bad": 2.0, "very late": -1.0})


def svg_words(svg):
    return [
        each
        for each in ElementTree.fromstring(svg).iter(f"{SVG}text")
        if each.get("class") == "word"
    ]


def svg_text(svg):
    return " ".join(" ".join(ElementTree.fromstring(svg).itertext()).split())


def svg_shades(svg):
    """The fill and the opacity of each shaded word or phrase."""
    rectangles = ElementTree.fromstring(svg).iter(f"{SVG}rect")
    shaded = (each for each in rectangles if each.get("fill-opacity"))
    return [(each.get("fill"), float(each.get("fill-opacity"))) for each in shaded]


def viewer_content(html):
    """The drawing and the view that a page or a notebook's output hands to the viewer."""
    return json.loads(re.search("data-content='(.*?)'", html)[1])
