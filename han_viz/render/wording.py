"""How numbers and names are written in every picture."""

from han_viz.results.explanation import Explanation

_ARCHITECTURES = {
    "han": "Hierarchical attention network",
    "sase": "Structured self-attentive embedding",
}
CAVEAT = (
    "Attention shows where a model looked. It does not show which way a word pushed, or how far."
)


def percent(share: float) -> str:
    """Never rounded to a certainty that the model does not have."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}"


def signed(log_odds: float) -> str:
    return f"{log_odds:+z.2f}".replace("-", "−") if abs(log_odds) >= 0.005 else "0.00"


def shorten(text: str, most: int) -> str:
    """On one line, ending in an ellipsis if it is cut."""
    line = " ".join(text.split())
    return line if len(line) <= most else f"{line[: most - 1]}…"


def token_label(explanation: Explanation, index: int) -> str:
    token = explanation.tokens[index]
    return shorten(explanation.text[token.start : token.end], 16)


def label_width(label: str) -> int:
    """About how many pixels it takes in a 12-pixel font."""
    return sum(7 if character.isascii() and not character.isupper() else 12 for character in label)


def architecture_name(architecture: str | None) -> str:
    return _ARCHITECTURES.get(architecture or "", architecture or "")


def outside_note(explanation: Explanation) -> str:
    if not explanation.outside_attention:
        return ""
    share = percent(explanation.outside_attention)
    return f"{share} of the attention went to padding or special tokens."


def headline(explanation: Explanation) -> str:
    if explanation.label is None:
        return explanation.model.name
    sure = explanation.probabilities.get(explanation.label)
    verdict = f"{explanation.model.name}: {explanation.label}"
    return verdict if sure is None else f"{verdict} ({percent(sure)})"
