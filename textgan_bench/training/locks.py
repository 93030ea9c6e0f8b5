"""The lock that keeps two processes from working on one run."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from textgan_bench.core.files import remove_partial_files
from textgan_bench.training.sharing import waiting

log = logging.getLogger(__name__)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """No other process works on this run meanwhile."""
    folder.mkdir(parents=True, exist_ok=True)
    lock, tries = FileLock(folder / ".lock"), 0
    try:
        while not lock.is_locked:  # in short waits, so that a thread notices Ctrl-C
            with waiting(), suppress(Timeout):
                lock.acquire(timeout=1)
            if (tries := tries + 1) == 5:
                log.info("Waiting for the run in %s, which is under way elsewhere.", folder)
        remove_partial_files(folder)
        yield
    finally:
        lock.release()
