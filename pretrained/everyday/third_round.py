"""Write the English third round's rows: reviews' clauses and phrases, as the teacher reads them.

Phrases and subjects ask a model about parts of a sentence, which the corpora seldom label.
"""

import random
import re
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from han_viz.checkpoints.weights import checkpoint_bytes
from han_viz.data.nouns import plurals
from han_viz.model import StoredModel, load_checkpoint
from han_viz.text.clauses import clauses
from han_viz.text.document import DEFAULT_TOKENIZERS, TOKENIZERS
from han_viz.text.language import ENGLISH_FUNCTION_WORDS
from pretrained.everyday.corpora import Row, write_records
from pretrained.everyday.labelling import Taught, record_of
from pretrained.everyday.second_round.patterns import drawn
from pretrained.everyday.second_round.rows import (
    divided_with_words,
    final_rows,
    lesson_of,
    new_material,
    probabilities,
    replay,
    runs,
)
from pretrained.everyday.teacher import Teacher, kept_logits

_CLAUSES = {"cebab_en": 30_000, "amazon_en": 45_000, "apps_en": 10_000, "dynasent_en": 4_000}
_MOST_WORDS = 24  # of a clause
_PHRASES, _PHRASE_WEIGHT = 30_000, 0.5
_WORD_WEIGHT = 0.4


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder for each corpus")
    parser.add_argument("teacher", type=Path, help="the first round's")
    parser.add_argument("second", type=Path, help="the folder of the second round's models")
    parser.add_argument("out", type=Path)
    parser.add_argument("--dictionaries", type=Path, default=Path("/usr/share/dict"))
    arguments = parser.parse_args()
    data, out, chance = arguments.data, arguments.out, random.Random(0)
    out.mkdir(parents=True, exist_ok=True)
    names = [f"{arch}-en-everyday.safetensors" for arch in ("han", "sase")]
    second = [load_checkpoint(arguments.second / name, "cpu") for name in names]

    corpora, rated, validation = divided_with_words(data, "en")
    write_records(out / "validation.jsonl", (row._asdict() for row in validation))

    parts = [*_clauses(corpora, chance)]
    parts += _common_phrases(parts)
    logits = kept_logits(Teacher(arguments.teacher), [row.text for row in parts], out)
    lessons = [Taught(row, logits[row.text].softmax(0).tolist(), _weight(row)) for row in parts]

    patterns = [*new_material(data, "en"), *map(lesson_of, drawn("en", chance, "top-up"))]
    old = [*patterns, *rated, *replay(corpora, second)]
    old += runs([lesson.row for lesson in old])
    lessons += [*old, *_words_as_known(second)]
    lessons += map(lesson_of, drawn("en", chance, "qualities"))
    write_records(out / "train.jsonl", map(record_of, final_rows(lessons, "en")))

    dictionary = {*(arguments.dictionaries / "american-english").read_text("utf-8").split()}
    for name, model in zip(names, second, strict=True):
        (out / name).write_bytes(_with_plurals(model, dictionary))


def _weight(row: Row) -> float:
    return _PHRASE_WEIGHT if row.corpus == "phrases" else 1.0


def _clauses(rows: Sequence[Row], chance: random.Random) -> Iterator[Row]:
    """A sample of each corpus's clauses, cut as they are for subjects."""
    tokenizer = TOKENIZERS[DEFAULT_TOKENIZERS["en"]]
    for corpus, most in _CLAUSES.items():
        found = set()
        for document in (tokenizer.read(row.text) for row in rows if row.corpus == corpus):
            for words in document.sentences:
                for part in clauses(document.text, words):
                    found.add(document.text[words[part.start].start : words[part.stop - 1].end])
        short = sorted(text for text in found if 2 <= len(text.split()) <= _MOST_WORDS)
        for text in chance.sample(short, min(most, len(short))):
            yield Row(text, None, f"{corpus} clauses")


def _common_phrases(rows: Sequence[Row]) -> list[Row]:
    """The commonest runs of up to three words that do not end in a function word."""
    counts: Counter[str] = Counter()
    for row in rows:
        words = re.findall(r"[a-z]+(?:'[a-z]+)?", row.text.lower())
        for end, word in enumerate(words, 1):
            if word not in ENGLISH_FUNCTION_WORDS:
                counts.update(" ".join(words[start:end]) for start in range(max(0, end - 3), end))
    return [Row(text, None, "phrases") for text, _count in counts.most_common(_PHRASES)]


def _words_as_known(models: Sequence[StoredModel]) -> Iterator[Taught]:
    """Each word alone, as these models read it, so that the rare ones keep their sign."""
    words = [form for form in models[0].vocabulary.forms if form.isalpha()]
    for word, shares in zip(words, probabilities(models, words), strict=True):
        yield Taught(Row(word, None, "words"), shares.tolist(), _WORD_WEIGHT)


def _with_plurals(model: StoredModel, dictionary: set[str]) -> bytes:
    """The checkpoint with the plurals that it would take for typos, as "curries" for "carries".

    Each starts from its singular's vector.
    """
    vocabulary, embedding = model.vocabulary, model.network.embedding
    singulars = {
        plural: index
        for index, form in enumerate(vocabulary.forms)
        for plural in plurals(form)
        if form in dictionary and plural in dictionary
        if vocabulary.known_form([plural]) not in (None, plural)
    }
    added = embedding.weight[[*singulars.values()]]
    embedding.weight = torch.nn.Parameter(torch.cat([embedding.weight, added]))
    metadata = model.metadata.model_copy(update={"vocabulary": [*vocabulary.forms, *singulars]})
    return checkpoint_bytes(metadata, model.network.half())


if __name__ == "__main__":
    main()
