"""From a recognised network and the user's answers to a checkpoint of ours."""

import csv
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from pydantic import ValidationError

from han_viz.checkpoints.metadata import Metadata, Sizes
from han_viz.checkpoints.weights import empty_network, network_config, with_weights
from han_viz.errors import HanVizError, describe
from han_viz.importing.bert import encoder_of
from han_viz.importing.fitting import Fitted
from han_viz.importing.recognition import Recognised
from han_viz.models.batches import Network
from han_viz.text.cleaning import composed
from han_viz.text.document import STAND_INS, TokenizerName
from han_viz.text.language import Language, detect_language

# Forms that only one way of cutting Korean makes, and that any Korean text has.
_KOREAN_SIGNS: dict[TokenizerName, str] = {
    "kiwi": r"[ᆫᆯ]|.+/(?:NNG|VV|JKS)",
    "okt": r"(?:있는|없는|하는|좋은)(?:/\w+)?",
    "okt-stems": r"(?:있다|없다|하다|좋다)(?:/\w+)?",
}


@dataclass(frozen=True)
class Answers:
    """What a file may lack."""

    labels: Sequence[str]
    language: Language
    tokenizer: TokenizerName
    max_sentences: int | None  # None or 0: no limit
    max_words: int | None
    heads: int | None = None  # of a BERT


def suggest(found: Recognised, words: Fitted, language: Language | None = None) -> Answers:
    """The file's own values, then what its vocabulary shows, then its family's defaults."""
    family, classes = found.family, found.config.classes
    usual = family.labels if len(family.labels) == classes else None
    language = language or detect_language(
        " ".join(form.partition("/")[0] for form in words.forms[:: len(words.forms) // 2000 + 1])
    )
    return Answers(
        found.labels or usual or [f"class {index}" for index in range(classes)],
        language,
        "treebank" if language == "en" else _korean_tokenizer(words.forms),
        *(found.lengths or (family.max_sentences, family.max_words)),
        found.config.bert.heads if found.config.bert else None,
    )


def _korean_tokenizer(forms: Sequence[str]) -> TokenizerName:
    for name, sign in _KOREAN_SIGNS.items():
        if any(map(re.compile(sign).fullmatch, forms)):
            return name
    return "okt"


def parse_labels(typed: str) -> list[str]:
    """One on each line, or on one line with commas, semicolons or tabs between them."""
    labels = [line for line in typed.splitlines() if line.strip()]
    if len(labels) == 1:
        separator = max(",;\t", key=labels[0].count)
        labels = next(csv.reader([labels[0][:100_000]], delimiter=separator, skipinitialspace=True))
    return [label.strip() for label in labels if label.strip()]


def convert(found: Recognised, words: Fitted, answers: Answers) -> tuple[Metadata, Network]:
    family, config, name = found.family, found.config, composed(found.file_name)
    if len(answers.labels) != config.classes:
        raise HanVizError(
            f"{name} has {config.classes:,} classes, and the labels name {len(answers.labels):,}. "
            "Give one label for each class, in the order of training."
        )
    if answers.max_sentences and family.architecture == "sase":
        raise HanVizError("SASE does not read by sentences. Limit its words instead.")
    if answers.heads is not None and not config.bert:
        raise HanVizError(f"{name} has no BERT, and so no heads. Leave that setting out.")
    stand_in = (
        "Our sentence splitter stands in for its own."
        if config.bert
        else f"Our tokenizer ({STAND_INS[answers.tokenizer]}) stands in for its own, and may cut "
        "some words and sentences differently."
    )
    try:
        metadata = Metadata(
            architecture=family.architecture,
            sizes=Sizes.model_validate(asdict(config)),
            cell=config.cell,
            activation=config.activation,
            max_sentences=answers.max_sentences or None,
            max_words=answers.max_words or None,
            padded=family.padded,
            language=answers.language,
            tokenizer="words" if config.bert else answers.tokenizer,
            stands_in=True,
            labels=[*map(composed, answers.labels)],
            description=f"Imported from {name}, as {family.title}. {stand_in}",
            unknown_id=words.unknown_id,
            vocabulary=words.forms,
            encoder=encoder_of(config.bert, words.forms, answers.heads) if config.bert else None,
        )
    except ValidationError as error:
        raise HanVizError(
            f"{name} cannot be converted with these settings ({describe(error)}). Correct them."
        ) from error
    return metadata, with_weights(
        empty_network(family.architecture, network_config(metadata)), found.weights
    )
