"""How numbers and names are written in every picture."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import regex

from han_viz.i18n import N_, _, label_title, ngettext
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
_PUNCTUATION = regex.compile(r"\p{P}+")
_MOST_REASONS, _NOTABLE = 2, 0.2  # on each side; and as a share of the strongest word's evidence


def percent(share: float) -> str:
    """Never rounded to a certainty that the model does not have."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}"


def signed(value: float, digits: int = 2) -> str:
    number = f"{value:+.{digits}f}"
    return number.replace("-", "−") if float(number) else number[1:]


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
    name = architecture or ""
    return _(_ARCHITECTURES[name]) if name in _ARCHITECTURES else name


def method_name(method: str) -> str:
    return _(_METHODS[method]) if method in _METHODS else method


def target_name(explanation: Explanation) -> str:
    """What its evidence is for."""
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
    line = explanation.model.name
    if explanation.label is not None:
        sure = explanation.probabilities.get(explanation.label)
        line += f": {label_title(explanation.label)}{'' if sure is None else f' ({percent(sure)})'}"
    if words := struck_words(explanation):
        return _("{verdict}, without “{words}”", verdict=line, words=shorten(" ".join(words), 80))
    return line


def reasons(explanation: Explanation, stress: Callable[[str], str] = "“{}”".format) -> str:
    """The evidence in one plain line. `stress` marks each of the user's words."""
    totals = _evidence_by_word(explanation)
    least = _NOTABLE * max(map(abs, totals.values()), default=0)
    ranked = sorted(totals, key=lambda word: -abs(totals[word]))
    sides = [[w for w in ranked if sign * totals[w] > least][:_MOST_REASONS] for sign in (1, -1)]
    pro, con = (_listed([stress(shorten(word, 30)) for word in side]) for side in sides)
    label = target_name(explanation)
    if not pro:
        first = _("No word speaks clearly for {label}.", label=label)
    elif explanation.target == explanation.label and explanation.against is None:
        first = _("Mostly {label} because of {words}.", label=label, words=pro)
    else:
        first = _("For {label}: {words}.", label=label, words=pro)
    if not con:
        return first
    second = ngettext("{words} speaks against.", "{words} speak against.", len(sides[1]), words=con)
    return f"{first} {second}"


def _listed(words: Sequence[str]) -> str:
    return (
        _("{first} and {second}", first=words[0], second=words[1]) if words[1:] else "".join(words)
    )


def _evidence_by_word(explanation: Explanation) -> dict[str, float]:
    """Tokens that touch are one word, as in 맛있었어요 and won't. Punctuation is no reason."""
    words: list[tuple[int, int, float]] = []
    for token in explanation.tokens:
        start, value = token.start, token.evidence or 0
        if token.read and not _PUNCTUATION.fullmatch(explanation.text, start, token.end):
            if words and start <= words[-1][1]:
                start, value = words[-1][0], value + words.pop()[2]
            words.append((start, token.end, value))
    totals: defaultdict[str, float] = defaultdict(float)
    for start, end, value in words:
        totals[explanation.text[start:end]] += value
    return totals
