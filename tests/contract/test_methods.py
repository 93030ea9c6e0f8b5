"""Every registered method keeps the contract, on sentences that end and on ones that do not."""

import pytest

from textgan_bench.contract.method_clauses import CLAUSES, Trial
from textgan_bench.contract.toy import NUMBERS, TEXT
from textgan_bench.core.method import Method
from textgan_bench.core.plugins.registry import registry
from textgan_bench.planning.plan import every_method


@pytest.mark.parametrize("vocabulary", [TEXT, NUMBERS], ids=["text", "numbers"])
@pytest.mark.parametrize("name", every_method())
def test_contract(name, vocabulary, tmp_path):
    trial = Trial(registry(Method).plugins[name], vocabulary, tmp_path)
    for clause in CLAUSES:
        clause(trial)


def test_every_built_in_file_imports():
    assert not registry(Method).broken
