"""--plain and --eager reach every command's work."""

import pytest

import textgan_bench
from tests.workshop import run
from textgan_bench.metrics import critic
from textgan_bench.nn.device import is_eager, is_plain
from textgan_bench.nn.fast import operation


@pytest.mark.parametrize("how", ["keyword", "variable", "workers"])
def test_a_plain_run_is_a_run_of_its_own_and_its_record_says_so(how, workshop, monkeypatch, cli):
    fast = run(methods=["mle"], seeds=2)[-1]
    monkeypatch.setattr(operation, "_load", None)  # any fast version now fails
    monkeypatch.setenv("TEXTGAN_BENCH_PLAIN", "1" if how == "variable" else "0")
    plain = run(methods=["mle"], seeds=2, plain=how != "variable", jobs=2 if how == "workers" else 1)[-1]
    assert not plain.error and plain.recipe != fast.recipe
    assert fast.training.operations["weighted_nll"] == "fast"
    assert set(plain.training.operations.values()) == {"plain"}
    assert cli("sample", "--suite", "tiny.yaml", "--method", "mle", "--plain").code == 0


@pytest.mark.parametrize("option", ["plain", "eager"])
def test_options_reach_the_critic_of_ewmd(option, monkeypatch):
    seen, original = set(), critic.GraphedStep

    def noting(*arguments):
        seen.add((is_plain(), is_eager()))
        return original(*arguments)

    monkeypatch.setattr(critic, "GraphedStep", noting)
    text = [f"dog number {n} sleeps" for n in range(10)]
    textgan_bench.score(text, test=text, metrics="ewmd_test", budget="smoke", **{option: True})
    assert seen == {(option == "plain", True)}
