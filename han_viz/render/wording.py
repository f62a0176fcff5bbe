"""How numbers and names are written in every picture."""

from han_viz.i18n import N_, _, label_title
from han_viz.results.explanation import Explanation
from han_viz.results.what_if import struck_words

_ARCHITECTURES = {
    "han": N_("Hierarchical attention network"),
    "sase": N_("Structured self-attentive embedding"),
}
_METHODS = {
    "attention": N_("attention"),
    "phrases": N_("phrases"),
    "contribution": N_("contribution"),
    "occlusion": N_("occlusion"),
    "gradients": N_("gradients"),
}
CAVEAT = N_(
    "Attention shows where a model looked. It does not show which way a word pushed, or how far."
)


def percent(share: float) -> str:
    """A share in percent, never rounded to a certainty that the model does not have."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}"


def signed(value: float, digits: int = 2) -> str:
    """A number with its sign, which is left out if the number rounds to zero."""
    number = f"{value:+.{digits}f}"
    return number.replace("-", "−") if float(number) else number[1:]


def shorten(text: str, most: int) -> str:
    """The text on one line, ending in an ellipsis if it is cut."""
    line = " ".join(text.split())
    return line if len(line) <= most else f"{line[: most - 1]}…"


def token_label(explanation: Explanation, index: int) -> str:
    token = explanation.tokens[index]
    return shorten(explanation.text[token.start : token.end], 16)


def architecture_name(architecture: str | None) -> str:
    name = architecture or ""
    return _(_ARCHITECTURES[name]) if name in _ARCHITECTURES else name


def method_name(method: str) -> str:
    return _(_METHODS[method]) if method in _METHODS else method


def target_name(explanation: Explanation) -> str:
    """What an explanation's evidence is for."""
    label = label_title(explanation.target) if explanation.target else _("the verdict")
    if explanation.against is None:
        return label
    return _("{label} rather than {other}", label=label, other=label_title(explanation.against))


def outside_note(explanation: Explanation) -> str:
    if not explanation.outside_attention:
        return ""
    share = percent(explanation.outside_attention)
    return _("{share} of the attention went to padding or special tokens.", share=share)


def headline(explanation: Explanation) -> str:
    """The model, its verdict and any struck words, in one line."""
    line = explanation.model.name
    if explanation.label is not None:
        sure = explanation.probabilities.get(explanation.label)
        line += f": {label_title(explanation.label)}"
        if sure is not None:
            line += f" ({percent(sure)})"
    if words := struck_words(explanation):
        return _("{verdict}, without “{words}”", verdict=line, words=shorten(" ".join(words), 80))
    return line
