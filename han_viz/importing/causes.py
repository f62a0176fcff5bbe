"""Why no way to run a file's weights gives the user's numbers: the likeliest cause, in words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.importing.examples import Example
from han_viz.importing.fitting import Fitted
from han_viz.importing.probes import TOPICS
from han_viz.importing.proposal import korean_shares
from han_viz.importing.recognition import Recognised, other_routes
from han_viz.text.language import Language

_START = re.compile(r"(?i)[<\[](?:s|bos|sos|start|cls|go|eos|end)[>\]]|[SBE]OS|xxbos")
_PIECE = re.compile(r"(?:##|▁|Ġ).+|.+(?:@@|</w>)")
_STEMS = ("movi", "veri", "becaus", "onli", "realli", "stori", "servic", "peopl", "littl", "tri")
_COMMONEST = {"en": ("the", "a", "and", "is"), "ko": ("이", "은", "는", "가", "를", "에")}
_LONGEST_QUOTE = 60


class Failure(NamedTuple):
    """What a search that found nothing has learnt."""

    failed: Example | None  # the first that was missed by a network which gave those before it
    topic: str  # what that example is about, if we know: one of TOPICS
    by_sentences: bool
    is_mended: bool  # an example holds markup or mojibake, which we never read as it stands
    is_out_of_work: bool
    needs_no_vocabulary: bool  # texts of unknown words alone came out right
    missing_analyser: str
    unused: list[str]  # tensors without a role in the likeliest wiring


def explained(
    found: Recognised, words: Fitted, language: Language, failure: Failure
) -> HanVizError:
    """The refusal, with what went wrong and what to do."""
    name = found.file_name
    if failure.failed:
        opening = _(
            "The network of {name} gives your numbers for some texts, but not for “{text}”.",
            name=name,
            text=_quoted(failure.failed),
        )
        cause = _in_the_text(words, language, failure)
    else:
        opening = _("No way that we know to run {name} gives those numbers.", name=name)
        cause = _in_the_model(words, language, failure)
    return HanVizError(f"{opening} {failure.missing_analyser or cause} {other_routes()}")


def _in_the_text(words: Fitted, language: Language, failure: Failure) -> str:
    if sign := other_kind_of_word(words):
        return sign
    if failure.topic == "common" or _lacks_the_commonest(words, language):
        return _stop_words()
    if failure.is_mended:
        return _mended()
    if failure.topic == "long":
        return _(
            "Your code seems to cut a long text at a length that we did not try, or in another "
            "way. Give the words and the sentences that it reads."
        )
    if failure.topic == "unknown":
        return _(
            "Your code gives unknown words a row that we did not try, or cuts them into pieces. "
            "Give the row for unknown words."
        )
    if failure.topic == "endings":
        return _(
            "Your code seems to stem or respell words, or to keep only some parts of speech. "
            "Give its tokenizer if we have it, and any tags that it leaves out as stop words."
        )
    if failure.topic:
        cause = _(
            "Your code treats {topic} in a way that we did not try. Give its tokenizer as a "
            "regular expression, and the characters that it deletes or blanks.",
            topic=_(TOPICS[failure.topic]),
        )
        if failure.by_sentences and failure.topic in ("sentences", "punctuation", "digits"):
            cause += " " + _("Or it keeps sentences without words, which we always skip.")
        return cause
    return _(
        "Your code seems to cut that text into other words or sentences than we do, or to leave "
        "some out. The lines that we give show in what."
    )


def _in_the_model(words: Fitted, language: Language, failure: Failure) -> str:
    if sign := other_kind_of_word(words):
        return sign
    if failure.needs_no_vocabulary:
        return _(
            "Texts of unknown words alone come out right, so the network is as we read it, and "
            "the vocabulary is not its own. Give the one of the same training run."
        )
    if words.doubt:
        return words.doubt
    if start := next(filter(_START.fullmatch, words.forms[:10] + words.forms[-10:]), None):
        return _(
            "The vocabulary has {token}, so your code probably adds such a token to each text, "
            "which an imported model cannot do.",
            token=start,
        )
    if _lacks_the_commonest(words, language):
        return _stop_words()
    if failure.is_mended:
        return _mended()
    if failure.is_out_of_work:
        return _(
            "The network is too large for us to try everything. Give the lengths that it reads, "
            "or 0 for none, and its tokenizer."
        )
    if failure.unused:
        return _(
            "The likeliest cause is a layer that we do not have: we found no use for {keys}.",
            keys=", ".join(key[:60] for key in failure.unused[:4]),
        )
    return _(
        "The likeliest causes, in order: a vocabulary or weights from another training run; a "
        "missing model.eval(); a step in forward that we do not have, or no attention at all; "
        "padding to an unusual length, which you can give."
    )


def other_kind_of_word(words: Fitted) -> str:
    """Why none of our tokenizers can make this vocabulary's words, or nothing if one may."""
    known = set(words.forms)
    if sum(bool(_PIECE.fullmatch(form)) for form in known) > len(known) / 20:
        return _("The vocabulary holds pieces of words, which none of our tokenizers makes.")
    if len(stems := [stem for stem in _STEMS if stem in known]) > 2 and "really" not in known:
        return _(
            "The vocabulary holds stems, such as {stems}, which none of our tokenizers makes.",
            stems=", ".join(stems[:3]),
        )
    return ""


def _lacks_the_commonest(words: Fitted, language: Language) -> bool:
    if language == "ko" and next(iter(korean_shares(words.forms))) == "whitespace":
        return False  # its particles are parts of its words
    known = {form.partition("/")[0] for form in words.forms}
    commonest = _COMMONEST[language]
    return sum(word in known for word in commonest) < len(commonest) / 2


def _stop_words() -> str:
    return _("Your code seems to leave out very common words. Give its whole list of stop words.")


def _mended() -> str:
    return _(
        "An example holds markup or wrongly decoded letters, which we mend before any model "
        "reads them. Give examples without."
    )


def words_left_out(words: Sequence[str]) -> str:
    """The message for examples that cannot tell stop words from unknown words."""
    return _(
        "Your code leaves out {words}, although the vocabulary has a row for unknown words. If "
        "those are stop words, give the whole list. Otherwise give none as that row.",
        words=", ".join([word[:20] for word in dict.fromkeys(words)][:5]),
    )


def other_classes(found: Recognised, classes: int) -> HanVizError:
    return HanVizError(
        _(
            "The examples have {given:,} numbers each, and {name} has {classes:,} classes. "
            "Give the model's whole output for each text.",
            given=classes,
            name=found.file_name,
            classes=found.classes,
        )
    )


def other_bert(found: Recognised, example: Example) -> HanVizError:
    return HanVizError(
        _(
            "{name} does not give your numbers for “{text}”. Check its BERT's heads and vocab.txt. "
            "Its own code may also end sentences elsewhere, and drops long ones.",
            name=found.file_name,
            text=_quoted(example),
        )
    )


def _quoted(example: Example) -> str:
    text = " ".join(example.as_typed.split())
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
