import sys

import pytest

from textgan_bench.core.registry import registry


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Plugins are written into the current folder, and no other test finds them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    registry.cache_clear()
    yield
    registry.cache_clear()
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]
