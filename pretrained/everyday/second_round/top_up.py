"""Write top-up.jsonl: texts from texts/en-top-up.txt, among a sample of the training rows."""

import json
import random
from argparse import ArgumentParser
from pathlib import Path

from pretrained.everyday.corpora import write_records
from pretrained.everyday.labelling import record_of
from pretrained.everyday.second_round.patterns import drawn
from pretrained.everyday.second_round.rows import final_rows, lesson_of

_REPLAYED = 24_000


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the English second round's")
    folder, chance = parser.parse_args().folder, random.Random(0)
    lines = (folder / "train.jsonl").read_text("utf-8").removesuffix("\n").split("\n")
    new = final_rows([*map(lesson_of, drawn("en", chance, "top-up"))], "en")
    replayed = map(json.loads, chance.sample(lines, _REPLAYED))
    write_records(folder / "top-up.jsonl", [*replayed, *map(record_of, new)])


if __name__ == "__main__":
    main()
