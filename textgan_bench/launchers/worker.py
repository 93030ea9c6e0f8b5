"""A worker process, whose notes and progress are shown by the process that started it.

Loky starts it, since `multiprocessing` would run the user's own script again from its top.
"""

import logging
import os
import signal
import sys
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from threading import Lock, Thread

from loky import ProcessPoolExecutor

from textgan_bench.core import progress

log = logging.getLogger(__name__)


class Worker:
    """One process with an executor of its own, since a process that dies breaks its whole executor."""

    def __init__(self) -> None:
        pipe, self._workers_end = Pipe()
        environment = {
            # Threads that spin while they wait would take the cores from the other workers.
            "OMP_WAIT_POLICY": os.environ.get("OMP_WAIT_POLICY", "PASSIVE"),
            "PYTHONSAFEPATH": "1",  # no file in the user's folder may stand in for a module
            "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",  # loky would restart a worker that grows by 300 MB
        }
        self._executor = ProcessPoolExecutor(
            1, initializer=_set_up, initargs=(self._workers_end,), env=environment
        )
        self._relay = Thread(target=_show_messages, args=(pipe,), daemon=True)
        self._relay.start()

    def submit[**P, T](self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        return self._executor.submit(function, *args, **kwargs)

    def close(self) -> None:
        """Kill the process, and show its last notes."""
        self._executor.shutdown(kill_workers=True)
        self._workers_end.close()
        self._relay.join()


def _show_messages(pipe: Connection) -> None:
    titles = set()
    with pipe, suppress(EOFError, OSError):
        while True:
            match pipe.recv():
                case "note", level, text:
                    log.log(level, "%s", text)
                case "show", title, done, steps:
                    titles.add(title)
                    progress.display.show(title, done, steps)
                case "hide", title:
                    titles.discard(title)
                    progress.display.hide(title)
    for title in titles:
        progress.display.hide(title)


class _Sender(logging.Handler, progress.Display):
    def __init__(self, pipe: Connection) -> None:
        logging.Handler.__init__(self)
        self._pipe, self._sending = pipe, Lock()

    def _send(self, *message: object) -> None:
        with self._sending, suppress(OSError):
            self._pipe.send(message)

    def emit(self, record: logging.LogRecord) -> None:
        self._send("note", record.levelno, record.getMessage())

    def show(self, title: str, done: int, steps: int) -> None:
        self._send("show", title, done, steps)

    def hide(self, title: str) -> None:
        self._send("hide", title)


def _set_up(pipe: Connection) -> None:
    """Runs in the worker before torch is imported, which takes seconds."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    Thread(target=_exit_with_parent, args=(pipe,), daemon=True).start()
    os.dup2(2, 1)  # what a method prints must not mix with the results
    sys.stdout = sys.stderr
    sender = progress.display = _Sender(pipe)
    notes = logging.getLogger("textgan_bench")
    notes.handlers, notes.propagate = [sender], False
    notes.setLevel(logging.INFO)


def _exit_with_parent(pipe: Connection) -> None:
    with suppress(EOFError, OSError):
        pipe.recv()  # the parent sends nothing, and its end closes however it ends
    os._exit(0)
