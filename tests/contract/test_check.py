"""`check` on methods that are each broken in one way."""

import pytest

from tests.plugin_files import write_method

pytestmark = pytest.mark.usefixtures("plugin_folder")

FAULTS = {
    "crash": (
        "training",
        "ZeroDivisionError: division by zero (mine.py, line",
        "def fit(self, data, run): 1 / 0",
    ),
    "state": ("training", "is of type list, not a tensor", "def state(self): return {'counts': [1]}"),
    "floats": (
        "shapes",
        "torch.long",
        "def sample(self, n, temperature=1.0): return super().sample(n, temperature).float()",
    ),
    "transposed": (
        "shapes",
        "gave the shape (3, 1) for n = 1",
        "def sample(self, n, temperature=1.0): return super().sample(n, temperature).T",
    ),
    "ids": (
        "shapes",
        "wrote the id 99",
        "def sample(self, n, temperature=1.0): return torch.full((n, 3), 99)",
    ),
    "words after the end": (
        "end_tokens",
        "only padding follows it",
        "def sample(self, n, temperature=1.0): return self.drawn(n, temperature)",
    ),
    "seeds itself": (
        "seeding",
        "Two seeds gave the same samples",
        """
        def drawn(self, n, temperature):
            torch.manual_seed(0)
            return super().drawn(n, temperature)
        """,
    ),
    "unseeded": (
        "seeding",
        "One seed gave two different models",
        """
        def counted(self, tokens, calls=[]):
            calls.append(1)
            return super().counted(tokens) + len(calls)
        """,
    ),
    "no temperature": (
        "temperature",
        "Divide the logits by the temperature",
        "def table(self, temperature): return super().table(1.0)",
    ),
    "sentence scores": (
        "likelihood",
        "It scores each token",
        "def log_prob(self, tokens, temperature=1.0): return super().log_prob(tokens, temperature).sum(1)",
    ),
    "scores padding": (
        "likelihood",
        "zero after the end token",
        "def log_prob(self, tokens, temperature=1.0): return super().log_prob(tokens, temperature) - 1",
    ),
    "unnormalised": (
        "likelihood",
        "probabilities sum to",
        "def log_prob(self, tokens, temperature=1.0): return super().log_prob(tokens, temperature) / 2",
    ),
    "another distribution": (
        "likelihood",
        "but its share of the samples is",
        "def drawn(self, n, temperature): return super().drawn(n, temperature * 2)",
    ),
    "fills too much": (
        "abilities",
        "changed a token outside the gaps",
        "def fill(self, tokens, gaps, temperature=1.0): return torch.full_like(tokens, 2)",
    ),
    "loads nothing": ("reloading", "implement state and load_state", "def load_state(self, state): pass"),
    "keeps nothing": (
        "resuming",
        "Hand run.keep all that changes",
        """
        def fit(self, data, run):
            total = torch.zeros(())
            for _ in run.phase("count", 4):
                total += 1
                self.counts = self.counted(data.tokens) + total
        """,
    ),
    "reads back": (
        "graphs",
        "reads a value back to the host",
        """
        def fit(self, data, run):
            super().fit(data, run)
            run.step(lambda: self.counts.add_(self.counts[0].item()).sum())()
        """,
    ),
    "changing constant": (
        "graphs",
        "changes between calls",
        """
        def fit(self, data, run):
            super().fit(data, run)
            step = run.step(lambda: self.counts.add_(number).sum())
            for number in run.phase("count", 3):
                step()
        """,
    ),
}


def outcomes(printed):
    rows = [line.split() for line in printed.splitlines()[1:] if not line.startswith("   ")]
    return {clause: outcome for outcome, clause, *_ in rows}


def test_a_sound_method_passes(cli):
    outcome = cli("check", write_method("mine.py"))
    skipped = {clause for clause, verdict in outcomes(outcome.out).items() if verdict != "ok"}
    assert outcome.code == 0 and skipped == {"abilities", "resuming", "graphs"}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_is_named_and_explained(cli, fault):
    clause, explanation, body = FAULTS[fault]
    outcome = cli("check", write_method("mine.py", body))
    failed = [name for name, verdict in outcomes(outcome.out).items() if verdict == "FAILED"]
    assert outcome.code == 1 and failed[0] == clause
    assert explanation in " ".join(outcome.out.split())
