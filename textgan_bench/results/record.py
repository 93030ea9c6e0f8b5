"""What is stored about a run. Every later release must still open each format version."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from textgan_bench.core.score import Frontier, MetricInfo, Score, Training
from textgan_bench.core.settings import Budget
from textgan_bench.core.suite import DEFAULT_BASELINE, DEFAULT_CRITERION

FORMAT_VERSION = 2

Checkpoint = Literal["final", "selected"]


class Record(BaseModel):
    format_version: int = FORMAT_VERSION
    suite: str
    suite_version: int
    suite_file: str | None = None  # the user's file, as seen from the results folder
    suite_file_hash: str | None = None  # of that file's bytes, by which it is known after a move
    suite_digest: str | None = None  # of the suite's content and its data, wherever the file lies
    budget: Budget
    label: str  # "oracle" or "real" for the row that a table starts with
    method: str
    title: str
    seed: int
    recipe: str  # a hash of all that makes the run, but for its seed; only equal recipes are pooled
    data: str  # the data's digest
    conditions: dict[str, Any] = {}  # the data, the budget and the shared settings, for comparing rows
    requested: datetime  # when a command last asked for this run; tables show each label's latest recipe
    position: int = 0  # the label's place in the table
    error: str | None = None  # the cause, if the run failed
    settings: dict[str, Any] = {}
    overrides: dict[str, Any] = {}  # what --set changed
    likelihood: Literal["exact", "estimated", "bound", "none"] = "none"
    source: Literal["run", "samples"] = "run"  # whether it was trained here, or only its samples were scored
    pretrained_elsewhere: bool = False  # whether it was trained here from weights that had seen other text
    cells_at: float = 1.0  # the swept value of the samples behind `scores`
    fewer_samples: dict[str, int] = {}  # the suite's counts that the samples fell short of, as they were used
    baseline_label: str = DEFAULT_BASELINE  # the row that the suite judges the others against
    criterion: str = DEFAULT_CRITERION  # the metric that it judges them by
    baseline: bool = False  # whether this was that row when it was run
    method_option: str | None = None  # what `run --method` takes for this row, if not its label
    data_options: dict[str, Any] = {}  # the keys of the suite's `data` that the command line set
    added_metrics: list[str] = []  # those among `metrics` that --metric asked for
    metrics: list[str] = []  # the suite's columns, in order
    metric_info: dict[str, MetricInfo] = {}
    training: Training = Training()
    scores: dict[Checkpoint, dict[str, Score]] = {}
    conservative_scores: dict[Checkpoint, dict[str, Score]] = {}  # at temperature 2/3: the starred row
    frontiers: dict[Checkpoint, Frontier] = {}
    scoring_seconds: float = 0.0  # spent on the scores, frontiers and samples
    device: str = "cpu"
    versions: dict[str, str] = {}  # of packages, and "commit" where the code ran from a checkout
