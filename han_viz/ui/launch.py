"""Starting the server, from the command line or beside a user's own code, with its settings."""

import json
import os
import socket
import sys
import threading
import tomllib
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from typing import TYPE_CHECKING, NamedTuple

from han_viz.checkpoints.catalogue import bundled_models
from han_viz.errors import HanVizError
from han_viz.files import PathLike, bundled

if TYPE_CHECKING:
    from han_viz.model import Model

_VARIABLE = "_HAN_VIZ_PAGE"
_LOOPBACK, _PORTS = "127.0.0.1", range(8501, 8601)


class PageSettings(NamedTuple):
    models: list[str]  # the paths of checkpoints
    device: str
    examples: str | None = None  # the path of a file of them


class _Host:
    """What the process holds for its page. No visitor can add to it."""

    models: "dict[str, Model]" = {}  # noqa: RUF012
    server: tuple[threading.Thread, int] | None = None  # of `serve`, and its port


def page_settings() -> PageSettings:
    return PageSettings(*json.loads(os.environ.get(_VARIABLE, '[[], "auto"]')))


def live_models() -> "dict[str, Model]":
    return _Host.models


def is_guest() -> bool:
    """Whether the page runs in a user's own process, whose settings are theirs."""
    return _Host.server is not None


def offer(models: "Sequence[Model]") -> None:
    """To every visitor, in place of those offered before."""
    from han_viz.ui.uploads import free_name

    named: dict[str, Model] = {}
    for model in map(copy, models):
        model.name = free_name(model.name.replace("/", "-"), {*named, *bundled_models()})
        named[model.name] = model
    _Host.models = named


def run_app(port: int | None, settings: PageSettings) -> None:
    """Streamlit finds our .streamlit/ beside app.py, whatever the working folder."""
    from streamlit.web import cli

    os.environ[_VARIABLE] = json.dumps(settings)
    options = [] if port is None else ["--server.port", str(port)]
    cli.main(["run", str(bundled("app.py")), *options], prog_name="streamlit")


def serve(*models: "Model | PathLike", port: int | None = None, wait: bool | None = None) -> str:
    """Open the page with these models in it, for this machine only, and return its address.

    A script waits here until Ctrl-C, and a notebook goes on; `wait` overrules that. A second call
    replaces the models of the page that is running.
    """
    from han_viz.model import Model, load

    if not all(isinstance(each, Model | str | os.PathLike) for each in models):
        raise HanVizError(
            "serve takes models, each as its own argument. Pass a module through han_viz.wrap."
        )
    if port is not None and not (isinstance(port, int) and 0 < port < 2**16):
        raise HanVizError("The port must be a number from 1 to 65535.")
    if _Host.server and port not in (None, _Host.server[1]):
        raise HanVizError(f"The page is running on port {_Host.server[1]}. Leave out the port.")
    offer([each if isinstance(each, Model) else load(each) for each in models])
    is_new = _Host.server is None
    thread, port = _Host.server = _Host.server or _start(port)
    address = f"http://{_LOOPBACK}:{port}"
    wait = not _is_interactive() if wait is None else wait
    remark = "Press Ctrl-C to stop." if wait else "" if is_new else "Reload it to see these models."
    print(f"han-viz is at {address}  {remark}".strip(), file=sys.stderr, flush=True)
    with suppress(KeyboardInterrupt):
        while wait and thread.is_alive():
            thread.join(0.2)  # on Windows, an endless wait would not hear Ctrl-C
    return address


def _is_interactive() -> bool:
    has_prompt = hasattr(sys, "ps1") or sys.flags.interactive
    marimo = sys.modules.get("marimo")
    return bool(has_prompt or (marimo and marimo.running_in_notebook()))


def _start(port: int | None) -> tuple[threading.Thread, int]:
    import streamlit as st
    import uvicorn
    from streamlit.web.bootstrap import load_config_options

    if st.runtime.exists():
        raise HanVizError("serve starts Streamlit itself. Run the script with python.")
    listener = _listen(port)
    port = listener.getsockname()[1]
    load_config_options(_options() | {"server.address": _LOOPBACK, "server.port": port})
    server = uvicorn.Server(uvicorn.Config(st.App(_page), log_config=None, log_level="warning"))
    thread = threading.Thread(target=server.run, args=[[listener]], name="han-viz", daemon=True)
    thread.start()
    while not server.started:
        thread.join(0.02)
        if not thread.is_alive():
            listener.close()
            raise HanVizError("The page could not start. Streamlit's message is above.")
    if not st.get_option("server.headless"):
        webbrowser.open(f"http://{_LOOPBACK}:{port}")
    return thread, port


def _listen(port: int | None) -> socket.socket:
    for number in [port] if port else _PORTS:
        with suppress(OSError):
            return socket.create_server((_LOOPBACK, number))
    raise HanVizError(f"Port {port or _PORTS[0]} is taken or not allowed. Give another as `port`.")


def _options() -> dict[str, object]:
    """Ours, under Streamlit's dotted names. It would look for them beside the user's script."""
    options = tomllib.loads((bundled(".streamlit") / "config.toml").read_text("utf-8"))
    while table := next((name for name in options if isinstance(options[name], dict)), None):
        options |= {f"{table}.{name}": value for name, value in options.pop(table).items()}
    return options


def _page() -> None:
    """A function, since a script would take the place of the user's `__main__`."""
    from han_viz.ui.main import main

    main()
