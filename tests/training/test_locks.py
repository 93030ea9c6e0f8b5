"""Locks on a file system without flock, which several hosts share."""

import errno
import os
import subprocess
import sys

import pytest
from filelock import SoftFileLease, Timeout

from textgan_bench.training import locks

fcntl = pytest.importorskip("fcntl")

KILLED_ON_ANOTHER_HOST = """
import errno, fcntl, os, pathlib, socket
from unittest.mock import Mock

socket.gethostname = lambda: "another-node"
fcntl.flock = Mock(side_effect=OSError(errno.ENOSYS, "no flock"))
from textgan_bench.training import locks

locks.LEASE_SECONDS = 2
with locks.locked(pathlib.Path.cwd()):
    os._exit(9)
"""


@pytest.fixture
def refuse_flock(monkeypatch):
    def refuse(number):
        def flock(*_):
            raise OSError(number, os.strerror(number))

        monkeypatch.setattr(fcntl, "flock", flock)

    return refuse


@pytest.mark.parametrize("number", locks.NO_FLOCK)
def test_a_lease_keeps_others_out_until_it_is_released(number, refuse_flock, tmp_path):
    refuse_flock(number)
    other = SoftFileLease(tmp_path / ".lease", lease_duration=locks.LEASE_SECONDS, blocking=False)
    with locks.locked(tmp_path), pytest.raises(Timeout):
        other.acquire()
    with other:
        assert other.is_locked


def test_the_lease_of_a_job_killed_on_another_host_is_taken_over(refuse_flock, monkeypatch, tmp_path):
    assert subprocess.run([sys.executable, "-c", KILLED_ON_ANOTHER_HOST], cwd=tmp_path).returncode == 9
    assert "another-node" in (tmp_path / ".lease").read_text()
    refuse_flock(errno.ENOSYS)
    monkeypatch.setattr(locks, "LEASE_SECONDS", 2)
    with locks.locked(tmp_path):
        assert "another-node" not in (tmp_path / ".lease").read_text()


def test_another_error_is_not_taken_for_a_lack_of_flock(refuse_flock, tmp_path):
    refuse_flock(errno.EIO)
    with pytest.raises(OSError, match="Input/output"), locks.locked(tmp_path):
        pass
