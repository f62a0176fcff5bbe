"""Visitors' training runs: a queue, a worker process for each, and the removal of their files."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

import han_viz
from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.ui.views.train.settings import Settings
from han_viz.ui.views.train.status import MODEL, ORDER, STATUS, STOP, Status

ABSENT_SECONDS = 60.0
"""How long a visitor's connection may be down before their run and its files go."""

WORKER = [sys.executable, "-P", "-m", "han_viz.ui.views.train.worker"]
_TICK_SECONDS, _IDLE_SECONDS, _ENDING_SECONDS = 0.2, 5.0, 60.0
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

State = Literal["waiting", "working", "finished", "failed", "closed"]

_lock = threading.Lock()
_line: list["Run"] = []  # the first few are at work


def waiting(settings: Settings) -> int:
    """How many runs a new one would wait for."""
    return max(0, len(_line) - settings.workers + 1)


class Run:
    """Put an order in its folder, then `start` it. A thread looks after it until it is closed."""

    def __init__(self, settings: Settings, is_present: Callable[[], bool]) -> None:
        self._settings, self._is_present, self._seen = settings, is_present, time.monotonic()
        self._temporary = tempfile.TemporaryDirectory(prefix="han-viz-", ignore_cleanup_errors=True)
        self._closing, self._status = threading.Event(), Status()
        self.folder = Path(self._temporary.name)
        self.state: State = "waiting"
        self.checkpoint: bytes | None = None  # it outlasts the files, for a visitor who comes back
        self.stopped: Literal["visitor", "time"] | None = None

    def start(self) -> None:
        with _lock:
            if is_full := waiting(self._settings) > self._settings.queue:
                self._temporary.cleanup()
            else:
                _line.append(self)
        if is_full:
            raise HanVizError(
                _("The queue for training is full. Try again later, or use han-viz train.")
            )
        threading.Thread(target=self._look_after, daemon=True).start()

    def place(self) -> tuple[int, int]:
        """In the queue, from 1, and the queue's length. Up to 0 is at work."""
        with _lock:
            ahead = _line.index(self) if self in _line else 0
            return ahead + 1 - self._settings.workers, len(_line) - self._settings.workers

    def status(self) -> Status:
        with suppress(OSError):  # there is none yet, or no more
            self._status = Status.model_validate_json((self.folder / STATUS).read_bytes())
        return self._status

    def stop(self) -> None:
        """The best finished epoch is kept."""
        self.stopped = self.stopped or "visitor"

    def close(self) -> None:
        self._closing.set()

    def _look_after(self) -> None:
        try:
            while self.place()[0] > 0 and not self.stopped and self._goes_on(_TICK_SECONDS):
                pass
            if not self.stopped and self._goes_on(0):
                with suppress(OSError):  # the page says that it failed
                    self._work()
        finally:
            with _lock:
                _line.remove(self)
            with suppress(OSError):
                (self.folder / ORDER).unlink(missing_ok=True)  # the visitor's rows
                self.checkpoint = (self.folder / MODEL).read_bytes()
            self.state = "failed" if self.checkpoint is None else "finished"
        while self._goes_on(_IDLE_SECONDS):
            pass
        self._temporary.cleanup()
        self.state = "closed"

    def _work(self) -> None:
        places = [str(Path(han_viz.__file__).parents[1]), os.environ.get("PYTHONPATH")]
        path = {"PYTHONPATH": os.pathsep.join(filter(None, places))}
        command, environment = [*WORKER, str(self.folder)], os.environ | _ONE_THREAD | path
        self.state, deadline = "working", time.monotonic() + 60 * self._settings.minutes
        with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment) as process:
            try:
                while process.poll() is None and self._goes_on(_TICK_SECONDS):
                    if (late := time.monotonic() - deadline) > 0:
                        self.stopped = self.stopped or "time"
                    if self.stopped and (len(self.status().history) < 2 or late > _ENDING_SECONDS):
                        break  # there is nothing to keep, or it does not answer
                    if self.stopped:
                        (self.folder / STOP).touch()
            finally:
                process.kill()
                process.wait()

    def _goes_on(self, seconds: float) -> bool:
        """Waits so long first."""
        if self._is_present():
            self._seen = time.monotonic()
        elif time.monotonic() - self._seen > ABSENT_SECONDS:
            self.close()
        return not self._closing.wait(seconds)
