"""Training on few rows: python -m benchmarks.little_data DATA [CORPUS ...] [--samples N]

DATA is a folder with apps_en/, shopping_ko/, bbc_news/ and petitions/. Each sample of a training
split is trained on with --from auto and no other flag, on one thread. A bundled model that has
learnt from the corpus is not offered as a start. --steer scores on other rows of the training
split, for choosing settings.
"""

import random
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Collection
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from unittest.mock import patch

import pandas as pd
import torch

import han_viz
from han_viz.checkpoints.catalogue import bundled_models, metadata_of
from han_viz.data.corpus import Row, open_corpus
from han_viz.progress import Progress
from han_viz.text import korean
from han_viz.training import start
from han_viz.training.baselines import linear_accuracy
from pretrained.everyday.corpora import CORPORA, FILMS

_ROWS = {"apps_en": 500, "shopping_ko": 500, "bbc_news": 200, "petitions": 1_000}
_TOPICS = {"en": "bbc_news", "ko": "petitions"}


class Sample(NamedTuple):
    start: str
    linear: float
    accuracy: float
    seconds: float


def learnt_from(name: str) -> Collection[str]:
    """The corpora of a bundled model. One of a new kind has to be added here."""
    _, language, *kind = name.split("-")
    known = {"": [FILMS[language]], "topic": [_TOPICS[language]], "everyday": CORPORA[language]}
    return known["-".join(kind)]


def _rows(path: Path) -> list[Row]:
    with open_corpus(path, "text", "label", Progress(shown=False)) as corpus:
        return [row for row in corpus if row.label != "neutral" and row.text.strip()]


def _sample(corpus: str, learnt: list[Row], held: list[Row]) -> Sample:
    fair = {k: path for k, path in bundled_models().items() if corpus not in learnt_from(k)}
    frame = pd.DataFrame([(row.text, row.label) for row in learnt], columns=["text", "label"])
    korean._analyse.cache_clear()  # or a later sample would find its words analysed
    with tempfile.TemporaryDirectory() as folder, patch.object(start, "bundled_models", fair.copy):
        began, out = time.process_time(), Path(folder, "model.safetensors")
        model = han_viz.train(frame, out, start_from="auto", device="cpu", progress=False)
        seconds, record = time.process_time() - began, metadata_of(out).training
    said = [max(found, key=found.__getitem__) for found in model.predict(r.text for r in held)]
    return Sample(
        str(
            record.get("from")
            or (f"vectors of {record['vectors']}" if "vectors" in record else "none")
        ),
        linear_accuracy(learnt, held, model.language),
        mean(label == row.label for label, row in zip(said, held, strict=True)),
        seconds,
    )


def _line(corpus: str, arguments: Namespace) -> str:
    rows, count = _rows(arguments.data / corpus / "train.jsonl.gz"), _ROWS[corpus]
    random.Random(0).shuffle(rows)
    others = rows[count * arguments.samples :]
    held = others if arguments.steer else _rows(arguments.data / corpus / "test.jsonl.gz")
    held = random.Random(0).sample(held, min(len(held), arguments.scored))
    samples = [
        _sample(corpus, rows[first : first + count], held)
        for first in range(0, count * arguments.samples, count)
    ]
    cells = [
        f"`{corpus}`, {count:,}",
        f"{len(samples)} × {len(held):,}",
        ", ".join(dict.fromkeys(sample.start for sample in samples)),
        f"{100 * mean(sample.linear for sample in samples):.1f}",
        f"{100 * mean(sample.accuracy for sample in samples):.1f}",
        ", ".join(f"{100 * sample.accuracy:.1f}" for sample in samples),
        ", ".join(f"{sample.seconds:.0f}" for sample in samples),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("corpora", nargs="*", default=[*_ROWS])
    parser.add_argument("--samples", type=int, default=3, help="they share no row")
    parser.add_argument("--scored", type=int, default=2_000, help="the most rows to score on")
    parser.add_argument("--steer", action="store_true")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    print("| Training rows | Samples × scored | Start | Linear, % | Ours, % | Each | CPU seconds |")
    print("|---" * 7 + "|")
    for corpus in arguments.corpora:
        print(_line(corpus, arguments), flush=True)


if __name__ == "__main__":
    main()
