"""Progress on standard error: bars in a terminal, and a line now and then in a log."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from threading import Lock
from time import monotonic

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

log = logging.getLogger(__name__)

LOG_SECONDS = 60
REPORT_SECONDS = 0.2


class Display:
    """Shows every phase that is under way, since rich allows one live display in a terminal."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._bars: Progress | None = None
        self._bar_ids: dict[str, TaskID] = {}
        self._logged: dict[str, tuple[float, int]] = {}  # when, and at which step

    def show(self, title: str, done: int, steps: int) -> None:
        with self._lock:
            if not self._bar_ids and not self._logged:
                self._bars = _started_bars()
            if self._bars is None:
                self._log(title, done, steps)
            elif title in self._bar_ids:
                self._bars.update(self._bar_ids[title], completed=done)
            else:
                self._bar_ids[title] = self._bars.add_task(title, total=steps, completed=done)

    def hide(self, title: str) -> None:
        with self._lock:
            self._logged.pop(title, None)
            if self._bars is not None and title in self._bar_ids:
                self._bars.remove_task(self._bar_ids.pop(title))
                if not self._bar_ids:
                    self._bars.stop()

    def _log(self, title: str, done: int, steps: int) -> None:
        since, first = self._logged.setdefault(title, (monotonic(), done))
        if monotonic() - since > LOG_SECONDS and done > first:
            left = timedelta(seconds=round((monotonic() - since) / (done - first) * (steps - done)))
            log.info("%s: %d of %d steps, %s left", title, done, steps, left)
            self._logged[title] = monotonic(), done


def _started_bars() -> Progress | None:
    console = Console(stderr=True)
    if not (console.is_terminal and log.isEnabledFor(logging.INFO)):
        return None
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn())
    bars = Progress(*columns, TimeRemainingColumn(), console=console, transient=True)
    bars.start()
    return bars


display = Display()  # a worker process puts one here that reports to its parent


@contextmanager
def progress(title: str, steps: int) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the number of steps done."""
    due = 0.0

    def report(done: int) -> None:
        nonlocal due
        if monotonic() >= due:
            display.show(title, done, steps)
            due = monotonic() + REPORT_SECONDS

    try:
        yield report
    finally:
        display.hide(title)
