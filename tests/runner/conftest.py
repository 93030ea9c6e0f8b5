from contextlib import chdir

import pytest

from tests.runner.workshop import furnish, numbers, run


@pytest.fixture
def workshop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    furnish(tmp_path)


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """The numbers of the tiny suite, run plainly."""
    with chdir(folder := tmp_path_factory.mktemp("undisturbed")):
        furnish(folder)
        run(results="results")
        found = numbers()
    assert len(found) == 4
    return found
