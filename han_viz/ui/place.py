"""A visitor's place: their text and their choices, as plain data.

The visitor's own tab keeps it over a reload, and a link carries it to someone else.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from han_viz.text.language import Language
from han_viz.ui.examples import Task

EvidenceMethod = Literal["phrases", "contribution", "occlusion", "gradients"]
_Name = Annotated[str, Field(max_length=300)]


class Edits(BaseModel):
    """What the visitor has done to a text in its heatmap. Offsets point into the cleaned text."""

    model_config = ConfigDict(frozen=True)

    struck: tuple[tuple[NonNegativeInt, NonNegativeInt], ...] = ()
    starts: tuple[NonNegativeInt, ...] | None = None  # of the sentences, once one is corrected
    by_lines: bool = False  # without `starts`, whether each line is a sentence

    def struck_offsets(self, length: int) -> frozenset[int]:
        """The struck characters of a text of this length. A link's spans may lie anywhere."""
        offsets: list[int] = []
        for start, end in sorted(self.struck):
            first = max(start, offsets[-1] + 1) if offsets else start
            offsets += range(first, min(end, length))
        return frozenset(offsets)

    def changed(self, **fields: object) -> "Edits":
        """A copy with other values for these fields."""
        return self.model_copy(update=fields)


class Wording(BaseModel):
    """A text as it was typed, and every step of its edits."""

    text: str = ""
    history: list[Edits] = Field(default=[Edits()], min_length=1)

    @property
    def edits(self) -> Edits:
        """The edits as they stand."""
        return self.history[-1]

    def edit(self, edits: Edits) -> None:
        """Add a step that Undo can take back."""
        if edits != self.edits:
            self.history.append(edits)


class Place(Wording):
    """The present wording, and all that decides how it is shown."""

    earlier: Wording | None = None  # set while Edit and compare is on
    earlier_model: _Name | None = None  # the model under which the two wordings are compared
    task: Task = "Everyday"
    inspected: list[_Name] | None = None  # None stands for the task's models of the text's language
    compared: list[_Name] | None = None
    ordered: bool | None = None  # None leaves it to the compared models' names
    method: EvidenceMethod = "phrases"
    target: _Name | None = None
    against: _Name | None = None
    views: dict[_Name, dict[str, Any]] = {}  # the switches of each viewer, by its key
    shows_trust: bool = False
    lesson_text: str = ""  # on How it works; empty for its example
    lesson_model: _Name | None = None
    page_language: Language = "en"
