"""`han_viz.wrap`: a Model that runs the user's own module."""

import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from numbers import Integral
from typing import Any, cast

import torch
from torch import Tensor, nn

from han_viz.errors import HanVizError
from han_viz.i18n import N_
from han_viz.importing.proposal import language_of, propose_rules
from han_viz.importing.settings import text_rules
from han_viz.importing.word_lists import PADDING, UNKNOWN, named_row, words_by_id
from han_viz.labels import fold
from han_viz.limits import MAX_WORDS
from han_viz.model import Model
from han_viz.models.base import Truncation
from han_viz.text.cleaning import composed
from han_viz.text.document import Tokenizer
from han_viz.text.language import LANGUAGE_NAMES, Language
from han_viz.text.offsets import located_words
from han_viz.text.rules import tokenizer_for
from han_viz.text.sentences import either_starts
from han_viz.text.vocabulary import Vocabulary
from han_viz.wrapping.classifier import DifferentiableWrappedClassifier, WrappedClassifier
from han_viz.wrapping.probe import Prober
from han_viz.wrapping.watching import LiveModule

_SPECIAL = re.compile(r"<.+>|\[.+\]")

_LIVE = N_("A live module. Its attention is read as it runs.")
_SQUARE = N_("A live module. This is its last self-attention, averaged over the attending words.")
_SIGMOIDS = N_(
    "This module gives each label a sigmoid of its own. Here they are scaled to sum to 1."
)


def wrap(
    module: nn.Module,
    vocabulary: Sequence[str] | Mapping[str, int],
    labels: Sequence[str],
    tokenizer: str | Callable[[str], Iterable[str]] | None = None,
    hierarchical: bool = False,
    call: Callable[[Tensor, Tensor], object] | None = None,
    *,
    name: str | None = None,
    language: Language | None = None,
    padding_id: int | None = None,
    unknown_id: int | None = None,
    max_words: int | None = None,
    max_sentences: int | None = None,
    keep_end: bool = False,
) -> Model:
    """A Model that runs `module` and reads its attention as it is computed.

    Args:
        module: The classifier, with its weights loaded.
        vocabulary: Its words in the order of their ids, or a dict between words and ids.
        labels: The names of its scores, in their order. A single score is for the second of two.
        tokenizer: A function from a text to its tokens, or a name or a regular expression as
            `han-viz import` takes them. By default, the one that the vocabulary points to.
        hierarchical: Whether ids are [1, sentences, words], and not [1, tokens].
        call: `call(ids, lengths)` runs the module and returns its logits or probabilities, where
            `module(ids)` will not do.
        name: By default, the name of the module's class.
        language: "en" or "ko". By default, the vocabulary's.
        padding_id: By default, that of a word such as <pad>, or else 0.
        unknown_id: By default, that of a word such as <unk>. Without one they are left out.
        max_words: The words that are read of the text, or of each sentence if `hierarchical`.
        max_sentences: The sentences that are read, if `hierarchical`.
        keep_end: Whether `max_words` counts from the end of the text.

    Returns:
        A model like any other. See docs/live-models.md.
    """
    if not isinstance(module, nn.Module):
        raise HanVizError(
            f"wrap takes a torch.nn.Module, not {type(module).__name__}. Build the module and load "
            "its weights first, or convert a checkpoint with `han-viz import`."
        )
    module = getattr(module, "_orig_mod", module)  # what torch.compile was given
    if language not in (None, *LANGUAGE_NAMES):
        raise HanVizError(f"There is no language '{language}'. Choose from: en, ko.")
    forms, labels = _forms(vocabulary), _labels(labels)
    language = language or language_of(forms)
    splitter = _tokenizer(tokenizer, forms, language)
    limits = _limits(hierarchical, max_words, max_sentences, keep_end)
    padding = _special_id(forms, PADDING, padding_id, "padding_id")
    unknown = _special_id(forms, UNKNOWN, unknown_id, "unknown_id")
    if padding is not None:
        forms[padding] = ""  # typed in a text, it is an unknown word
    word_ids = [
        index
        for index, form in enumerate(forms)
        if index and form and index != unknown and not _SPECIAL.fullmatch(form)
    ]
    if len(word_ids) < 2:
        raise HanVizError("The vocabulary has too few words. Give every form, in the order of ids.")
    live = LiveModule(module, call or (lambda ids, _: module(ids)), hierarchical, padding or 0)
    probe = Prober(live, word_ids, len(labels), limits)
    with torch.random.fork_rng(devices=[]):
        plan = probe.plan()
        kind = DifferentiableWrappedClassifier if probe.has_gradients(plan) else WrappedClassifier
        classifier = kind(plan, Vocabulary(forms, unknown), limits, probe.has_contributions(plan))
        if failure := probe.shortest_failure(plan):
            warnings.warn(f"Very short texts will be refused. {failure}", stacklevel=2)
    return Model(
        name or type(module).__name__,
        classifier,
        labels,
        language=language,
        tokenizer=splitter,
        architecture=type(module).__name__ if name else "",
        description=_SQUARE if plan.is_square else _LIVE,
        caution=_SIGMOIDS if plan.scores.kind == "sigmoids" and plan.scores.width > 1 else "",
    )


