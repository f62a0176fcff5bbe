"""All that the server holds for one visitor. It goes when Streamlit ends their session."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol, TypeVar, Union, cast, runtime_checkable
from uuid import uuid4

import streamlit as st

from han_viz.results.explanation import Explanation
from han_viz.ui.place import Place

if TYPE_CHECKING:
    from han_viz.model import Model

Upload = Union["Model", Explanation]
_Part = TypeVar("_Part")


@runtime_checkable
class HoldsFiles(Protocol):
    """A part that holds files which a reload would lose."""

    def file_names(self) -> list[str]: ...


@runtime_checkable
class Refreshes(Protocol):
    """A part with work going on elsewhere, which it looks in on before any page is drawn."""

    def refresh(self) -> None: ...


@runtime_checkable
class Ends(Protocol):
    """A part with work or files outside the session, which must go with it."""

    def end(self) -> None: ...


@dataclass
class Session:
    """A visitor's place, their uploads, and a part for each page that needs more."""

    place: Place = field(default_factory=Place)
    uploads: dict[str, Upload] = field(default_factory=dict)
    on_cpu: bool = False  # since the GPU ran out of memory
    id: str = field(default_factory=lambda: uuid4().hex)
    parts: dict[type, object] = field(default_factory=dict)

    def part(self, kind: type[_Part]) -> _Part:
        """The visitor's one instance of this class, which is made with no arguments."""
        if kind not in self.parts:
            self.parts[kind] = kind()
        return cast(_Part, self.parts[kind])

    def file_names(self) -> list[str]:
        """The names of the files that a reload would lose."""
        names = list(self.uploads)
        for part in list(self.parts.values()):
            if isinstance(part, HoldsFiles):
                names += part.file_names()
        return list(dict.fromkeys(names))

    def refresh(self) -> None:
        """Let each part look in on its work."""
        for part in list(self.parts.values()):
            if isinstance(part, Refreshes):
                part.refresh()

    def end(self) -> None:
        """Stop the visitor's work, and drop all their data."""
        for part in list(self.parts.values()):
            if isinstance(part, Ends):
                part.end()
        self.place, self.uploads, self.parts = Place(), {}, {}


def session() -> Session:
    """The session of the visitor whose page is being drawn."""
    if "session" not in st.session_state:
        st.session_state.session = Session()
    return cast(Session, st.session_state.session)
