"""The lock that keeps two processes from working on one run. It is released if its holder is killed."""

import errno
import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLease, Timeout

from textgan_bench.core.files import remove_partial_files
from textgan_bench.training.sharing import waiting

LEASE_SECONDS = 60
NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)  # how network file systems refuse it

log = logging.getLogger(__name__)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other process works on the run in this folder, and keep others out."""
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        try:
            # Filelock's own fallback is a file that stays for good if its holder is killed on another host.
            _acquire(FileLock(folder / ".lock", fallback_to_soft=False), folder, held)
        except OSError as error:
            if error.errno not in NO_FLOCK:
                raise
            _acquire(SoftFileLease(folder / ".lease", lease_duration=LEASE_SECONDS), folder, held)
        remove_partial_files(folder)
        yield


def _acquire(lock: BaseFileLock, folder: Path, held: ExitStack) -> None:
    seconds = 0
    while not lock.is_locked:  # in short waits, so that a thread notices Ctrl-C
        with waiting(), suppress(Timeout):
            held.enter_context(lock.acquire(timeout=1))
        if (seconds := seconds + 1) == 5:
            log.info("Waiting for the run in %s, which is under way elsewhere.", folder)
