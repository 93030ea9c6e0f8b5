"""Trying every clause on a method, and saying what came of each."""

import inspect
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from textgan_bench.contract.checks import CLAUSES, BreachError, shapes, training
from textgan_bench.contract.toy import NUMBERS, TEXT
from textgan_bench.contract.trial import Trial
from textgan_bench.core.method import Method
from textgan_bench.core.registry import described

CORPORA = {"text": TEXT, "numbers": NUMBERS}

Outcome = Literal["ok", "FAILED", "skipped"]


class Verdict(NamedTuple):
    clause: str
    claim: str
    outcome: Outcome
    reason: str


def verdicts(method: type[Method]) -> Iterator[Verdict]:
    """Each clause is tried on sentences that end and on ones of a fixed length."""
    with TemporaryDirectory() as scratch, _quiet_runner():
        trials = {
            name: Trial(method, vocabulary, Path(scratch, name)) for name, vocabulary in CORPORA.items()
        }
        blocked = ""
        outcome: Outcome
        for clause in CLAUSES:
            outcome, reason = ("skipped", blocked) if blocked else _tried(clause, trials)
            if outcome == "FAILED" and clause in (training, shapes):  # the others would only repeat it
                blocked = f"{clause.__name__} failed"
            yield Verdict(clause.__name__, clause.__doc__ or "", outcome, reason)


def _tried(clause: Callable[[Trial], str | None], trials: dict[str, Trial]) -> tuple[Outcome, str]:
    excuses = []
    for name, trial in trials.items():
        try:
            excuses.append(clause(trial))
        except BreachError as error:
            return "FAILED", f"On {name}: {error}"
        except Exception as error:
            return "FAILED", f"On {name}: {described(error, Path(inspect.getfile(trial.job.method)).parent)}"
    return ("skipped", excuses[0] or "") if all(excuses) else ("ok", "")


@contextmanager
def _quiet_runner() -> Iterator[None]:
    """Without the progress bars and notes of dozens of tiny runs."""
    runner = logging.getLogger("textgan_bench")
    level = runner.level
    runner.setLevel(logging.WARNING)
    try:
        yield
    finally:
        runner.setLevel(level)
