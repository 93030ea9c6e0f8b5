"""What is left to do of a plan, and roughly how long that will take."""

from collections.abc import Sequence
from contextlib import suppress
from statistics import median
from typing import Literal, NamedTuple

from textgan_bench.evaluation.checkpoints import is_scored
from textgan_bench.planning.experiment import Experiment, Job
from textgan_bench.results.durations import own_seconds, roughly
from textgan_bench.results.record import Record
from textgan_bench.results.selection import REFERENCE
from textgan_bench.results.store import RECORD, DamagedFileError, read_record
from textgan_bench.results.suites import StoredSuite
from textgan_bench.training.phases import CHECKPOINT
from textgan_bench.training.train import TRAINING

State = Literal["stored", "to score", "to resume", "to train"]

# For each run, where neither a stored run nor the suite says more. The paper budget varies too much.
BUDGET_MINUTES = {"smoke": 0.1, "quick": 2.5}


class Planned(NamedTuple):
    label: str
    seed: int
    state: State


def state_of(job: Job, experiment: Experiment) -> State:
    folder, sources = experiment.folder(job), experiment.same_runs(job.as_trained())
    if not any((one / TRAINING).exists() for one in [folder, *sources]):
        return "to resume" if (sources[0] / CHECKPOINT).exists() else "to train"
    with suppress(DamagedFileError):
        if (folder / TRAINING).exists() and is_scored(read_record(folder), job, experiment):
            return "stored"
    return "to score"


def expected_time(jobs: Sequence[Job], experiment: Experiment, lanes: int) -> str:
    """A sentence on training these jobs, where `lanes` of them make headway at full speed."""
    stored = _timed_records(experiment)
    stated = experiment.suite.minutes(experiment.budget, experiment.device.type) or BUDGET_MINUTES.get(
        experiment.budget
    )
    measured = [seconds for job in jobs if (seconds := _measured(job, stored)) is not None]
    others = len(jobs) - len(measured)
    if others and not stated and not measured:
        span = "minutes to hours" if experiment.device.type == "cuda" else "from minutes to days"
        return f"No stored run shows how long that takes: expect {span} for each run."
    total = (sum(measured) + others * 60 * (stated or 0)) / min(lanes, len(jobs))
    if others and not stated:
        return f"Expect over {roughly(total)}: stored runs show the time of only {len(measured)} of them."
    sources = ["stored runs"] * bool(measured) + ["the budget's usual time"] * bool(others)
    return f"Expect roughly {roughly(total)}, going by {' and '.join(sources)}."


def _timed_records(experiment: Experiment) -> list[Record]:
    """The user's own, then the package's."""
    records = []
    for folder in (experiment.store.folder, StoredSuite(REFERENCE, experiment.suite.name).folder):
        for path in (folder / experiment.budget).glob(f"*/{RECORD}"):
            with suppress(DamagedFileError):
                records.append(read_record(path.parent))
    return [one for one in records if not one.error and one.device.startswith(experiment.device.type)]


def _measured(job: Job, records: list[Record]) -> float | None:
    """From runs with the job's settings, or else from its method's that no --set has changed."""
    same_method = [record for record in records if record.method == job.method.name]
    settings = job.settings.model_dump(mode="json")
    alike = [record for record in same_method if record.settings == settings]
    alike = alike or [record for record in same_method if not record.overrides]
    return median(map(own_seconds, alike)) if alike else None
