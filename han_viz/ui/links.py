"""A link to a place: `?at=`, and the place as compressed JSON."""

import base64
import json
import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal

import streamlit as st
from pydantic import BaseModel

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.limits import MAX_LINK_CHARACTERS, MAX_TEXT_BYTES
from han_viz.results.alignment import matching_offsets
from han_viz.results.what_if import spans_of
from han_viz.text.cleaning import clean, normalized
from han_viz.text.language import Language
from han_viz.ui.examples import Task
from han_viz.ui.models import usual_names
from han_viz.ui.place import Edits, Place
from han_viz.ui.session import session

_VERSION = 2  # the first links have no number


def link_to_here(page: str, names: Sequence[str]) -> str:
    """The address of what these models drew on "inspect" or "compare".

    It holds nothing that is out of sight: no Undo step, and no text or model of another page.
    """
    visitor = session()
    if own := [name for name in names if name in visitor.uploads]:
        raise HanVizError(
            _(
                "Only you have {names}, so a link could not show it. Send the HTML file instead.",
                names=", ".join(own),
            )
        )
    place = visitor.place.model_copy(deep=True)
    place.history = [place.edits]
    place.lesson_text, place.lesson_model = "", None
    if page == "compare":
        place.compared, place.inspected, place.earlier = place.compared and [*names], None, None
    else:
        place.inspected, place.compared = place.inspected and [*names], None
    if place.earlier_model not in names:
        place.earlier_model = None
    if place.earlier:
        place.earlier.history = [place.earlier.edits]
    code = packed(place)
    if len(code) > MAX_LINK_CHARACTERS:
        raise HanVizError(_("This text is too long for a link. Send the HTML file instead."))
    return f"{st.context.url or ''}?at={code}"


def packed(place: Place) -> str:
    """The place as the letters of a link. Its reader keeps their own language."""
    fields = place.model_dump(mode="json", exclude_defaults=True, exclude={"page_language"})
    written = json.dumps({"version": _VERSION, **fields}, ensure_ascii=False, separators=(",", ":"))
    return base64.urlsafe_b64encode(zlib.compress(written.encode("utf-8"), 9)).decode().rstrip("=")


def unpacked(code: str) -> Place:
    """The place in a link of this release or of an earlier one."""
    with suppress(ValueError, RecursionError, zlib.error, HanVizError):
        unzip = zlib.decompressobj()
        data = unzip.decompress(base64.urlsafe_b64decode(code + "=="), MAX_TEXT_BYTES)
        if unzip.eof and isinstance(fields := json.loads(data), dict):
            if "version" in fields:
                return Place.model_validate_json(data)
            return _from_first_link(_FirstLink.model_validate_json(data))
    raise HanVizError(_("This link is damaged or cut short. Ask its sender to copy it again."))


class _FirstLink(BaseModel):
    """The fields of a link that has no version."""

    text: str = ""
    task: Task = "Everyday"
    language: Language | Literal["auto"] = "auto"
    breaks: Literal["auto", "lines"] = "auto"
    inspected: list[str] = []
    method: str = "attention"
    target: str | None = None
    against: str | None = None
    shading: dict[str, str] = {}  # by architecture: a scale, or a hop counted from 0
    pair: dict[str, str] = {}  # by keys that start with "model-A" and "model-B"
    pair_view: str = ""
    struck: tuple[tuple[int, int], ...] = ()
    starts: tuple[int, ...] | None = None


def _from_first_link(old: _FirstLink) -> Place:
    side = "attention" if old.method == "attention" else "evidence"
    view: dict[str, Any] = {"side": side, "scale": old.shading.get("han", "balanced")}
    if old.shading.get("sase", "").isdecimal():
        view["hop"] = int(old.shading["sase"]) + 1
    inspected = old.inspected
    if not inspected and old.language != "auto":
        inspected = usual_names(old.language, old.task)
    # Each language and task had a pair of its own.
    pair = [old.pair[key] for key in sorted(old.pair) if key.endswith(old.task)]
    return Place.model_validate(
        {
            "text": old.text,
            "history": [_first_links_edits(old)],
            "task": old.task,
            "inspected": inspected or None,
            "compared": pair[:2] if len(pair) > 1 else None,
            "method": "phrases" if old.method == "attention" else old.method,
            "target": old.target,
            "against": old.against,
            "views": {"inspect": view, "compare": {"side": side, "arrangement": old.pair_view}},
        }
    )


def _first_links_edits(old: _FirstLink) -> Edits:
    """The edits of a first-format link, whose offsets point into a text not yet mended."""
    edits = Edits(struck=old.struck, starts=old.starts, by_lines=old.breaks == "lines")
    before, after = normalized(old.text), clean(old.text)
    if before == after:
        return edits
    moved = matching_offsets(before, after)
    struck = [moved[offset] for offset in edits.struck_offsets(len(before)) if offset in moved]
    starts = edits.starts and tuple(moved[start] for start in edits.starts if start in moved)
    return edits.changed(struck=spans_of(struck), starts=starts or None)
