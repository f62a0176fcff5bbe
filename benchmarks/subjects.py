"""Subjects: how often their side is right, whether a planted surge is found, and their cost.

python -m benchmarks.subjects sides OPINIONS.jsonl.gz [MODEL] [tuning]
python -m benchmarks.subjects surge DELIVERY.jsonl.gz
python -m benchmarks.subjects cost REVIEWS.jsonl.gz [ROWS]

`sides` needs rows with `opinions` and `subjects` as [start, end, label]. The way to read sides was
chosen on the half of them whose text has an even CRC-32, and the other half is reported.
"""

import sys
import time
import warnings
import zlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

import han_viz
from han_viz.data.mentions import Mentions
from han_viz.data.subjects import find_subjects
from han_viz.data.table import Row
from han_viz.progress import Progress, unreported
from han_viz.text.cleaning import clean

SHOPS, MONTHS, ROWS, PLANTED, SHUFFLES = 5, 6, 2_000, 20, 100


def sides(data: str, name: str = "han-en-everyday", half: str = "reported") -> None:
    frame = pd.read_json(data, lines=True)
    is_tuning = np.array([zlib.crc32(text.encode()) % 2 == 0 for text in frame["text"]])
    frame = frame[is_tuning if half == "tuning" else ~is_tuning]
    rows = [Row(line, text, "", ()) for line, text in enumerate(frame["text"])]
    mentions = Mentions(han_viz.load(name), rows, "en")
    mentions.finish(unreported)
    places, starts = mentions._clauses[:, 0], mentions._clauses[:, 1]
    nouns = mentions.subjects({})
    found = []
    for row, opinions, marked in zip(rows, frame["opinions"], frame["subjects"], strict=True):
        for start, end, label in marked:
            offset = len(clean(row.text[: start + 1])) - 1
            clause = np.flatnonzero((places == row.line) & (starts <= offset))[-1]
            margin = mentions._margins[clause]
            side = "positive" if margin > 0 else "negative" if margin < 0 else None
            words = row.text[start:end].lower()
            is_listed = any(
                clause in noun.clauses for noun in nouns if noun.name.split()[-1][:-1] in words
            )
            is_mixed = len({each for *_span, each in opinions}) > 1
            found.append((side == label, side is None, is_listed, is_mixed))
    table = pd.DataFrame(found, columns=["right", "no side", "listed", "mixed"])
    for title, part in ("all", table), ("in mixed sentences", table[table["mixed"]]):
        print(
            f"{name}, {title} ({len(part):,} subjects): right {part['right'].mean():.1%}, no side "
            f"{part['no side'].mean():.1%}; listed as a noun {part['listed'].mean():.1%}"
        )


def surge(data: str) -> None:
    """Real reviews get a shop and a date at random, and real complaints of lateness are planted."""
    reviews, chance = pd.read_json(data, lines=True), np.random.default_rng(0)
    frame = reviews.sample(ROWS, random_state=0)[["text"]]
    frame["shop"] = [f"shop {shop}" for shop in chance.integers(SHOPS, size=ROWS)]
    frame["date"] = [f"2026-{month + 1:02}-15" for month in chance.integers(MONTHS, size=ROWS)]
    others = reviews.drop(frame.index)
    late = others[others["text"].str.contains("늦|시간 ?넘") & (others["label"] == "negative")]
    cell = frame.index[(frame["shop"] == "shop 3") & (frame["date"] == "2026-04-15")]
    frame.loc[cell[:PLANTED], "text"] = late["text"].sample(PLANTED, random_state=0).to_numpy()
    print(f"Planted: {PLANTED} of the {len(cell)} texts of shop 3 in 2026-04")
    counter = find_subjects(frame, None, (), None, "month", {}, Progress(False)).counter
    for each in counter.surges:
        print(f"{each.sentence()} p = {each.p_value:.1g}")
    shops, *rest = counter.slices
    flagged = 0
    for _turn in range(SHUFFLES):
        shuffled = replace(shops, codes=chance.permutation(shops.codes))
        flagged += bool(replace(counter, slices=[shuffled, *rest]).surges)
    print(f"With the shops shuffled, {flagged} of {SHUFFLES} tables have a flag")


def cost(data: str, rows: str = str(ROWS)) -> None:
    """Each job is timed after a first pass, so that both find the analyser's cache warm."""
    reviews = pd.read_json(data, lines=True)[["text"]]
    few = reviews.sample(int(rows), random_state=0)
    many = reviews.sample(10 * len(few), random_state=0, replace=len(reviews) < 10 * len(few))
    model = han_viz.load(han_viz.predict(many).attrs["model"])

    def seconds(job: Callable[..., object], frame: pd.DataFrame) -> float:
        start = time.process_time()
        job(frame, model)
        return time.process_time() - start

    han_viz.subjects(few, model)
    predicting = seconds(han_viz.predict, few)
    short, long = seconds(han_viz.subjects, few), seconds(han_viz.subjects, many)
    print(
        f"{len(few):,} rows: predict {predicting:.2f} s, subjects {short:.2f} s, ratio "
        f"{short / predicting:.1f}. Ten times the rows: {long:.1f} s, ratio {long / short:.1f}"
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    jobs: dict[str, Callable[..., None]] = {"sides": sides, "surge": surge, "cost": cost}
    jobs[sys.argv[1]](*sys.argv[2:])
