"""A worker process: `python -m textgan_bench.launchers.worker`, started by `pool.Worker`.

It reads an order and then batches from standard input, and answers with one JSON list on each line.
"""

import json
import logging
import os
import pickle
import sys
from contextlib import suppress
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any

from textgan_bench.core import progress
from textgan_bench.core.errors import InputError
from textgan_bench.launchers.batch import work
from textgan_bench.planning.schedule import Batch


class Parent(logging.Handler, progress.Display):
    """Takes notes and progress to the process that has the terminal."""

    def __init__(self) -> None:
        logging.Handler.__init__(self)
        self._sending = Lock()
        self._answers = os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(2, 1)  # what a method prints is no answer
        self.requests: SimpleQueue[Any] = SimpleQueue()
        Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        """The pipe closes however the parent ends, so no worker trains on without it."""
        with suppress(EOFError, pickle.UnpicklingError), os.fdopen(os.dup(0), "rb") as pipe:
            while True:
                self.requests.put(pickle.load(pipe))
        os._exit(0)

    def send(self, *message: object) -> None:
        with self._sending, suppress(BrokenPipeError):
            print(json.dumps(message), file=self._answers, flush=True)

    def emit(self, record: logging.LogRecord) -> None:
        self.send("note", record.levelno, record.getMessage())

    def show(self, title: str, done: int, steps: int) -> None:
        self.send("show", title, done, steps)

    def hide(self, title: str) -> None:
        self.send("hide", title)


def main() -> None:
    parent = progress.display = Parent()
    sys.stdout = sys.stderr
    notes = logging.getLogger("textgan_bench")
    notes.handlers, notes.propagate = [logging.NullHandler()], False  # the parent has planned aloud
    request, device = parent.requests.get()
    try:
        experiment = request.experiment(device)
        notes.handlers = [parent]
        notes.setLevel(logging.INFO)
        while True:
            names, at_once, neighbours, last_try = parent.requests.get()
            batch = Batch([request.job(name) for name in names], at_once)
            records = work(batch, experiment, request.requested, neighbours, last_try)
            parent.send("done", [record and record.model_dump_json() for record in records])
    except InputError as error:
        parent.send("refused", str(error))


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main()
    os._exit(0)
