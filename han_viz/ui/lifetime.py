"""The one lifetime of a visitor's data: it outlasts their connection for a while, and is deleted.

Streamlit only makes an old session unreachable. It frees it at some later garbage collection.
"""

import threading
import time
from asyncio import Future
from dataclasses import dataclass
from typing import Any, cast

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from han_viz.i18n import _

_LOOKS = 200  # in a lifetime


@dataclass
class _Visitor:
    state: Any  # Streamlit's, of their session
    last_seen: float


_visitors: dict[str, _Visitor] = {}  # by session id
_lock = threading.Lock()


def lifetime_seconds() -> float:
    return float(st.get_option("server.disconnectedSessionTTL"))


def lifetime_note() -> str:
    """The sentence that a page shows wherever a visitor hands over a file."""
    return _(
        "Only this tab sees your files, until you close or reload it. The server deletes them "
        "within {minutes:,.0f} minutes of losing touch with the tab.",
        minutes=lifetime_seconds() / 60,
    )


def watch_visitor() -> None:
    """Has this visitor's data deleted once they have been away for the lifetime."""
    context = get_script_run_ctx()
    if context is None or not Runtime.exists():
        return
    with _lock:
        _start_watching()
        _visitors[context.session_id] = _Visitor(context.session_state, time.monotonic())


@st.cache_resource(show_spinner=False)
def _start_watching() -> None:
    threading.Thread(target=_watch, args=[Runtime.instance()], daemon=True).start()


def _watch(runtime: Runtime) -> None:
    pause = max(0.1, lifetime_seconds() / _LOOKS)
    server_loop = cast("Future[None]", runtime.stopped).get_loop()
    while True:
        time.sleep(pause)
        with _lock:
            # A little early, since Streamlit cannot close a session whose own time has passed.
            for session_id in _away(runtime, lifetime_seconds() - 2 * pause):
                server_loop.call_soon_threadsafe(runtime.close_session, session_id)
                _delete(_visitors.pop(session_id).state)


def _away(runtime: Runtime, seconds: float) -> list[str]:
    """The sessions that have had no connection for so long."""
    now = time.monotonic()
    for session_id, visitor in _visitors.items():
        if runtime.is_active_session(session_id):
            visitor.last_seen = now
    return [key for key, visitor in _visitors.items() if now - visitor.last_seen > seconds]


def _delete(state: Any) -> None:
    """Empties a session. Our `Session` ends what it has running, such as a training run."""
    for key, value in state.filtered_state.items():
        if end := getattr(value, "end", None):
            end()
        del state[key]
