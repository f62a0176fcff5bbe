"""Write the second round's rows, and the first round's models with its vocabulary."""

from argparse import ArgumentParser
from pathlib import Path

from han_viz.model import load_checkpoint
from pretrained.everyday.corpora import write_records
from pretrained.everyday.labelling import record_of
from pretrained.everyday.second_round.rows import (
    divided_with_words,
    final_rows,
    new_material,
    replay,
    runs,
)
from pretrained.everyday.second_round.words import (
    choose_words,
    neutral_variants,
    starting_model,
    word_lessons,
)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=["en", "ko"])
    parser.add_argument("data", type=Path, help="a folder for each corpus")
    parser.add_argument("first", type=Path, help="the folder of the first round's models")
    parser.add_argument("out", type=Path)
    parser.add_argument("--dictionaries", type=Path, default=Path("/usr/share/dict"))
    arguments = parser.parse_args()
    language, data, out = arguments.language, arguments.data, arguments.out
    out.mkdir(parents=True, exist_ok=True)
    names = [f"{arch}-{language}-everyday.safetensors" for arch in ("han", "sase")]
    first = [load_checkpoint(arguments.first / name, "cpu") for name in names]

    corpora, rated, validation = divided_with_words(data, language)
    write_records(out / "validation.jsonl", (row._asdict() for row in validation))

    new = [*new_material(data, language), *rated]
    replayed = [*replay(corpora, first)]
    words = choose_words(first, new, replayed, arguments.dictionaries, out)
    lessons = [*new, *word_lessons(words, new), *replayed]
    lessons += neutral_variants([lesson.row for lesson in lessons], words, language, out)
    lessons += runs([lesson.row for lesson in lessons])
    lessons = final_rows(lessons, language)
    write_records(out / "train.jsonl", map(record_of, lessons))
    for name, model in zip(names, first, strict=True):
        (out / name).write_bytes(starting_model(model, words, out))


if __name__ == "__main__":
    main()
