"""How well a model does on a file."""

import json
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from statistics import fmean
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

import numpy as np

from han_viz.errors import HanVizError
from han_viz.results.notebook import Displayed

if TYPE_CHECKING:
    import pandas as pd

BINS = 15
WordKind = Literal["attention", "contribution", "errors"]


class LabelScore(NamedTuple):
    texts: int
    precision: float | None
    recall: float | None
    f1: float


class Bin(NamedTuple):
    texts: int
    confidence: float
    accuracy: float


class Tally:
    """Counts that stay the same size however many texts pass. scikit-learn's metrics would need
    every text's label at once, and have no calibration error; the tests hold these to theirs."""

    def __init__(self) -> None:
        self.texts: Counter[tuple[str, str | None, int]] = Counter()  # true, predicted, bin
        self.confidence: defaultdict[tuple[str, str | None, int], float] = defaultdict(float)

    def add(self, label: str, probabilities: Mapping[str, float] | None) -> None:
        """A text that could not be read has no probabilities, and counts as a mistake."""
        top, sure = max(probabilities.items(), key=lambda p: p[1]) if probabilities else (None, 0.0)
        key = label, top, min(int(sure * BINS), BINS - 1)
        self.texts[key] += 1
        self.confidence[key] += sure

    def renamed(self, meanings: Mapping[str, str | None]) -> "Tally":
        """With other names for the true labels, and without those that have none."""
        tally = Tally()
        for (label, top, place), count in self.texts.items():
            if (meaning := meanings.get(label)) is not None:
                tally.texts[meaning, top, place] += count
                tally.confidence[meaning, top, place] += self.confidence[label, top, place]
        return tally

    @property
    def pairs(self) -> Counter[tuple[str, str | None]]:
        """True and predicted."""
        pairs = Counter[tuple[str, str | None]]()
        for (label, top, _), count in self.texts.items():
            pairs[label, top] += count
        return pairs

    @property
    def accuracy(self) -> float:
        return sum(n for (true, top), n in self.pairs.items() if true == top) / self.pairs.total()

    @property
    def scores(self) -> dict[str, LabelScore]:
        """Of the labels that occur or were predicted."""
        true, predicted, pairs = Counter[str](), Counter[str](), self.pairs
        for (label, top), count in pairs.items():
            true[label] += count
            if top is not None:
                predicted[top] += count
        return {
            label: LabelScore(
                true[label],
                pairs[label, label] / predicted[label] if predicted[label] else None,
                pairs[label, label] / true[label] if true[label] else None,
                2 * pairs[label, label] / both,
            )
            for label, both in (true + predicted).items()
        }

    @property
    def macro_f1(self) -> float:
        scores = self.scores.values()
        return sum(score.f1 for score in scores) / len(scores)

    @property
    def bins(self) -> list[Bin]:
        """Of equal width in the top label's probability; only those that hold a text."""
        sums = np.zeros((BINS, 3))
        for (label, top, place), count in self.texts.items():
            if top is not None:
                sums[place] += count, self.confidence[label, top, place], count * (label == top)
        return [Bin(int(n), sure / n, right / n) for n, sure, right in sums.tolist() if n]

    @property
    def calibration_error(self) -> float:
        gaps = sum(texts * abs(confidence - accuracy) for texts, confidence, accuracy in self.bins)
        return gaps / max(1, sum(texts for texts, *_ in self.bins))


@dataclass(frozen=True)
class Ranking:
    """Figures for one text, or their means. docs/evidence.md defines them."""

    comprehensiveness: float | None
    sufficiency: float | None
    tau: float | None  # with the size of leave-one-out evidence
    agreement: float | None  # average precision against the spans that people marked


@dataclass(frozen=True, kw_only=True)
class Faithfulness:
    count: int
    rationale_count: int
    skipped_lines: tuple[int, ...]  # of texts that are unreadable, or too long for occlusion
    attention: Ranking
    occlusion: Ranking
    gradients: Ranking
    random: Ranking
    contribution: Ranking = Ranking(None, None, None, None)


RANKINGS = ("attention", "contribution", "occlusion", "gradients", "random")


def mean_ranking(texts: Sequence[Ranking]) -> Ranking:
    """Each figure over the texts that have it."""
    columns = ([getattr(text, each.name) for text in texts] for each in fields(Ranking))
    given = ([value for value in column if value is not None] for column in columns)
    return Ranking(*(fmean(values) if values else None for values in given))


