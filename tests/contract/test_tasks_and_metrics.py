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


ENDING_ORACLE = """
import numpy as np
from textgan_bench import OracleTask, Vocabulary

class Ending(OracleTask):
    name, vocabulary = "ending", Vocabulary.of_words("abc", 6)

    def table(self, temperature):
        logits = np.log([0.2, 0.01, 0.4, 0.3, 0.09]) / temperature
        return logits - np.logaddexp.reduce(logits)

    def sample(self, n, temperature, random):
        tokens = random.choice(5, (n, 6), p=np.exp(self.table(temperature)))
        return self.vocabulary.padded(self.vocabulary.trimmed(tokens))

    def log_prob(self, tokens, temperature):
        return np.append(self.table(temperature), 0)[tokens]
"""


@pytest.mark.parametrize(("factor", "failed"), [(1, []), (2, ["oracle"])])
def test_an_oracle_with_an_end_token_fails_only_if_it_is_wrong(factor, failed, cli, tmp_path):
    source = ENDING_ORACLE.replace("exp(self.table(temperature", f"exp(self.table({factor} * temperature")
    (tmp_path / "ending.py").write_text(source)
    outcome = cli("check", "ending.py")
    assert failures(outcome) == failed and outcome.code == len(failed), outcome.out
