"""The scores that a network has to beat to be worth its time.

The linear baseline reads the raw text, and not our words as linear.py does. So it owes nothing to
our tokenizer or to a start's vocabulary, and in Korean it has the characters, which score better.
"""

from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from han_viz.data.corpus import Row
from han_viz.text.cleaning import composed
from han_viz.text.language import Language
from han_viz.training.dataset import Dataset
from han_viz.training.recipe import LARGE

_FEATURES = {
    "en": {"ngram_range": (1, 2), "token_pattern": r"\w+|[^\w\s]"},
    "ko": {"ngram_range": (1, 3), "analyzer": "char"},
}


class Baselines(TypedDict):
    """Accuracy on the validation split."""

    commonest_label: str
    commonest: float
    linear: float | None  # None for a large file


def baselines(dataset: Dataset, language: Language) -> Baselines:
    learnt, held = ([dataset.rows[i] for i in p] for p in (dataset.training, dataset.validation))
    label = Counter(row.label for row in learnt).most_common(1)[0][0]
    return Baselines(
        commonest_label=label,
        commonest=sum(row.label == label for row in held) / len(held),
        linear=linear_accuracy(learnt, held, language) if len(learnt) < LARGE else None,
    )


def linear_accuracy(learnt: Sequence[Row], held: Sequence[Row], language: Language) -> float:
    """An SVM on the TF-IDF of words and their pairs; in Korean, of one to three characters."""
    machine = make_pipeline(
        TfidfVectorizer(sublinear_tf=True, **_FEATURES[language]), LinearSVC(random_state=0)
    )
    machine.fit([composed(row.text) for row in learnt], [row.label for row in learnt])
    return float(machine.score([composed(row.text) for row in held], [row.label for row in held]))
