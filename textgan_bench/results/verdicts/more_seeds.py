"""The command that would add seeds to the rows that are still undecided, and its cost."""

import json
from statistics import median, median_high
from typing import NamedTuple

from textgan_bench.results.comparison import Comparison
from textgan_bench.results.durations import own_seconds
from textgan_bench.results.rows import Row
from textgan_bench.results.store import results_folder


class MoreSeeds(NamedTuple):
    seeds: int  # in all
    seconds: float
    options: list[list[str]]  # the command, in groups of words that belong together


def more_seeds(comparison: Comparison) -> MoreSeeds | None:
    """Enough seeds for about half of those rows. None if seeds would help no row that was trained here."""
    selection, baseline = comparison.selection, comparison.baseline
    rows = [row for row in comparison.rows if row.seeds_wanted and row.series.is_trained]
    if not (rows and baseline):
        return None
    seeds = median_high(row.seeds_wanted or 0 for row in rows)
    rows = [row for row in rows if len(row.series.finished) < seeds or row.seeds_wanted == seeds]
    rows = [baseline] * baseline.series.is_trained + rows
    options = [["textgan-bench", "run", selection.typed or selection.suite], ["--budget", selection.budget]]
    options.append(["--seeds", str(seeds)])
    options += [
        [f"--{key.replace('_', '-')}", str(value)] for key, value in selection.newest.data_options.items()
    ]
    if selection.source == "run" and (results := selection.folder.parents[1]) != results_folder():
        options.append(["--results", str(results)])
    names = dict.fromkeys(row.series.latest.method_option or row.label for row in rows)
    options += [["--method", name] for name in names] + [["--set", one] for one in _assignments(rows)]
    seconds = 0.0
    for row in rows:
        finished = row.series.finished.values()
        stored = {record.seed for record in finished} if selection.source == "run" else set()
        seconds += median(map(own_seconds, finished)) * len(set(range(seeds)) - stored)
    return MoreSeeds(seeds, seconds, options)


def _assignments(rows: list[Row]) -> list[str]:
    """What --set changed. Without it the new seeds would be of another recipe, and would hide these."""
    records = [row.series.latest for row in rows]
    found = []
    for record in records:
        for key, value in record.overrides.items():
            others = [one for one in records if key in one.settings and one is not record]
            everyone = others and all(one.overrides.get(key) == value for one in others)
            text = value if isinstance(value, str) else json.dumps(value)
            found.append(f"{'all' if everyone else record.label}.{key}={text}")
    return list(dict.fromkeys(found))
