"""What metrics hand to records."""

from pydantic import BaseModel


class Score(BaseModel):
    value: float | None  # None where the metric is undefined for this run
    signature: str  # the metric's recipe; only equal signatures are pooled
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