def average_precision(is_marked: Sequence[bool]) -> float | None:
    """From the top of a ranking down."""
    ranks = np.flatnonzero(is_marked) + 1
    return float(np.mean(np.arange(1, len(ranks) + 1) / ranks)) if len(ranks) else None


class Word(NamedTuple):
    form: str
    weight: float  # its mean: of attention, as a multiple of an even share; or of log-odds
    texts: int


class Mistake(NamedTuple):
    row: Hashable  # its number in a file, or its index in a DataFrame
    text: str
    label: str
    prediction: str | None
    confidence: float | None


@dataclass
class Details:
    """What a report's tables are made from."""

    labels: Sequence[str] = ()
    tally: Tally = field(default_factory=Tally)
    mistakes: Sequence[Mistake] = ()
    find_words: Callable[[WordKind], Sequence[Sequence[Word]]] | None = None
    caution: str = ""  # the model's

    def __getstate__(self) -> dict[str, object]:
        """A copy does not take the model along."""
        return vars(self) | {"find_words": None}


@dataclass(frozen=True, kw_only=True)
class Report(Displayed):
    """Figures from `han_viz.evaluate`, as shares of 1. A notebook draws it."""

    model: str
    count: int
    accuracy: float
    macro_f1: float  # over the labels that occur or were predicted
    calibration_error: float  # expected, of the top label, in 15 bins of equal width
    unread_lines: tuple[int, ...]  # of empty or over-long texts, which count as mistakes
    unlabelled_lines: tuple[int, ...] = ()  # which are not counted
    faithfulness: Faithfulness | None = None
    layout: str = field(default="", compare=False)  # how the file was read
    label_map: Mapping[str, str | None] = field(default_factory=dict, hash=False)  # as it was used
    left_out: Mapping[str, int] = field(default_factory=dict, hash=False)  # rows, by their label
    details: Details = field(default_factory=Details, repr=False, compare=False)

    def to_json(self) -> str:
        found = {name: value for name, value in vars(self).items() if name != "details"}
        found["faithfulness"] = self.faithfulness and asdict(self.faithfulness)
        found["scores"] = {label: score._asdict() for label, score in self._scores().items()}
        return json.dumps(found | {"confusion": self._confusion()}, ensure_ascii=False)

    def _scores(self) -> dict[str, LabelScore]:
        scores = self.details.tally.scores
        return {label: scores[label] for label in self.details.labels if label in scores}

    def _confusion(self) -> dict[str, dict[str, int]]:
        labels, pairs = self.details.labels, self.details.tally.pairs
        return {true: {top: pairs[true, top] for top in labels} for true in labels}

    def confusion(self) -> "pd.DataFrame":
        """A row for each true label, and a column for each predicted one."""
        import pandas as pd

        counts = pd.DataFrame.from_dict(self._confusion(), orient="index")
        return counts.rename_axis(index="label", columns="prediction")

    def scores(self) -> "pd.DataFrame":
        """Each label's texts, precision, recall and F1."""
        import pandas as pd

        scores = self._scores()
        frame = pd.DataFrame(
            [*scores.values()], pd.Index([*scores], name="label"), LabelScore._fields
        )
        return frame.astype({"precision": float, "recall": float})

    def errors(self) -> "pd.DataFrame":
        """The most confident first, by their row in the file or their index in the DataFrame."""
        import pandas as pd

        kept, count = self.details.mistakes, round(self.count * (1 - self.accuracy))
        if len(kept) < count:
            warnings.warn(
                f"These are {len(kept):,} of the {count:,} errors. han_viz.predict gives every "
                "row.",
                stacklevel=2,
            )
        frame = pd.DataFrame([*kept], columns=Mistake._fields).set_index("row")
        return frame.sort_values("confidence", ascending=False, kind="stable")

    def words(self, kind: WordKind = "contribution") -> "pd.DataFrame":
        """For each predicted label: the words that speak most for it, those that get the most
        "attention", or those behind the "errors". They are worked out now, from a sample."""
        import pandas as pd

        if kind not in get_args(WordKind):
            raise HanVizError(
                f"There is no kind '{kind}'. Choose from: {', '.join(get_args(WordKind))}."
            )
        if self.details.find_words is None:
            raise HanVizError("This copy of the report has no model. Evaluate again for its words.")
        lists = zip(self.details.labels, self.details.find_words(kind), strict=True)
        rows = [(label, *word) for label, words in lists for word in words]
        return pd.DataFrame(rows, columns=["label", "word", "weight", "texts"])
