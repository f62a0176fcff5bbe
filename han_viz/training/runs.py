"""The Train page's runs: their queue, a worker for each, and the removal of their files."""

import shutil
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Literal

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.training.orders import MODEL, WORK, Order, Status, carry_out
from han_viz.workers import Worker

_TICK_SECONDS = 0.2
_SECONDS_TO_OBEY = 60.0  # after the time limit
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

_lock = threading.Lock()
_queue: list["QueuedRun"] = []  # the first few are at work


def runs_ahead(workers: int) -> int:
    """How many runs a new one would wait for."""
    return max(0, len(_queue) - workers + 1)


class QueuedRun:
    """A training run in the background. Its files stay in `folder` until it is closed."""

    def __init__(self, workers: int, most_waiting: int, minutes: float) -> None:
        self._workers, self._most_waiting, self._minutes = workers, most_waiting, minutes
        self._temporary = tempfile.TemporaryDirectory(prefix="han-viz-", ignore_cleanup_errors=True)
        self._closed = threading.Event()
        self.folder = Path(self._temporary.name)
        self.state: Literal["waiting", "working", "finished", "failed"] = "waiting"
        self.status = Status()
        self.stopped_by: Literal["visitor", "time"] | None = None

    def start(self, order: Order) -> None:
        with _lock:
            if runs_ahead(self._workers) > self._most_waiting:
                self._temporary.cleanup()
                raise HanVizError(
                    _("The queue for training is full. Try again later, or use han-viz train.")
                )
            _queue.append(self)
        threading.Thread(target=self._wait_and_work, args=[order], daemon=True).start()

    def place(self) -> tuple[int, int]:
        """The run's place in the queue, from 1, and the queue's length. Up to 0 is at work."""
        with _lock:
            ahead = _queue.index(self) if self in _queue else 0
            return ahead + 1 - self._workers, len(_queue) - self._workers

    def stop(self) -> None:
        """Ends the run, which keeps its best finished epoch."""
        self.stopped_by = self.stopped_by or "visitor"

    def close(self) -> None:
        """Ends the run at once, and deletes its files."""
        with _lock:
            self._closed.set()
            if self not in _queue:  # otherwise its thread does, once the worker has gone
                self._temporary.cleanup()

    def _wait_and_work(self, order: Order) -> None:
        try:
            while self.place()[0] > 0 and self._is_wanted():
                self._closed.wait(_TICK_SECONDS)
            if self._is_wanted():
                self._work(order)
        except OSError as error:  # no process could start
            self.status.problem = str(error)
        finally:
            shutil.rmtree(self.folder / WORK, ignore_errors=True)  # it holds the visitor's rows
            with _lock:
                _queue.remove(self)
                if self._closed.is_set():
                    self._temporary.cleanup()
                self.state = "finished" if (self.folder / MODEL).exists() else "failed"

    def _is_wanted(self) -> bool:
        return not self.stopped_by and not self._closed.is_set()

    def _work(self, order: Order) -> None:
        self.state, deadline = "working", monotonic() + 60 * self._minutes
        worker = Worker(carry_out, order, self.folder, environment=_ONE_THREAD)
        try:
            with suppress(EOFError, OSError):  # the worker has ended
                self._follow(worker, deadline)
        finally:
            worker.stop()

    def _follow(self, worker: Worker, deadline: float) -> None:
        """Takes in the worker's statuses until it ends, or is no longer worth waiting for."""
        is_told_to_stop = False
        while not self._closed.is_set() and monotonic() < deadline + _SECONDS_TO_OBEY:
            if worker.channel.poll(_TICK_SECONDS):
                self.status = worker.channel.recv()
            if monotonic() > deadline:
                self.stopped_by = self.stopped_by or "time"
            if self.stopped_by and len(self.status.history) < 2:
                return  # no epoch has finished, so there is nothing to keep
            if self.stopped_by and not is_told_to_stop:
                worker.channel.send("stop")
                is_told_to_stop = True