def _forms(vocabulary: Any) -> list[str]:
    """The forms by id. An id that no form has gets an empty one."""
    if hasattr(vocabulary, "get_itos"):  # torchtext's, new and old
        vocabulary = vocabulary.get_itos()
    vocabulary = getattr(vocabulary, "itos", vocabulary)
    if isinstance(vocabulary, Iterable) and not isinstance(vocabulary, Mapping | str | bytes | set):
        vocabulary = list(vocabulary)
    try:
        return [composed(form) for form in words_by_id(vocabulary, most_gaps=MAX_WORDS)]
    except ValueError as error:
        raise HanVizError(
            f"The vocabulary cannot be used: {error}. Give a list of forms in the order of their "
            "ids, or a dict from forms to ids."
        ) from error


def _labels(labels: object) -> list[str]:
    is_list = isinstance(labels, Iterable) and not isinstance(labels, str | set | Mapping)
    names = [composed(str(label)) for label in cast(Iterable[object], labels)] if is_list else []
    if len(names) < 2 or len({*map(fold, names)} - {""}) < len(names):
        raise HanVizError(
            "Give two or more different labels, in the order of the module's scores, as in "
            '["negative", "positive"]. With a single score, it is for the second.'
        )
    return names


def _tokenizer(
    tokenizer: str | Callable[[str], Iterable[str]] | None, forms: list[str], language: Language
) -> Tokenizer:
    if callable(tokenizer):
        return Tokenizer(partial(located_words, tokenizer), either_starts)
    if tokenizer is None:
        return tokenizer_for(propose_rules(forms, language))
    return tokenizer_for(text_rules({"tokenizer": tokenizer}))


def _limits(
    hierarchical: bool, words: int | None, sentences: int | None, keep_end: bool
) -> Truncation:
    if not all(most is None or (isinstance(most, int) and most > 2) for most in (words, sentences)):
        raise HanVizError("max_words and max_sentences must be whole numbers of at least 3.")
    if hierarchical and keep_end:
        raise HanVizError("keep_end is for a module that is not hierarchical. Leave it out.")
    if not hierarchical and sentences:
        raise HanVizError("max_sentences needs hierarchical=True. Otherwise give max_words.")
    return Truncation(sentences, words) if hierarchical else Truncation(None, None, words, keep_end)


def _special_id(
    forms: list[str], names: re.Pattern[str], given: int | None, keyword: str
) -> int | None:
    """The row that is given or named. A given one may lie past the last form, as many put it."""
    if given is None:
        return named_row(forms, names)
    if not isinstance(given, Integral) or not 0 <= given < MAX_WORDS:
        raise HanVizError(f"{keyword} must be the number of a row of the module's embedding.")
    forms += [""] * (given + 1 - len(forms))
    return given
