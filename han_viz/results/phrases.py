"""Which of an explanation's phrases are worth a shade, or a mention."""

from han_viz.results.explanation import Explanation, Phrase
from han_viz.text.language import ENGLISH_FUNCTION_WORDS

NOISE = 0.25
"""In log-odds: it takes 50% to 56%. The words of a plain fact often get this much."""

_NOISE_SHARE = 0.15  # of the strongest phrase
_IDLE_WORDS = ENGLISH_FUNCTION_WORDS - {"no", "not"}
_IDLE_NOISE = 1.0  # a lone "and" or "we" takes up to this much from the words around it


def noise_floor(explanation: Explanation) -> float:
    """The size of evidence under which a phrase gets no shade. It is 0 for the other methods."""
    if not explanation.phrases:
        return 0.0
    strongest = max(abs(phrase.evidence) for phrase in explanation.phrases)
    return max(NOISE, _NOISE_SHARE * strongest)


def is_idle_noise(text: str, phrase: Phrase) -> bool:
    """Whether a phrase is only function words, and too weak to be the model's real reason."""
    words = {*text[phrase.start : phrase.end].lower().split()}
    return abs(phrase.evidence) <= _IDLE_NOISE and words <= _IDLE_WORDS
