"""The parts of a run's record: scores, frontiers, training curves and descriptions of metrics."""

from typing import Literal

from pydantic import BaseModel

Better = Literal["lower", "higher"]
Aspect = Literal["quality", "coverage", "both", "failure", "cost"]
# "run" is the record of a model's training, and "frontier" its temperature curve beside the baseline's.
Need = Literal["samples", "train", "test", "likelihood", "oracle", "classes", "device", "run", "frontier"]
Unit = Literal["seconds", "count"]


class Failure(BaseModel):
    """How far a rate, such as that of empty samples, may exceed real text's before it is a failure."""

    wording: str  # such as "{:.0%} of its samples are empty"
    tolerance: float | None = None  # a larger excess makes a row broken
    strict_tolerance: float | None = None  # above both real text and the baseline by more: never "better"


class MetricInfo(BaseModel):
    """What a table needs to know about a metric. Records hold it, so that reading them imports no plugin."""

    title: str
    better: Better | None = None
    measures: Aspect | None = None
    needs: tuple[Need, ...] = ()
    size_dependent: bool = False
    unit: Unit | None = None
    failure: Failure | None = None

    @property
    def direction(self) -> int:
        """1 where higher is better, -1 where lower is, and 0 where neither is."""
        return {"higher": 1, "lower": -1, None: 0}[self.better]

    @property
    def is_ranked(self) -> bool:
        """Whether methods are ranked by it. They are not by costs or by signs of failure."""
        return self.better is not None and self.measures not in ("cost", "failure")

    @property
    def is_variety(self) -> bool:
        """Whether it measures how the samples differ from one another."""
        return self.measures == "coverage" and self.needs == ("samples",)


class Score(BaseModel):
    value: float | None  # None where the metric is undefined for this run
    signature: str  # how it was measured; only equal signatures are pooled
    reason: str | None = None  # why there is no value
    details: dict[str, float] = {}  # such as an estimate's spread


class Frontier(BaseModel):
    """Quality against coverage over a sweep of temperatures."""

    quality_metric: str
    coverage_metric: str
    signature: str
    temperatures: list[float]
    quality: list[float]
    coverage: list[float]
    swept: str = "temperature"  # the setting whose values `temperatures` holds

    @property
    def usual_point(self) -> int:
        """The index of temperature 1, or else of the nearest."""
        return min(range(len(self.temperatures)), key=lambda place: abs(self.temperatures[place] - 1))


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
    """A summary of one run's training: its curves, its costs and the selected checkpoint."""

    curves: list[Curve] = []
    train_seconds: float = 0.0  # stages included; evaluation and checkpoints left out
    seconds_per_epoch: float | None = None
    evaluation_seconds: float = 0.0  # spent on the curves; stages left out
    shared_by: int = 1  # the most runs that had the device at once, this one included; it inflates times
    parameters: int = 0
    selected_by: str = ""  # the validation score that chose the selected checkpoint
    selected_at: Position | None = None  # step 0 is the model that the phase started from
    stages: dict[str, str] = {}  # the recipe of each run that it started from, by method id
    operations: dict[str, str] = {}  # "fast" or "plain", for each accelerated operation and for CUDA graphs
