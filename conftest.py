"""How the tests share the cores. Fixtures are in tests/conftest.py."""

import os
from pathlib import Path

import pytest

# Before torch loads, and through the environment, so that a test's own processes compute the same numbers.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = "1"
    # A run fixes its own number of threads, and idle ones would spin on the other workers' cores.
    os.environ["OMP_WAIT_POLICY"] = "PASSIVE"


def pytest_xdist_auto_num_workers(config: pytest.Config) -> int:
    """None for a single file, whose tests take less time than the workers' imports."""
    named = config.option.file_or_dir
    if len(named) == 1 and Path(named[0].partition("::")[0]).is_file():
        return 0
    return min(os.process_cpu_count() or 1, 4)
