"""What each model made of a visitor's text, kept so that another view of it costs nothing."""

from bisect import bisect_left
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from han_viz.progress import OnProgress, unreported
from han_viz.results.explanation import Explanation
from han_viz.results.what_if import laid_over, shortened
from han_viz.text.document import Document, Tokenizer
from han_viz.ui.place import Edits
from han_viz.ui.session import Upload

if TYPE_CHECKING:
    from han_viz.explain.explainer import Explainer
    from han_viz.model import Model


class EvidenceRequest(NamedTuple):
    """The arguments of `Model.explain` that say which evidence is wanted."""

    method: str
    target: str | None
    against: str | None


@dataclass(eq=False)
class ModelReading:
    """One model on one text with its edits. Nothing more can be asked of a saved explanation."""

    whole: Explanation  # with no word struck out
    explainer: "Explainer | None" = None  # of the text without the struck words
    struck: frozenset[int] = frozenset()
    explanation: Explanation = field(init=False)  # the attention, laid over the whole text
    evidence: dict[EvidenceRequest, Explanation] = field(default_factory=dict)
    refusals: dict[EvidenceRequest, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.explanation = self._laid_over(
            self.explainer.explanation if self.explainer else self.whole
        )

    @property
    def name(self) -> str:
        """The model's name."""
        return self.whole.model.name

    def explain(self, request: EvidenceRequest, on_progress: OnProgress = unreported) -> None:
        """Work out this evidence, and keep it in `evidence`."""
        if self.explainer:
            self.evidence[request] = self._laid_over(self.explainer.explain(*request, on_progress))

    def _laid_over(self, explanation: Explanation) -> Explanation:
        return laid_over(explanation, self.whole, self.struck) if self.struck else explanation


def read_document(tokenizer: Tokenizer, text: str, edits: Edits) -> Document:
    """What is left of a cleaned text, read afresh as if it had been pasted in."""
    starts = [start for start in edits.starts or () if start <= len(text)]
    if edits.struck:
        text, origins = shortened(text, edits.struck_offsets(len(text)))
        starts = [bisect_left(origins, start) for start in starts]
    return tokenizer.read(text, starts or ("lines" if edits.by_lines else "auto"))


class Readings:
    """A visitor's readings. They go with their model, so one that is replaced leaves none."""

    def __init__(self) -> None:
        self._readings: WeakKeyDictionary[Model, dict[tuple[str, Edits], ModelReading]]
        self._readings = WeakKeyDictionary()
        self._documents: dict[tuple[Tokenizer, str, Edits], Document] = {}

    def of(self, model: Upload, text: str, edits: Edits) -> ModelReading:
        """The model's reading of a cleaned text. It raises `HanVizError` if there is none."""
        if isinstance(model, Explanation):
            return ModelReading(model)
        from han_viz.model import explainer_of  # it needs torch

        kept = self._readings.setdefault(model, {})
        if (text, edits) not in kept:
            key = model.tokenizer, text, edits
            if key not in self._documents:
                self._documents[key] = read_document(*key)
            explainer, whole = explainer_of(model, self._documents[key]), None
            if edits.struck:
                whole = self.of(model, text, edits.changed(struck=())).whole
            struck = edits.struck_offsets(len(text))
            kept[text, edits] = ModelReading(whole or explainer.explanation, explainer, struck)
        return kept[text, edits]

    def keep_only(self, models: list[Upload], wordings: list[tuple[str, Edits]]) -> None:
        """Drop the readings of all other models, and of all other texts and edits."""
        wanted = [*wordings, *((text, edits.changed(struck=())) for text, edits in wordings)]
        self._documents = {key: each for key, each in self._documents.items() if key[1:] in wanted}
        for model, kept in list(self._readings.items()):
            if any(model is each for each in models):
                self._readings[model] = {key: kept[key] for key in wanted if key in kept}
            else:
                del self._readings[model]
