"""What is stored about a run. Every later release must still open each format version."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from textgan_bench.core.score import Frontier, Score
from textgan_bench.core.settings import Budget

FORMAT_VERSION = 1

Checkpoint = Literal["final", "selected"]


class Curve(BaseModel):
    """The evaluations of one phase, as columns of equal length."""

    phase: str
    pretraining: bool = False  # whether it comes from a stage that the method started from
    epoch: int = 1  # steps in one epoch
    steps: list[int] = []
    seconds: list[float] = []  # training time so far, stages included
    values: dict[str, list[float | None]] = {}


class Position(BaseModel):
    phase: str
    step: int


class Training(BaseModel):
    """What training leaves behind, beside the weights."""

    curves: list[Curve] = []
    train_seconds: float = 0.0  # stages included; evaluation and checkpoints left out
    seconds_per_epoch: float | None = None
    evaluation_seconds: float = 0.0  # spent on the curves; stages left out
    shared_by: int = 1  # the most runs that had the device at once, this one included; it inflates times
    parameters: int = 0
    selected_by: str = ""  # the validation score that chose the selected checkpoint
    selected_at: Position | None = None  # step 0 is the model that the phase started from


class Record(BaseModel):
    format_version: int = FORMAT_VERSION
    suite: str
    suite_version: int
    budget: Budget
    label: str  # "oracle" or "real" for the row that a table starts with
    method: str
    title: str
    seed: int
    recipe: str  # a hash of all that makes the run, but for its seed; only equal recipes are pooled
    data: str  # the data's digest
    requested: datetime  # when a command last asked for this run; tables show each label's latest recipe
    position: int = 0  # the label's place in the table
    error: str | None = None  # the cause, if the run failed
    settings: dict[str, Any] = {}
    overrides: dict[str, Any] = {}  # what --set changed
    likelihood: Literal["exact", "estimated", "none"] = "none"
    baseline: bool = False  # whether other rows are judged against this one
    metrics: list[str] = []  # the suite's columns, in order
    training: Training = Training()
    scores: dict[Checkpoint, dict[str, Score]] = {}
    conservative_scores: dict[Checkpoint, dict[str, Score]] = {}  # at temperature 2/3: the starred row
    frontiers: dict[Checkpoint, Frontier] = {}
    scoring_seconds: float = 0.0  # spent on the scores, frontiers and samples
    device: str = "cpu"
    versions: dict[str, str] = {}  # of packages, and "commit" where the code ran from a checkout
