"""The contract between a task, which is a kind of data, and the harness."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from pydantic import BaseModel

from textgan_bench.core import settings as shared
from textgan_bench.core.errors import InputError, validated
from textgan_bench.core.metric import Metric
from textgan_bench.core.plugins.base import Plugin
from textgan_bench.core.plugins.registry import find
from textgan_bench.core.plugins.source import digest, is_built_in, plugin_digest
from textgan_bench.core.sentences import Dataset, Sentences
from textgan_bench.core.suite import Suite

if TYPE_CHECKING:
    from textgan_bench.core.method import Method

DEFAULT_SOURCE = "files"

type MetricName = str | type[Metric]  # an id, a .py file or the class itself
type MetricNames = MetricName | Path | Sequence[MetricName | Path]


class Task(Plugin):
    """Where a suite's data comes from, and how models of it are judged."""

    metrics: ClassVar[tuple[MetricName, ...]] = ()  # the default columns; if empty, the frontier's axes
    failure_metrics: ClassVar[tuple[MetricName, ...]] = (  # signs of a broken model, measured in any suite
        *("empty_rate", "cut_rate", "repeat_rate", "copy_rate"),
        *("near_copy_rate", "length_distance", "disorder"),
    )
    sample_metrics: ClassVar[tuple[MetricName, ...]] = ()  # what `score` measures by default
    frontier: ClassVar[tuple[MetricName, MetricName]]  # the quality axis and the coverage axis
    sample_columns: tuple[str, ...] = ()  # set by `score`: where to look for the text in a table of samples

    if TYPE_CHECKING:
        Settings: ClassVar[Any]
    else:
        Settings = shared.Settings  # the keys of a suite's `data` section

    def __init__(self, suite: Suite, data_dir: Path | None = None) -> None:
        """`data_dir` is the user's folder for corpora, if one was named."""
        # An empty key unsets the value inherited through `extends`.
        data = {key: value for key, value in suite.data.items() if value is not None and key != "source"}
        self.suite, self.data_dir = replace(suite, data=data), data_dir

    @cached_property
    def settings(self) -> Any:
        return validated(self.Settings, self.suite.data, f"Suite {self.suite.name}, data")

    @abstractmethod
    def load(self) -> Dataset:
        """The vocabulary and the three splits. They are the same on every machine."""

    def oracle(self) -> Method | None:
        """The true distribution, where it is known. It takes held-out text's place in a table's first row."""
        return None

    def fetch(self) -> list[Path]:
        """Download and check the files that `load` reads, and return their paths."""
        return []

    def read_samples(self, samples: Path | Sequence[str], dataset: Dataset) -> tuple[Sentences, Dataset]:
        """Another tool's samples as ids, and the dataset with any new words added to its lexicon."""
        raise InputError(f"The task {self.name} cannot read other tools' samples.")

    def columns(self) -> list[Metric]:
        """The suite's metrics or else the task's, its criterion, the user's, and the signs of failure."""
        listed = self.suite.metrics or self.metrics or self.frontier
        return find_metrics([*listed, type(self.criterion), *self.suite.added_metrics, *self.failure_metrics])

    @cached_property
    def criterion(self) -> Metric:
        """The metric that decides each row's verdict."""
        first, *others = find_metrics([self.suite.criterion])
        if others or not first.info().is_ranked:
            problem = "holds several metrics" if others else "does not rank models"
            raise InputError(f"Suite {self.suite.name}, criterion: {self.suite.criterion} {problem}.")
        return first

    def axes(self) -> list[Metric]:
        """The frontier's quality and coverage metrics, or none if the suite asks for no frontier."""
        if not (self.suite.frontier or any("frontier" in metric.needs for metric in self.columns())):
            return []
        axes = find_metrics(self.suite.frontier or self.frontier)
        usable = [axis for axis in axes if axis.better and not {"run", "frontier"} & set(axis.needs)]
        if self.suite.frontier and (
            len(usable) != 2 or axes[0].measures == "coverage" or axes[1].measures == "quality"
        ):
            raise InputError(
                f"Suite {self.suite.name}, frontier: name a metric of quality, then one of coverage, "
                "such as [gen_ppl, entropy]."
            )
        return axes

    @cached_property
    def dataset(self) -> Dataset:
        """What `load` gives. For a user's task the digest covers its source too, so no edit goes unseen."""
        dataset = self.load()
        if is_built_in(type(self)):
            return dataset
        # Its own settings may have changed the data after the digest was made.
        splits = (dataset.train, dataset.validation, dataset.test)
        arrays = [*(array for one in splits for array in (one.ids, one.offsets)), dataset.train_labels]
        content = [sha256(np.asarray(one, "<i8").tobytes()).hexdigest() for one in arrays if one is not None]
        parts = [dataset.digest, plugin_digest(type(self)), repr(dataset.vocabulary), *content]
        return replace(dataset, digest=digest(parts))

    @classmethod
    def check_declaration(cls) -> None:
        super().check_declaration()
        if not (isinstance(cls.Settings, type) and issubclass(cls.Settings, BaseModel)):
            raise TypeError(f"{cls.__name__}.Settings must be a subclass of textgan_bench.Settings")
        if len(getattr(cls, "frontier", ())) != 2:
            raise TypeError(f"{cls.__name__}.frontier must name a quality metric and a coverage metric")


def open_task(suite: Suite, data_dir: Path | None = None) -> Task:
    """The task that the suite's `data.source` names. Its data is not read yet."""
    source = str(suite.data.get("source") or DEFAULT_SOURCE)
    if source.endswith(".py"):
        source = str(suite.data_folders["source"] / Path(source).expanduser())
    first, *others = find(Task, source)
    if others:
        raise InputError(f"{source} holds several tasks. Give each a file of its own.")
    return first(suite, data_dir)


def find_metrics(names: Sequence[MetricName]) -> list[Metric]:
    """The metrics behind ids, .py files and classes, each once and in order."""
    found: dict[str, type[Metric]] = {}
    for name in names:
        for metric in find(Metric, name) if isinstance(name, str) else [name]:
            if found.setdefault(metric.name, metric) is not metric:
                raise InputError(f"Two metrics are named {metric.name!r}. Rename one.")
    return [metric() for metric in found.values()]
