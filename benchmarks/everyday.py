"""The everyday models' tables: python -m benchmarks.everyday DATA [en|ko] [MODEL ...] [--trial]

DATA is the folder of corpora that pretrained/README.md describes. With --trial, the models were
trained without one corpus, and are scored on that beside a linear baseline that lacks it too.
"""

import random
import tomllib
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import balanced_accuracy_score, f1_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC

import han_viz
from benchmarks.pictures import buried_opinion
from han_viz.model import Model
from han_viz.results.tally import Tally
from han_viz.text.document import Document
from pretrained.everyday.corpora import CORPORA, FILMS, LABELS, TRIAL, Row, divided, records, row_of

_WRITTEN = tomllib.loads(Path(__file__).with_name("everyday.toml").read_text("utf-8"))
_FIRST_TRIES = tomllib.loads(Path(__file__).with_name("first_tries.toml").read_text("utf-8"))
_SURE = 0.7
_RUNS_OF_FACTS = 300
_JUDGED = ("dynasent_en", "goemotions_en", "sst_en")  # whose neutral label people gave
_FILM_ROWS = {"en": 2_000, "ko": 5_000}

Scores = NDArray[np.float64]  # [rows, labels]


def _test_rows(data: Path, corpus: str, most: int | None = None) -> list[Row]:
    rows = [row_of(record, corpus) for record in records(data, corpus, "test")]
    rows = [row for row in rows if row.label and any(map(str.isalnum, row.text))]
    return random.Random(0).sample(rows, most) if most else rows


def _short_tests(data: Path, language: str) -> dict[str, list[Row]]:
    """The first tries, whose `corpus` is their kind; runs of four facts; and the word list."""
    tries = [
        Row(text, label, kind)
        for kind, table in _FIRST_TRIES[language].items()
        for label, texts in table.items()
        for text in texts
    ]
    facts = [*_WRITTEN[language]["neutral"], *_WRITTEN["buried"][language]["neutral"]]
    facts = [f"{fact}." if fact[-1].isalnum() else fact for fact in facts]
    chance = random.Random(0)
    runs = [Row(" ".join(chance.sample(facts, 4)), "neutral", "") for _ in range(_RUNS_OF_FACTS)]
    words = [row_of(record, "") for record in records(data, f"lexicon_{language}", "test")]
    return {"tries": tries, "four facts": runs, "words": words}


def _linear(data: Path, language: str, without: str = "") -> Pipeline:
    """TF-IDF and a linear SVM on the corpora's own rows. Of film reviews it gets 30,000 of NSMC."""
    rows = [r for r in divided(data, language)[0] if r.label and r.corpus in CORPORA[language]]
    films = [row for row in rows if row.corpus == "nsmc"][:30_000]
    rows = [row for row in rows if row.corpus not in (FILMS[language], without)] + films
    analyzer, sizes = ("word", (1, 2)) if language == "en" else ("char", (1, 3))
    features = TfidfVectorizer(analyzer=analyzer, ngram_range=sizes, min_df=2, sublinear_tf=True)
    pipeline = make_pipeline(features, LinearSVC(C=0.5, random_state=0))
    return pipeline.fit([row.text for row in rows], [row.label for row in rows])


@torch.no_grad()
def _probabilities(model: Model, documents: Sequence[Document]) -> Scores:
    encoded = [model.classifier.encode(document) for document in documents]
    found = model.classifier.logits(encoded).softmax(1).numpy()
    named = dict(zip(model.labels, found.T, strict=True))
    return np.stack([named.get(label, np.zeros(len(found))) for label in LABELS], 1)


def _two_way(rows: Sequence[Row], scores: Scores) -> float:
    """Balanced accuracy on the positive and negative rows, by which of those two is higher."""
    polar = [index for index, row in enumerate(rows) if row.label != "neutral"]
    truth = [rows[index].label == "positive" for index in polar]
    return 100 * float(balanced_accuracy_score(truth, scores[polar, 2] > scores[polar, 0]))


def _three_way(rows: Sequence[Row], scores: Scores, *, macro_f1: bool = False) -> float:
    truth, said = np.array([LABELS.index(row.label) for row in rows]), scores.argmax(1)
    return 100 * float(
        f1_score(truth, said, average="macro") if macro_f1 else np.mean(truth == said)
    )


