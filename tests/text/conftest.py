import pytest

from textgan_bench.core.suite import load_suite
from textgan_bench.text.corpus import load_dataset


@pytest.fixture
def write(tmp_path):
    def call(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return call


@pytest.fixture
def load(write):
    """Load one file as a corpus, with keys of the data section."""
    return lambda name, content, **data: load_dataset(load_suite(write(name, content), **data))
