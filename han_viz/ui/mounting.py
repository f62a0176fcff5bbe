"""Mounts an ES module in the page. Its code is served once, and a click sends only its data."""

import hashlib
import json
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component

Event = Mapping[str, Any]

_LOADER = """export default async function ({ data, ...component }) {
  component.parentElement.latestData = data;
  const stream = new Blob([data]).stream().pipeThrough(new DecompressionStream("deflate"));
  const loading = import(new URL("%s", document.baseURI));
  const [message, { mount }] = await Promise.all([new Response(stream).json(), loading]);
  if (component.parentElement.latestData === data) mount(message, component);
}
"""


@st.cache_resource(show_spinner=False)
def served(folder: Path) -> str:
    """The address of a folder. It changes with the files, so no browser mixes two releases."""
    content = b"".join(path.read_bytes() for path in sorted(folder.glob("*.*s")))  # .js and .css
    name = f"{folder.name}-{hashlib.sha256(content).hexdigest()[:10]}"
    # Declaring a component is Streamlit's way to serve a folder.
    return f"component/{declare_component(name, str(folder)).name}"


def mount(
    module: str,
    key: str,
    message: Mapping[str, object],
    on_event: Callable[[Event], None] | None = None,
) -> None:
    """Call the module's `mount(message, { parentElement, setStateValue })` in the browser.

    Args:
        module: Its address, in a folder that is `served`.
        key: Tells the mounts of a page apart.
        message: Any JSON. It gains "key", and "confirmedId" for the module's EventLog.
        on_event: Gets each event of that log once and in order, before the page is drawn.
    """
    confirmed = f"{key}-confirmed"

    def new_events() -> list[Event]:
        log = (st.session_state.get(key) or {}).get("log") or ()
        return [each for each in log if each["id"] > st.session_state.get(confirmed, 0)]

    def take_events() -> None:
        for event in new_events():
            st.session_state[confirmed] = event["id"]
            if on_event:
                on_event(event)

    # Registering the same definition again is harmless, and it belongs to the running server.
    component = st.components.v2.component(Path(module).stem, js=_LOADER % module)
    whole = {**message, "key": key, "confirmedId": st.session_state.get(confirmed, 0)}
    data = zlib.compress(compact_json(whole), level=3)  # a drawing shrinks to a quarter
    component(key=key, data=data, on_log_change=take_events)
    if new_events():  # a run that was cut short did not get to its callbacks
        take_events()
        st.rerun()


def compact_json(message: object) -> bytes:
    """Streamlit's own JSON would be half as long again."""
    return json.dumps(message, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
