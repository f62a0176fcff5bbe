"""Write vectors.bin, and the rows to train and to validate on. A second run goes on."""

from argparse import ArgumentParser
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from han_viz.progress import Progress
from han_viz.text.document import DEFAULT_TOKENIZERS
from han_viz.text.language import Language
from han_viz.training.dataset import read_dataset
from han_viz.training.recipe import Recipe
from han_viz.training.tokens import tokenize
from han_viz.training.workspace import Workspace
from pretrained.everyday.corpora import FILMS, LABELS, TRIAL, Row, divided, write_records
from pretrained.everyday.labelling import is_for_teacher, record_of, sources, taught
from pretrained.everyday.teacher import Teacher, kept_logits, tune
from pretrained.everyday.vectors import write_vectors


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=["en", "ko"])
    parser.add_argument("data", type=Path, help="a folder for each corpus")
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    language, out = arguments.language, arguments.out
    out.mkdir(parents=True, exist_ok=True)
    training, validation = divided(arguments.data, language)
    write_records(out / "validation.jsonl", (row._asdict() for row in validation))
    left_out = TRIAL[language], "imdb"  # the long film reviews only slow a trial down
    held = (row._asdict() for row in validation if row.corpus not in left_out)
    write_records(out / "trial-validation.jsonl", held)

    if not (out / "teacher/model.safetensors").exists():
        tune(language, training, out / "teacher")
    teacher = Teacher(out / "teacher")
    _report(teacher, [row for row in validation if row.corpus != FILMS[language]], out)
    found = sources(training, teacher, language)
    logits = kept_logits(
        teacher, [row.text for row, _ in found if is_for_teacher(row)], out / "teacher"
    )
    trial = [source for source in found if source.row.corpus not in left_out]
    for name, chosen in ("train", found), ("trial", trial):
        if not (out / f"{name}.jsonl").exists():
            write_records(
                out / f"{name}.jsonl", map(record_of, taught(chosen, logits.__getitem__, language))
            )

    if not (out / "vectors.bin").exists():
        texts = _forms(out, language)
        wanted = Counter(form for forms in texts.values() for form in forms)
        wanted.update(row.text for row, _ in found * 3 if row.corpus == "words")
        whole = dict.fromkeys(row.text for row in training if row.corpus != TRIAL[language])
        learnt = [texts[text] for text in whole if text in texts]
        write_vectors(learnt, wanted, teacher, language, out / "vectors.bin")


def _forms(out: Path, language: Language) -> dict[str, list[str]]:
    """The forms of each text to learn from. `han-viz train --work-dir OUT/work` reuses them."""
    files, progress = (out / "train.jsonl", out / "validation.jsonl"), Progress(shown=True)
    dataset = read_dataset(files[0], (), None, (None, None), Recipe(), progress, files[1])
    texts, name = [row.text for row in dataset.rows], DEFAULT_TOKENIZERS[language]
    corpus = tokenize(texts, name, Workspace(out / "work"), progress, sentences=True)
    words = corpus.words.split(corpus.words_a_text)
    return {texts[i]: [corpus.kinds[k][0] for k in words[i].tolist()] for i in dataset.training}


def _report(teacher: Teacher, rows: Sequence[Row], out: Path) -> None:
    logits = kept_logits(teacher, [row.text for row in rows], out / "teacher")
    for corpus in dict.fromkeys(row.corpus for row in rows):
        right = [LABELS[logits[r.text].argmax()] == r.label for r in rows if r.corpus == corpus]
        print(f"The teacher on {corpus}: {sum(right) / len(right):.1%} of {len(right)}", flush=True)


main()
