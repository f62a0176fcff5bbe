"""A session outlives its connection for hours, so that a laptop may sleep. This bounds the memory.

Past the limit, the sessions that have been away longest give up their files and results. They keep
their text, and are told what went.
"""

import threading
import weakref
from collections.abc import MutableMapping
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

import psutil
import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from han_viz.limits import MAX_SERVER_BYTES

_HEAVY = (
    "uploads",
    "sheet",
    "pending",
    "readings",
    "earlier-readings",
    "comparison",
    "train-sheet",
    "training",
)


@dataclass(eq=False)
class _Visit:
    """It lives in its own session, and so goes with it."""

    session: str
    state: MutableMapping[str, Any]
    last_run: float = field(default_factory=monotonic)


_visits: "weakref.WeakSet[_Visit]" = weakref.WeakSet()
_lock = threading.Lock()


def make_room() -> None:
    if (context := get_script_run_ctx()) is None or not Runtime.exists():
        return
    with _lock:
        st.session_state["visit"] = visit = _Visit(context.session_id, context.session_state)  # type: ignore[arg-type]
        _visits.add(visit)
        away = [v for v in _visits if not Runtime.instance().is_active_session(v.session)]
        if away and psutil.Process().memory_info().rss > MAX_SERVER_BYTES:
            away.sort(key=lambda each: each.last_run)
            for each in away[: len(away) // 2 + 1]:
                give_up_files(each.state)
                _visits.discard(each)


def give_up_files(state: MutableMapping[str, Any]) -> None:
    held = {key: state[key] for key in _HEAVY if key in state}
    names = [*held.get("uploads", ()), *([held["sheet"].name] if "sheet" in held else [])]
    for key in held:
        del state[key]
    state["place-notice"] = "lost", names
