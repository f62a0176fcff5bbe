"""Plain explanations of the field's words. The viewer shows one wherever a caption has its word."""

from han_viz.i18n import _


def terms() -> dict[str, str]:
    """By each word as the page's language writes it, its explanation."""
    return {
        _("hop"): _(
            "A hop is one look at the text. SASE takes several at once, and each may rest on "
            "different words."
        ),
        _("log-odds"): _(
            "Log-odds measure how sure the model is, on a scale where effects add up. 0 is "
            "fifty-fifty, +1 is about 73%, and +3 about 95%."
        ),
        _("occlusion"): _(
            "Occlusion deletes one word at a time, and asks the model again to see what it changes."
        ),
        _("gradients"): _(
            "Gradients say how the answer changes as each word is faded in from nothing."
        ),
        _("contribution"): _(
            "A contribution is a word's attention with a sign: what it adds to the answer."
        ),
        "τ": _("τ says whether two rankings agree: 1 for the same order, 0 for unrelated ones."),
    }
