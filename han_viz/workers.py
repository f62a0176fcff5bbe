"""Work in a process of its own: the Korean analysers' JVM, and the Train page's runs.

loky starts the process. Unlike multiprocessing, it neither forks threads nor runs the user's script
again, so it is safe in a notebook, in a server and in a script with no `__main__` guard.
"""

import os
import signal
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing import Pipe, current_process
from threading import Lock
from typing import Any, Protocol

from loky.backend.process import LokyProcess

_starting = Lock()


class Channel(Protocol):
    """One end of a worker's pipe. It raises EOFError or OSError once the other end is gone."""

    def send(self, message: Any, /) -> None: ...
    def recv(self) -> Any: ...
    def poll(self, timeout: float = 0.0, /) -> bool: ...
    def close(self) -> None: ...


class Worker:
    """A process that runs `job(channel, *arguments)`. It ends when ours does, at the latest."""

    def __init__(
        self, job: Callable[..., None], *arguments: object, environment: Mapping[str, str]
    ) -> None:
        ours, theirs = Pipe()
        self.channel: Channel = ours
        self._process = LokyProcess(
            target=_run,
            args=(job, theirs, arguments),
            daemon=True,
            env={"PYTHONSAFEPATH": "1", **environment},  # a random.py in the folder is not ours
        )
        with _starting, theirs:
            # multiprocessing forbids a pool's workers to have children, lest they be orphaned.
            # Ours are not: they end when their pipe closes.
            parent = current_process()
            was_daemon, parent.daemon = parent.daemon, False
            try:
                self._process.start()
            finally:
                parent.daemon = was_daemon

    def is_alive(self) -> bool:
        return bool(self._process.is_alive())

    def stop(self) -> None:
        self.channel.close()
        self._process.terminate()
        self._process.join()


def _run(job: Callable[..., None], channel: Channel, arguments: tuple[object, ...]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    with suppress(EOFError, BrokenPipeError, ConnectionResetError):  # the parent has gone
        job(channel, *arguments)
    os._exit(0)  # torch and the JVM would take seconds to unload


def _forget_the_parents_lock() -> None:
    global _starting
    _starting = Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_the_parents_lock)