def _figures(
    tests: dict[str, list[Row]], scores: dict[str, Scores], language: str
) -> dict[str, float]:
    polar = [name for name in CORPORA[language][:-2] if name in tests]
    figures = {name: _two_way(tests[name], scores[name]) for name in polar}
    if len(tests) == 1:
        return figures
    figures["**mean, positive against negative**"] = fmean(figures.values())
    if language == "en":
        f1 = {f"{n}, macro F1": _three_way(tests[n], scores[n], macro_f1=True) for n in _JUDGED}
        figures |= f1 | {"**mean macro F1**": fmean(f1.values())}
    plain, films = CORPORA[language][-2:]
    figures[f"{plain}, called neutral"] = _three_way(tests[plain], scores[plain])
    figures["**90 everyday texts**"] = _three_way(tests["written"], scores["written"])
    return figures | {f"{films}, positive against negative": _two_way(tests[films], scores[films])}


def _short_figures(tests: dict[str, list[Row]], scores: dict[str, Scores]) -> dict[str, float]:
    tries, found = tests["tries"], scores["tries"]
    is_right = found.argmax(1) == [LABELS.index(row.label) for row in tries]
    kinds = np.array([row.corpus.replace("_", " ") for row in tries])
    return {
        **{
            f"first tries: {kind}": 100 * is_right[kinds == kind].mean()
            for kind in dict.fromkeys(kinds)
        },
        f"**{len(tries)} first tries**": 100 * is_right.mean(),
        "first tries, wrong at 70% or more": 100 * np.mean(~is_right & (found.max(1) >= _SURE)),
        "four facts, called neutral": _three_way(tests["four facts"], scores["four facts"]),
        "word list, positive against negative": _two_way(tests["words"], scores["words"]),
    }


def _calibration_error(
    tests: dict[str, list[Row]], scores: dict[str, Scores], language: str
) -> float:
    tally = Tally()
    for name in CORPORA[language][:-1]:
        for row, found in zip(tests[name], scores[name].tolist(), strict=True):
            tally.add(row.label or "", dict(zip(LABELS, found, strict=True)))
    return tally.calibration_error


def print_table(data: Path, language: str, names: Sequence[str], *, trial: bool) -> None:
    tests = {TRIAL[language]: _test_rows(data, TRIAL[language])}
    if not trial:
        tests = {name: _test_rows(data, name) for name in CORPORA[language][:-1]}
        tests[FILMS[language]] = _test_rows(data, FILMS[language], _FILM_ROWS[language])
        tests["written"] = [Row(t, k, "") for k, texts in _WRITTEN[language].items() for t in texts]
    linear = _linear(data, language, TRIAL[language] if trial else "")
    scores = {
        name: linear.decision_function([r.text for r in rows]) for name, rows in tests.items()
    }
    columns = {"linear": {k: f"{v:.1f}" for k, v in _figures(tests, scores, language).items()}}
    if not trial:
        tests |= _short_tests(data, language)
    models = [han_viz.load(name, "cpu") for name in names]
    documents = {k: [models[0].tokenizer.read(r.text) for r in rows] for k, rows in tests.items()}
    for model in models:
        scores = {name: _probabilities(model, texts) for name, texts in documents.items()}
        column = {k: f"{v:.1f}" for k, v in _figures(tests, scores, language).items()}
        if not trial:
            film, films = han_viz.load(f"{model.architecture}-{language}", "cpu"), FILMS[language]
            same_rows = _two_way(tests[films], _probabilities(film, documents[films]))
            column["its film model, on those rows"] = f"{same_rows:.1f}"
            column["buried opinion"] = f"{100 * buried_opinion(model, _WRITTEN['buried']):.1f}"
            column["calibration error"] = f"{_calibration_error(tests, scores, language):.3f}"
            column |= {k: f"{v:.1f}" for k, v in _short_figures(tests, scores).items()}
        columns[model.name] = column
    print(f"| | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for title in column:
        print(f"| {title} | {' | '.join(each.get(title, '') for each in columns.values())} |")
    print(flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("language", nargs="?", choices=["en", "ko"])
    parser.add_argument("models", nargs="*")
    parser.add_argument("--trial", action="store_true")
    arguments = parser.parse_args()
    for language in [arguments.language] if arguments.language else ["en", "ko"]:
        names = arguments.models or [f"{arch}-{language}-everyday" for arch in ("han", "sase")]
        print_table(arguments.data, language, names, trial=arguments.trial)


if __name__ == "__main__":
    main()
