"""`check` passes sound tasks and metrics, and names the clause that a faulty one breaks."""

import pytest

from tests.metrics.cases import METRICS
from tests.workshop import edit

pytestmark = pytest.mark.usefixtures("plugin_folder")


def failures(outcome):
    return [line.split()[1] for line in outcome.out.splitlines() if line.startswith("  FAILED")]


@pytest.mark.parametrize("name", [name for name, one in METRICS.items() if "device" not in one.needs])
def test_built_in_metrics_pass(name, cli):
    outcome = cli("check", name)
    assert outcome.code == 0, outcome.out


@pytest.mark.parametrize("kind", ["task", "metric"])
def test_the_templates_pass_every_clause(kind, cli):
    cli("new", kind, "mine")
    outcome = cli("check", "./mine.py")
    assert outcome.code == 0 and outcome.out.count("  ok ") == 5, outcome.out


@pytest.mark.parametrize(
    ("kind", "old", "new", "clause"),
    [
        ("task", "return tokens[:, 1:]", "return tokens[:, 1:] - 1", "splits"),
        ("task", "random.rand(n, 1)", "np.random.rand(n, 1)", "seeding"),
        ("task", "np.exp(self.transitions(temperature))", "np.exp(self.transitions(1))", "oracle"),
        ("task", "[previous, tokens]", "[tokens, previous]", "oracle"),
        (
            "task",
            "    class Settings",
            "    frontier = ('novelty', 'parameters')\n    class Settings",
            "metrics",
        ),
        ("metric", "/ len(real)", "/ len(real) * float('nan')", "value"),
        ("metric", '("samples", "test")', '("samples",)', "needs"),
        ("metric", "/ len(real)", "/ len(real) + __import__('random').random() / 1e3", "seeding"),
        ("metric", "/ len(real)", "/ len(real) + 0 / len(written)", "odd_samples"),
        ("metric", '"higher"', '"lower"', "direction"),
    ],
)
def test_a_fault_fails_its_clause(kind, old, new, clause, cli):
    cli("new", kind, "mine")
    edit("mine.py", old, new)
    outcome = cli("check", "mine.py")
    assert outcome.code == 1 and failures(outcome)[0] == clause, outcome.out
