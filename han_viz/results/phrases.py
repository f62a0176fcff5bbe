"""Which of an explanation's phrases are worth a shade, or a mention."""

from han_viz.results.explanation import Explanation

NOISE = 0.25
"""In log-odds: it takes 50% to 56%. The words of a plain fact often get this much."""

_NOISE_SHARE = 0.15  # of the strongest phrase


def noise_floor(explanation: Explanation) -> float:
    """The size of evidence under which a phrase gets no shade. It is 0 for the other methods."""
    if not explanation.phrases:
        return 0.0
    strongest = max(abs(phrase.evidence) for phrase in explanation.phrases)
    return max(NOISE, _NOISE_SHARE * strongest)
