"""The corpora's training splits, divided into rows to learn from and rows to validate on."""

import gzip
import json
import re
import tomllib
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

LABELS = ("negative", "neutral", "positive")
SIGNS = dict(zip("-0+", LABELS, strict=True))  # as our own texts are marked
CORPORA = {
    "en": "amazon_en apps_en cebab_en dynasent_en goemotions_en sst_en neutral_en imdb".split(),  # noqa: SIM905
    "ko": (  # noqa: SIM905
        "shopping_ko steam_ko apps_ko hotel_ko delivery_ko restaurant_ko kote_ko neutral_ko nsmc"
    ).split(),
}
FILMS = {"en": "imdb", "ko": "nsmc"}
OURS = {"ours": ("life", "reviews"), "ours_hard": ("contrasts", "services")}  # files in texts/

TRIAL = {"en": "apps_en", "ko": "apps_ko"}
"""Kept from the teacher and the word vectors, so that a trial run can leave it wholly out."""

_TRUE_NEUTRAL = {"dynasent_en", "goemotions_en", "sst_en", "neutral_en", "neutral_ko"}
_VALIDATION_SHARE, _MOST_VALIDATION = 0.1, 900  # of each corpus
_HERE = Path(__file__).resolve().parent


class Row(NamedTuple):
    text: str
    label: str | None  # None for three stars, which mean mixed and not neutral
    corpus: str


def records(data: Path, corpus: str, split: str) -> Iterator[dict[str, Any]]:
    with gzip.open(data / corpus / f"{split}.jsonl.gz", "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def write_records(path: Path, records: Iterable[dict[str, object]]) -> None:
    lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    path.with_suffix(".part").write_text("".join(lines), encoding="utf-8")
    path.with_suffix(".part").replace(path)


def row_of(record: dict[str, Any], corpus: str) -> Row:
    is_mixed = record["label"] == "neutral" and corpus not in {*_TRUE_NEUTRAL, *OURS}
    return Row(record["text"], None if is_mixed else record["label"], corpus)


def divided(data: Path, language: str) -> tuple[list[Row], list[Row]]:
    """The rows to learn from, and those to validate on. No test split is read."""
    training: list[Row] = []
    validation: list[Row] = []
    for corpus in [*CORPORA[language], *OURS]:
        every = _ours(language, corpus) if corpus in OURS else records(data, corpus, "train")
        found = [
            record
            for record in every
            if re.search(r"\w", record["text"])
            and not (record.get("also_in_test") or record.get("in_counterfactual_eval"))
        ]
        whole = [record for record in found if record.get("kind") != "phrase"]
        share = min(_VALIDATION_SHARE, _MOST_VALIDATION / max(1, len(whole)))
        held = [row_of(record, corpus) for record in whole if _lot(record) < share]
        joined = "\n".join(row.text for row in held)
        validation += [row for row in held if row.label]
        training += [
            row_of(record, corpus)
            for record in found
            if (
                record["text"] not in joined  # SST's phrases are parts of its sentences
                if record.get("kind") == "phrase"
                else _lot(record) >= share
            )
        ]
    return training, validation


def _lot(record: dict[str, Any]) -> float:
    """A number from 0 to 1, the same for edits of one text, or for reviews of one film."""
    key = record.get("group") or record.get("movie") or record["text"]
    return zlib.crc32(f"lot {key}".encode()) / 2**32


def _ours(language: str, corpus: str) -> Iterator[dict[str, Any]]:
    """Model-written and model-labelled. Any that equals a text of the final test is dropped."""
    tested = tested_texts(language, "everyday")
    for path in (p for name in OURS[corpus] for p in _HERE.glob(f"texts/{language}-{name}.tsv")):
        for number, line in enumerate(path.read_text("utf-8").splitlines()):
            sign, text = line.split("\t")
            if bare(text) not in tested:
                group = f"{path.stem} {number // 30}"  # neighbours are often variants of one text
                yield {"text": text, "label": SIGNS[sign], "group": group}


def tested_texts(language: str, name: str) -> set[str]:
    """The bare texts of benchmarks/NAME.toml, which nothing may learn from."""
    file = tomllib.loads((_HERE.parents[1] / f"benchmarks/{name}.toml").read_text("utf-8"))
    return {*map(bare, _texts_in([file[language], file.get("buried", {}).get(language, [])]))}


def _texts_in(part: Any) -> Iterator[str]:
    if isinstance(part, str):
        yield part
    else:
        for inner in part.values() if isinstance(part, dict) else part:
            yield from _texts_in(inner)


def bare(text: str) -> str:
    """A text without its case, spaces and punctuation."""
    return re.sub(r"\W", "", text.lower())
