"""Which stored runs a table, plot or report shows."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Literal

from textgan_bench.core.errors import InputError, unknown
from textgan_bench.core.settings import BUDGETS, Budget
from textgan_bench.core.suite import built_in_suites
from textgan_bench.results.columns import Columns
from textgan_bench.results.record import Record
from textgan_bench.results.store import SAMPLES, read_records
from textgan_bench.results.suites import StoredSuite

REFERENCE = Path(str(files("textgan_bench.reference")))

Source = Literal["run", "reference"]


@dataclass(frozen=True, eq=False)
class Series:
    """The seeds of one label with one recipe."""

    runs: dict[Path, Record]  # by folder, in order of seed
    latest: Record  # the one most recently asked for
    earlier: bool  # whether a later recipe, or later data, has taken its place

    @property
    def is_anchor(self) -> bool:
        """Whether this is the oracle or real text."""
        return self.latest.position < 0

    @property
    def is_trained(self) -> bool:
        """Whether `run` made it, and so could add seeds to it."""
        return not self.is_anchor and bool(self.latest.method_option or self.latest.training.train_seconds)

    @property
    def has_likelihood(self) -> bool:
        return self.latest.likelihood != "none"

    @property
    def is_outside(self) -> bool:
        """Whether its model learned under other conditions than the suite's."""
        return self.latest.source == "samples" or self.latest.pretrained_elsewhere

    @property
    def finished(self) -> dict[Path, Record]:
        return {folder: record for folder, record in self.runs.items() if record.error is None}

    @property
    def newest_first(self) -> list[Record]:
        """The finished runs. The first has the signatures that others must match."""
        return sorted(self.finished.values(), key=_requested, reverse=True)

    def samples(self, file: str = SAMPLES) -> dict[int, list[str]]:
        """The lines of a file beside each finished run's record, by seed, where there is one."""
        paths = {record.seed: folder / file for folder, record in self.finished.items()}
        texts = {seed: path.read_text("utf-8", "replace") for seed, path in paths.items() if path.is_file()}
        return {seed: text.removesuffix("\n").split("\n") for seed, text in texts.items() if text}

    @property
    def name(self) -> str:
        record = self.latest
        name = record.title if record.label == record.method else record.label
        return f"{name} ({record.recipe[:6]})" if self.earlier else name


@dataclass(frozen=True)
class Selection:
    """One suite's runs at one budget, all the user's own or all reference runs."""

    suite: str
    budget: Budget
    source: Source
    series: list[Series]
    other_budgets: list[str]
    hidden: list[str]  # the labels with runs on earlier data, which are not among the series
    typed: str | None = None  # what names the suite in a command, if not its name

    @cached_property
    def columns(self) -> Columns:
        newest_last = sorted((series.latest for series in self.series), key=_requested)
        return Columns({name: info for record in newest_last for name, info in record.metric_info.items()})

    @property
    def folder(self) -> Path:
        """The folder that holds this budget's runs."""
        return next(iter(self.series[0].runs)).parent

    @property
    def current(self) -> list[Series]:
        return [series for series in self.series if not series.earlier]

    @cached_property
    def newest(self) -> Record:
        """The record last asked for, which holds the suite as it now stands."""
        return max((series.latest for series in self.series), key=_requested)

    @cached_property
    def anchor(self) -> Series | None:
        return next((series for series in self.current if series.is_anchor), None)

    @property
    def has_oracle(self) -> bool:
        return self.anchor is not None and self.anchor.has_likelihood

    @property
    def baseline_label(self) -> str:
        return self.newest.baseline_label

    @cached_property
    def baseline(self) -> Series | None:
        return next((series for series in self.current if series.latest.label == self.baseline_label), None)

    def only(self, labels: list[str] | None) -> Selection:
        """These labels, with the oracle or real text. With none named, all."""
        known = {series.latest.label for series in self.series}
        for label in set(labels or ()) - known:
            raise unknown("method", label, known)
        wanted = labels or known
        return replace(
            self, series=[one for one in self.series if one.is_anchor or one.latest.label in wanted]
        )


def _requested(record: Record) -> datetime:
    return record.requested


def select(
    records: dict[Path, Record], budget: str | None, source: Source = "run", earlier: bool = False
) -> Selection | None:
    """From one suite's records, each label's latest recipe on the latest data. None if there are no runs."""
    stored = {record.budget for record in records.values()}
    # The oracle's row is stored first, so a run that was stopped at once leaves nothing else at its budget.
    trained = {record.budget for record in records.values() if record.position >= 0} or stored
    budget = budget or next((name for name in reversed(BUDGETS) if name in trained), None)
    if budget not in stored:
        return None
    groups: dict[tuple[str, str, str], dict[int, Path]] = defaultdict(dict)
    for folder, record in sorted(records.items(), key=lambda item: (item[1].seed, item[1].requested)):
        if record.budget == budget:  # a seed that is stored twice counts once
            key = (record.label, record.recipe, record.data)
            if record.source == "samples":  # each seed has its own recipe, and the latest of each are pooled
                key = (record.label, "", record.data)
                if replaced := groups[key].get(record.seed):
                    groups[record.label, records[replaced].recipe, record.data][record.seed] = replaced
            groups[key][record.seed] = folder
    stored_runs = [{folder: records[folder] for folder in seeds.values()} for seeds in groups.values()]
    newest_first = sorted(
        ((max(runs.values(), key=_requested), runs) for runs in stored_runs),
        key=lambda group: group[0].requested,
        reverse=True,
    )
    newest = newest_first[0][0]
    places: dict[str, int] = {}
    series = []
    for latest, runs in newest_first:
        series.append(Series(runs, latest, earlier=latest.label in places or latest.data != newest.data))
        places.setdefault(latest.label, latest.position)
    series.sort(key=lambda one: (places[one.latest.label], one.latest.label))
    shown = [one for one in series if earlier or not one.earlier]
    others: list[str] = [name for name in BUDGETS if name in trained and name != budget]
    on_other_data = [
        one.latest.label for one in series if one.latest.data != newest.data and not one.is_anchor
    ]
    hidden = [] if earlier else list(dict.fromkeys(on_other_data))
    return Selection(newest.suite, newest.budget, source, shown, others, hidden)


def find_runs(
    suite: StoredSuite, budget: str | None = None, *, reference: bool = False, earlier: bool = False
) -> list[Selection]:
    """The user's runs, then the reference runs if they are asked for or the user has none."""
    records = suite.records()
    if own := select(records, budget, earlier=earlier):
        own = replace(own, typed=str(suite))
    if own and not reference:
        return [own]
    shipped = {} if suite.file else StoredSuite(REFERENCE, suite.name).records()
    if own:
        beside = select(shipped, own.budget, "reference") or select(shipped, None, "reference")
        return [own, beside] if beside else [own]
    if instead := select(shipped, budget, "reference"):
        return [instead]
    raise _no_runs(suite.name, suite.results, budget, [*records.values(), *shipped.values()])


def _no_runs(suite: str, results: Path, budget: str | None, others: list[Record]) -> InputError:
    if others:
        budgets = ", ".join(name for name in BUDGETS if any(record.budget == name for record in others))
        return InputError(f"There are no runs of {suite} at the {budget} budget, only at: {budgets}.")
    known = {record.suite for record in read_records(results).values()} | set(built_in_suites())
    if suite in known or Path(suite).suffix:
        return InputError(
            f"There are no runs of {suite} in {results}. Make some with: textgan-bench run {suite}"
        )
    return InputError(f"{unknown('suite', suite, known)} It has no runs in {results}.")
