"""Whether a row was trained and measured under the baseline's conditions."""

from typing import Any

from textgan_bench.core.wording import listing
from textgan_bench.results.record import Record
from textgan_bench.results.rows import Row
from textgan_bench.results.selection import Series


def mismatch(row: Row, baseline: Series | None) -> str | None:
    """What sets a row apart from the baseline, other than its method and that method's own settings."""
    if row.series.earlier:
        return "it is an earlier recipe"
    if row.starred:
        return "it was sampled at temperature 2/3"
    if baseline is None or row.series.is_anchor or row.series is baseline:
        return None
    ours, theirs = row.series.latest, baseline.latest
    if len({_size(record) for one in (row.series, baseline) for record in one.finished.values()}) > 1:
        return f"it has {_sizes(row.series)}, where {baseline.name} has {_sizes(baseline)}"
    if changed := _differences(ours.conditions, theirs.conditions, baseline.name):
        return f"it has {changed}"
    stages = {record.training.stages.get(theirs.method) for record in row.series.finished.values()}
    if stages - {None, theirs.recipe}:
        changed = _differences(ours.settings, theirs.settings, baseline.name)
        cause = f"with {changed}" if changed else "made by other code or on another device"
        return f"it started from another run of {theirs.method}, {cause}"
    return None


def _size(record: Record) -> str:
    """Scores move with the number of samples, which other tools' files may fall short of."""
    names = {"samples": "samples", "frontier_samples": "at each point of its curve"}
    counts = [f"{record.fewer_samples[key]:,} {names[key]}" for key in names if key in record.fewer_samples]
    return f"only {' and '.join(counts)}" if counts else "the budget's number of samples"


def _sizes(series: Series) -> str:
    return " or ".join(dict.fromkeys(map(_size, series.finished.values()))) or "none"


def _differences(ours: dict[str, Any], theirs: dict[str, Any], owner: str) -> str | None:
    """Only keys that both have count: a model that is not pre-trained has no schedule to differ in."""
    keys = [key for key in ours if key in theirs and ours[key] != theirs[key]]
    if not keys:
        return None
    mine, others = (listing(f"{key}={values[key]}" for key in keys) for values in (ours, theirs))
    return f"{mine} where {owner} has {others}"
