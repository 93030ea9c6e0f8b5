"""Progress on standard error: a bar in a terminal, and a line now and then in a log."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

log = logging.getLogger(__name__)

LOG_SECONDS = 60


@contextmanager
def progress(title: str, steps: int) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the number of steps done."""
    console = Console(stderr=True)
    if console.is_terminal and log.isEnabledFor(logging.INFO):
        columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn())
        with Progress(*columns, TimeRemainingColumn(), console=console, transient=True) as bar:
            task = bar.add_task(title, total=steps)
            yield lambda done: bar.update(task, completed=done)
        return

    since, first = monotonic(), None

    def report(done: int) -> None:
        nonlocal since, first
        first = done if first is None else first
        if monotonic() - since > LOG_SECONDS and done > first:
            left = timedelta(seconds=round((monotonic() - since) / (done - first) * (steps - done)))
            log.info("%s: %d of %d steps, %s left", title, done, steps, left)
            since, first = monotonic(), done

    yield report
