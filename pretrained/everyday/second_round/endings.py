"""Give an English model the derived forms of its charged words, such as "gratifyingly".

Each shares its base's trained vector, and takes the place of a rare word without an opinion.
"""

import re
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import torch

from han_viz.checkpoints.weights import checkpoint_bytes
from han_viz.model import StoredModel, load_checkpoint
from han_viz.models.base import TokenIds
from han_viz.models.batches import batch_logits

_ENDING = re.compile(
    "(?:e?s|e?d|ing|er|est|ly|ness|ful|some|ous|ive|al|able|ish|ity|ities|ment|ation|is[mte]|ize)+"
)
_MOST_ADDED = 4_000
_COMMON = 8_000  # the words with these ids stay
_MOST_USES = 12  # in the training rows, of a word that may go
_SHORTEST_BASE = 4


def _bases(word: str) -> Iterator[str]:
    """The words that this one may be derived from, the longest first."""
    for end in range(len(word) - 1, _SHORTEST_BASE - 1, -1):
        if _ENDING.fullmatch(word, end):
            start = word[:end]
            yield from (start, f"{start}e", re.sub("i$", "y", start))


def with_derived_forms(model: StoredModel, dictionary: set[str], uses: Counter[str]) -> bytes:
    """The model's checkpoint with the new vocabulary, which is as large as the old."""
    forms = [*model.vocabulary.forms]
    ids = {form: index for index, form in enumerate(forms)}
    alone = [TokenIds(word, torch.tensor([1])) for word in torch.arange(len(forms)).split(1)]
    said = batch_logits(model.network, alone).softmax(1)
    charges = (said[:, 2] - said[:, 0]).abs().tolist()
    bases = {}
    for word in sorted(dictionary - ids.keys()):
        if base := next((base for base in _bases(word) if base in ids), None):
            bases[word] = ids[base]
    added = sorted(bases, key=lambda word: len(word) / 100 - charges[bases[word]])
    spare = [index for index in range(_COMMON, len(forms)) if uses[forms[index]] <= _MOST_USES]
    spare = [index for index in spare if forms[index].isalnum() and charges[index] < 0.5]
    spare.sort(key=lambda index: uses[forms[index]])
    table = model.network.embedding.weight.data
    trained = table.clone()
    for index, word in zip(spare[:_MOST_ADDED], added, strict=False):
        forms[index], table[index] = word, trained[bases[word]]
    metadata = model.metadata.model_copy(update={"vocabulary": forms})
    return checkpoint_bytes(metadata, model.network.half())


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("rows", type=Path, help="those that it was trained on")
    parser.add_argument("out", type=Path)
    parser.add_argument("--dictionaries", type=Path, default=Path("/usr/share/dict"))
    arguments = parser.parse_args()
    words = (arguments.dictionaries / "american-english-huge").read_text("utf-8")
    dictionary = {*re.findall(r"(?m)^[a-z]{3,}$", words)}
    uses = Counter(re.findall(r"\w+", arguments.rows.read_text("utf-8").lower()))
    model = load_checkpoint(arguments.model, "cpu")
    arguments.out.write_bytes(with_derived_forms(model, dictionary, uses))


if __name__ == "__main__":
    main()
