"""Starts the page's server, for `han-viz app` and for `han_viz.serve` alike."""

import os
import socket
import sys
import threading
import tomllib
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from typing import TYPE_CHECKING, Any, NamedTuple

import han_viz
from han_viz.checkpoints.catalogue import is_hugging_face
from han_viz.errors import HanVizError
from han_viz.files import PathLike, bundled
from han_viz.ui.host import host
from han_viz.ui.names import free_name

if TYPE_CHECKING:
    from han_viz.model import Model

_LOOPBACK, _PORTS = "127.0.0.1", range(8501, 8601)


class _Server(NamedTuple):
    thread: threading.Thread
    port: int
    address: str


_server: _Server | None = None  # Streamlit allows a process only one


def serve(*models: "Model | PathLike", port: int | None = None, wait: bool | None = None) -> str:
    """Open the page with these models in it, for this machine only.

    A second call replaces the models of the page that is running.

    Args:
        models: Each a `Model`, or whatever `han_viz.load` takes.
        port: By default, the first free one from 8501.
        wait: Whether to wait here until Ctrl-C. By default a script does, and a notebook goes on.

    Returns:
        The page's address.
    """
    if not all(isinstance(each, han_viz.Model | str | os.PathLike) for each in models):
        raise HanVizError(
            "serve takes models, each as its own argument. Pass a module through han_viz.wrap."
        )
    if port is not None and not (isinstance(port, int) and 0 < port < 2**16):
        raise HanVizError("The port must be a number from 1 to 65535.")
    host.is_guest = True
    return launch(models, port, wait=not _is_interactive() if wait is None else wait)


def launch(models: "Sequence[Model | PathLike]", port: int | None, *, wait: bool) -> str:
    """Offers the models, starts the server unless it is running, and returns its address."""
    global _server
    if _server and port not in (None, _server.port):
        raise HanVizError(f"The page is running on port {_server.port}. Leave out the port.")
    _offer(models)
    remark = "  Reload it to see these models." if _server else ""
    if wait:
        remark = "  Press Ctrl-C to stop."
    _server = _server or _start(port)
    print(f"han-viz is at {_server.address}{remark}", file=sys.stderr, flush=True)
    with suppress(KeyboardInterrupt):
        while wait and _server.thread.is_alive():
            _server.thread.join(0.2)  # on Windows, an endless wait would not hear Ctrl-C
    return _server.address


def _offer(models: "Sequence[Model | PathLike]") -> None:
    """Loads them now, so that a fault shows here and no visitor starts a download."""
    offered: dict[str, Model] = {}
    sources = {}
    for given in dict.fromkeys(models):
        if isinstance(given, str | os.PathLike):
            model = han_viz.load(given, host.device)
        else:
            model = copy(given)  # so that the user's own keeps its name
        model.name = free_name(model.name.replace("/", "-"), offered)
        offered[model.name] = model
        if isinstance(given, str | os.PathLike) and not is_hugging_face(given):
            sources[model.name] = given
    host.models, host.sources = offered, sources


def _is_interactive() -> bool:
    has_prompt = hasattr(sys, "ps1") or sys.flags.interactive
    marimo = sys.modules.get("marimo")
    return bool(has_prompt or (marimo and marimo.running_in_notebook()))


def _start(port: int | None) -> _Server:
    import streamlit as st
    import uvicorn
    from streamlit.web.bootstrap import load_config_options

    if st.runtime.exists():
        raise HanVizError("serve starts Streamlit itself. Run the script with python.")
    options = _our_options() | _hosts_options()
    if host.is_guest:
        options["server.address"] = _LOOPBACK
    listener = _listen(options["server.address"], port or options.get("server.port"))
    port = listener.getsockname()[1]
    load_config_options(options | {"server.port": port})
    settings = uvicorn.Config(
        st.App(_page),
        log_config=None,
        log_level="warning",
        ws_max_size=st.get_option("server.maxMessageSize") * 2**20,
        ws_per_message_deflate=st.get_option("server.enableWebsocketCompression"),
        ssl_certfile=st.get_option("server.sslCertFile"),
        ssl_keyfile=st.get_option("server.sslKeyFile"),
    )
    server = uvicorn.Server(settings)
    thread = threading.Thread(target=server.run, args=[[listener]], name="han-viz", daemon=True)
    thread.start()
    while not server.started:
        thread.join(0.02)
        if not thread.is_alive():
            listener.close()
            raise HanVizError("The page could not start. Streamlit's message is above.")
    address = _address(listener, settings.is_ssl, st.get_option("server.baseUrlPath"))
    if not st.get_option("server.headless"):
        webbrowser.open(address)
    return _Server(thread, port, address)


def _our_options() -> dict[str, Any]:
    """Our config.toml under Streamlit's dotted names. It would look beside the user's script."""
    options = tomllib.loads((bundled(".streamlit") / "config.toml").read_text("utf-8"))
    while table := next((name for name in options if isinstance(options[name], dict)), None):
        options |= {f"{table}.{name}": value for name, value in options.pop(table).items()}
    return options


def _hosts_options() -> dict[str, Any]:
    """The STREAMLIT_ variables of the environment, read as `streamlit run` reads them."""
    from click import ClickException
    from streamlit.web.cli import main_run

    try:
        given = main_run.make_context("run", []).params
    except ClickException as error:
        raise HanVizError(f"{error.format_message()} Correct that variable.") from error
    return {
        name.replace("_", "."): value
        for name, value in given.items()
        if "_" in name and value not in (None, ())
    }


def _listen(address: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    for number in [port] if port else _PORTS:
        with suppress(OSError):
            return socket.create_server((address, number), family=family)
    raise HanVizError(
        f"Port {port or _PORTS[0]} of {address} is taken or not allowed. Give another port."
    )


def _address(listener: socket.socket, is_ssl: bool, path: str) -> str:
    name, port = listener.getsockname()[:2]
    if name in ("0.0.0.0", "::"):
        name = "localhost"
    elif ":" in name:
        name = f"[{name}]"
    return f"{'https' if is_ssl else 'http'}://{name}:{port}/{path.strip('/')}".rstrip("/")


def _page() -> None:
    """A function, since a script would take the place of the user's `__main__`."""
    from han_viz.ui.main import main

    main()
