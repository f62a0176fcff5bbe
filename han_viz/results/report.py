"""How well a model does on a table."""

import json
import warnings
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from han_viz.errors import HanVizError
from han_viz.results.faithfulness import Faithfulness
from han_viz.results.notebook import Displayed
from han_viz.results.tally import LabelScore, Tally

if TYPE_CHECKING:
    import pandas as pd

WordKind = Literal["attention", "contribution", "errors"]


class TellingWord(NamedTuple):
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

    labels: Sequence[str]
    tally: Tally
    mistakes: Sequence[Mistake]  # the most confident first
    find_words: Callable[[WordKind], Sequence[Sequence[TellingWord]]] | None

    def __getstate__(self) -> dict[str, object]:
        """A copy of the report does not take the model along."""
        return vars(self) | {"find_words": None}


@dataclass(frozen=True, kw_only=True)
class Report(Displayed):
    """Figures from `han_viz.evaluate`, as shares of 1. A notebook draws it, and `han_viz.export`
    writes it as HTML or LaTeX."""

    model: str
    count: int  # of the scored rows
    accuracy: float
    accuracy_interval: tuple[float, float]  # Wilson's, at 95%
    macro_f1: float  # over the labels that the table has
    calibration_error: float  # expected, of the top label, in 15 bins of equal width
    unread_lines: tuple[int, ...]  # of texts without a prediction, which count as errors
    unlabelled_lines: tuple[int, ...]  # which are not scored
    training_rows: int  # how many were left out because the model was trained on them
    label_map: Mapping[str, str | None] = field(hash=False)  # as it was used
    left_out: Mapping[str, int] = field(hash=False)  # rows, by their label
    notices: tuple[str, ...]  # all that a reader of the figures should know
    layout: str = field(default="", compare=False)  # how the file was read
    faithfulness: Faithfulness | None = None
    details: Details = field(repr=False, compare=False)

    def to_json(self) -> str:
        """Every figure and notice as a JSON object, with each label's scores and the confusion."""
        found = {name: value for name, value in vars(self).items() if name != "details"}
        found["faithfulness"] = self.faithfulness and self.faithfulness.summary()
        found["scores"] = {label: score._asdict() for label, score in self.label_scores().items()}
        return json.dumps(found | {"confusion": self._confusion()}, ensure_ascii=False)

    def label_scores(self) -> dict[str, LabelScore]:
        """What `scores` gives, as a mapping in the order of the model's labels."""
        scores = self.details.tally.scores
        return {label: scores[label] for label in self.details.labels if label in scores}

    def _confusion(self) -> dict[str, dict[str, int]]:
        labels, pairs = self.details.labels, self.details.tally.pairs
        return {true: {other: pairs[true, other] for other in labels} for true in labels}

    def confusion(self) -> "pd.DataFrame":
        """Counts of texts: a row for each true label, and a column for each predicted one."""
        import pandas as pd

        counts = pd.DataFrame.from_dict(self._confusion(), orient="index")
        return counts.rename_axis(index="label", columns="prediction")

    def scores(self) -> "pd.DataFrame":
        """A row for each label, with its texts, precision, recall and F1."""
        import pandas as pd

        scores = self.label_scores()
        index = pd.Index([*scores], name="label")
        frame = pd.DataFrame([*scores.values()], index, LabelScore._fields)
        return frame.astype({"precision": float, "recall": float, "f1": float})

    def errors(self) -> "pd.DataFrame":
        """The errors, most confident first, by their row in the file or index in the DataFrame.

        Of very many, these are the 5,000 most confident, and a warning says so.
        """
        import pandas as pd

        kept, count = self.details.mistakes, round(self.count * (1 - self.accuracy))
        if len(kept) < count:
            warnings.warn(
                f"These are the {len(kept):,} most confident of {count:,} errors. han_viz.predict "
                "gives every row.",
                stacklevel=2,
            )
        return pd.DataFrame([*kept], columns=Mistake._fields).set_index("row")

    def words(self, kind: WordKind = "contribution") -> "pd.DataFrame":
        """Each predicted label's telling words, worked out now from a sample of the texts.

        Args:
            kind: "contribution" for those that speak most for the label, "attention" for the most
                attended, or "errors" for those behind wrong verdicts.

        Returns:
            The columns label, word, weight and texts.
        """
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
