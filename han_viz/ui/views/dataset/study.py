"""The visitor's choices on the Dataset page, and what has been worked out under them.

The choices are kept here and not in widgets, so that no visit to another page loses one.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from han_viz.data.findings import Filter, Kind
from han_viz.data.slices import Period
from han_viz.i18n import page_language
from han_viz.results.report import WordKind

_Value = TypeVar("_Value")
Tab = Literal["subjects", "check"]
FIRST_SUBJECTS = 8


@dataclass
class Preferences:
    """What holds for every file."""

    first: str | None = None  # None takes the everyday model of the texts' language
    second: str | None = None
    themes: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class Study:
    """What holds for one file under one layout."""

    content: object = None  # the sheet's, which this is for
    corrections: dict[str, list[str | None]] = field(default_factory=dict)  # the latest first
    tab: Tab | None = None  # None suits the model
    filter: Filter = field(default_factory=Filter)  # it narrows the whole page
    filtered_column: str = ""
    group: str = ""  # the key of a slice; by default, the one where something stands out
    period: Period | None = None
    shown_subjects: int = FIRST_SUBJECTS
    subject: str = ""  # whose trend and quotes are shown; by default, the first
    words: WordKind = "attention"
    # The list of texts.
    selection: Filter = field(default_factory=Filter)  # the count that was clicked
    kind: Kind = "all"
    sort: tuple[str, bool] = ("", False)  # the column, and whether it descends
    page: int = 1
    ticked: set[int] = field(default_factory=set)
    chosen: int | None = None
    scrolls: bool = False  # to the list, on the next run
    # Slow work that the visitor has asked for, each with the choices that it is for.
    asked: dict[str, object] = field(default_factory=dict)
    _kept: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def kept(self, name: str, key: object, work: Callable[[], _Value]) -> _Value:
        """The result of `work`, which runs again only when `key` is no longer equal."""
        if name not in self._kept or self._kept[name][0] != key:
            self._kept[name] = key, work()
        found: _Value = self._kept[name][1]
        return found

    def worded(self, name: str, key: object, work: Callable[[], _Value]) -> _Value:
        """The result of `kept`, worked out anew for each language of the page."""
        return self.kept(name, (key, page_language.get()), work)

    def narrow(self, **parts: object) -> None:
        """Changes some parts of the page's filter, and leaves the others."""
        self.filter, self.page, self.chosen = self.filter.model_copy(update=parts), 1, None

    def filter_by(self, key: str, groups: list[str]) -> None:
        where = self.filter.where | {key: groups}
        self.narrow(where={key: groups for key, groups in where.items() if groups})

    def select(self, selection: Filter) -> None:
        """Lists exactly the texts of a count."""
        self.selection, self.kind = selection.model_copy(update={"kind": "all"}), selection.kind
        self.subject = selection.subject or self.subject
        self.page, self.chosen, self.scrolls = 1, None, selection != Filter()

    def on_count(self, action: Mapping[str, object]) -> None:
        """Takes a click in one of the pictures, whose value is a filter in JSON."""
        clicked = Filter.model_validate_json(str(action["value"]))
        if action["kind"] == "show":
            self.subject, self.selection, self.page = clicked.subject, Filter(), 1
        else:
            self.select(clicked)
