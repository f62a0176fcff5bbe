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
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

import han_viz
from han_viz.data.corpus import Row
from han_viz.data.mentions import Mentions
from han_viz.data.slices import Slice
from han_viz.data.subject_counts import SubjectCounter
from han_viz.progress import unreported
from han_viz.results.subjects import Surge
from han_viz.text.cleaning import clean

SHOPS, MONTHS, ROWS, TRIALS, SHUFFLES = 5, 6, 2_000, 20, 50
COMPLAINTS = "늦|시간 ?넘", "식어|식었|식은", "불친절"  # late, cold, rude


def sides(data: str, name: str = "han-en-everyday", half: str = "reported") -> None:
    frame = pd.read_json(data, lines=True)
    is_tuning = np.array([zlib.crc32(text.encode()) % 2 == 0 for text in frame["text"]])
    frame = frame[is_tuning if half == "tuning" else ~is_tuning]
    rows = [Row(line, text, "", ()) for line, text in enumerate(frame["text"])]
    mentions = Mentions(han_viz.load(name), rows, "en")
    mentions.finish(unreported)
    places, starts = mentions._clauses[:, 0], mentions._clauses[:, 1]
    nouns = [each for each in mentions.subjects({}) if not each.is_complaint]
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
    """Real reviews get a shop and a month at random, and real complaints are planted in one cell.

    The reviews are read once, and each trial takes its rows from them.
    """
    reviews = pd.read_json(data, lines=True)
    usual = reviews.sample(ROWS, random_state=0)
    others = reviews.drop(usual.index).query("label == 'negative'")
    pools = {kind: others[others["text"].str.contains(kind)].head(60) for kind in COMPLAINTS}
    texts = pd.concat([usual, *pools.values()])["text"]
    rows = [Row(line, text, "", ()) for line, text in enumerate(texts)]
    mentions = Mentions(han_viz.load("han-ko-everyday"), rows, "ko")
    mentions.finish(unreported)
    subjects, chance = mentions.subjects({}), np.random.default_rng(0)

    def trial(pool: range, planted: int, shuffled: bool = False) -> list[Surge]:
        shops, months = (
            chance.integers(SHOPS, size=len(rows)),
            chance.integers(MONTHS, size=len(rows)),
        )
        among = np.arange(len(rows)) < ROWS
        among[np.flatnonzero(among & (shops == 0) & (months == 0))[:planted]] = False
        added = chance.choice(pool, planted, replace=False)
        among[added], shops[added], months[added] = True, 0, 0
        slices = [
            Slice("shop", "", [*"ABCDE"], chance.permutation(shops) if shuffled else shops),
            Slice("month", "", [*"123456"], months, range(MONTHS)),
        ]
        return SubjectCounter(mentions, subjects, slices, among).surges

    start = ROWS
    for kind, found in pools.items():
        pool, start = range(start, start + len(found)), start + len(found)
        for planted in (10, 15, 20):
            firsts = [each[0] for _turn in range(TRIALS) if (each := trial(pool, planted))]
            right = [each for each in firsts if each.where == {"shop": ["A"], "month": ["1"]}]
            names = Counter(f"{each.subject} {each.named_with}".strip() for each in right)
            print(
                f"{planted} texts with {kind}: first in {len(right)} of {TRIALS}, as {dict(names)}"
            )
        flagged = sum(bool(trial(pool, 20, shuffled=True)) for _turn in range(SHUFFLES))
        print(f"With the shops shuffled: a flag in {flagged} of {SHUFFLES} tables")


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
