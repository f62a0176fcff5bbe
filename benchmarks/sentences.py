"""F1 of exact sentence spans: python -m benchmarks.sentences en|ko FILE.jsonl...

Each line of a file holds a `text` and its `sentences`. White space is not compared.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, pairwise
from pathlib import Path

from han_viz.text.document import DEFAULT_TOKENIZERS, TOKENIZERS, Tokenizer


def spans(sentences: Iterable[str]) -> set[tuple[int, int]]:
    return set(pairwise(accumulate((len("".join(s.split())) for s in sentences), initial=0)))


def count(tokenizer: Tokenizer, path: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    with path.open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            document = tokenizer.read(row["text"])
            cuts = [0, *(words[0].start for words in document.sentences[1:]), None]
            found = spans(document.text[start:end] for start, end in pairwise(cuts))
            gold = spans(row["sentences"])
            counts.update(right=len(found & gold), found=len(found), gold=len(gold))
    return counts


def main() -> None:
    language, *paths = sys.argv[1:]
    tokenizer = TOKENIZERS[DEFAULT_TOKENIZERS["ko" if language == "ko" else "en"]]
    rows = {path.stem: count(tokenizer, path) for path in map(Path, paths)}
    rows["all"] = sum(rows.values(), Counter())
    for name, counts in rows.items():
        f1 = 2 * counts["right"] / (counts["found"] + counts["gold"])
        print(f"{name:14} {counts['gold']:6,} sentences   F1 {f1:.3f}")


if __name__ == "__main__":
    main()
