"""Suites: the data, methods, metrics and settings of one comparison, read from YAML."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from textgan_bench.core.errors import InputError, unknown, validated
from textgan_bench.core.settings import Budget, Evaluation, Rate, Size
from textgan_bench.core.yaml_files import read_yaml

BUILT_IN = Path(str(files("textgan_bench.suites")))
YAML_SUFFIXES = (".yaml", ".yml")
EVERY_METHOD = "all"
DEFAULT_BASELINE, DEFAULT_CRITERION = "mle", "frontier_gain"

Name = Annotated[str, Field(min_length=1, max_length=200)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, values: Any) -> Any:
        """A key whose lines are all commented out means the same as no key."""
        if isinstance(values, dict):
            return {key: value for key, value in values.items() if value is not None}
        return values


class Entry(_Section):
    """One row of the table: a method's id or file, under its own label and settings if need be."""

    method: str
    label: Name | None = None
    settings: dict[str, Any] = {}
    sweep: dict[str, list[float]] | None = None  # a sampling setting's values, for this row's frontier

    @model_validator(mode="before")
    @classmethod
    def _from_id(cls, values: Any) -> Any:
        return {"method": values} if isinstance(values, str) else values


class Layer(_Section):
    """Values that hold for a whole suite, or for one of its budgets."""

    seeds: Size | None = None
    minutes: dict[Literal["cpu", "cuda"], Rate] = {}  # that a run usually takes, for the estimate
    evaluation: dict[str, Any] = {}
    settings: dict[str, dict[str, Any]] = {}  # by method id, label or "all"


class SuiteFile(Layer):
    name: Name | None = None
    version: int = 1
    description: str = ""
    extends: str | None = None
    data: dict[str, Any] = {}
    methods: list[Entry] | None = None
    metrics: list[str] | None = None
    frontier: tuple[str, str] | None = None
    criterion: Name | None = None
    baseline: Name | None = None
    budgets: dict[Budget, Layer] = {}


@dataclass(frozen=True)
class Suite:
    name: str
    version: int
    description: str
    data: dict[str, Any]  # checked by the task that `source` names
    data_folders: dict[str, Path]  # for each key of `data`, the folder that a relative path starts from
    entries: tuple[Entry, ...]
    metrics: tuple[str, ...]
    files: tuple[SuiteFile, ...]  # the suites that it extends, then itself
    path: Path | None = None  # the user's file that it was opened from; None for a built-in suite
    added_metrics: tuple[Any, ...] = ()  # from --metric: ids, files or classes
    frontier: tuple[str, ...] = ()  # the quality axis and the coverage axis, in place of the task's
    criterion: str = DEFAULT_CRITERION  # the metric that decides each row's verdict
    baseline: str = DEFAULT_BASELINE  # the label of the row that the others are judged against
    data_options: dict[str, Any] = field(default_factory=dict)  # the keys of `data` that the caller set
    evaluation_options: dict[str, Any] = field(default_factory=dict)  # and those of `evaluation`

    def layers(self, budget: Budget) -> Iterator[Layer]:
        """Later layers win: each file's budget over its own values, and each file over what it extends."""
        for file in self.files:
            yield file
            yield file.budgets.get(budget, Layer())

    def seeds(self, budget: Budget) -> int:
        counts = [layer.seeds for layer in self.layers(budget) if layer.seeds]
        return counts[-1] if counts else 3 if budget == "paper" else 1

    def minutes(self, budget: Budget, device: str) -> float | None:
        stated: dict[str, float] = {k: v for layer in self.layers(budget) for k, v in layer.minutes.items()}
        return stated.get(device)

    def evaluation(self, budget: Budget) -> Evaluation:
        values = {key: value for layer in self.layers(budget) for key, value in layer.evaluation.items()}
        return validated(Evaluation, values | self.evaluation_options, f"Suite {self.name}, evaluation")


def built_in_suites() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.yaml"))


def load_suite(source: str | Path, **data: Any) -> Suite:
    """Open a built-in name, a YAML file, a task's .py file or a corpus. `data` overrides its data section."""
    path = _locate(str(source), Path())
    if path.suffix.lower() in YAML_SUFFIXES:
        suite = _read(path, ())
    else:
        base, key = file_suite(path)
        suite = _read(BUILT_IN / "bases" / f"{base}.yaml", ())
        suite = replace(suite, name=path.name, description="", data=suite.data | {key: str(path)})
    options = {key: value for key, value in data.items() if value is not None}
    suite, merged = replace(suite, data_options=options), suite.data | options
    folders = dict.fromkeys(merged, Path()) | suite.data_folders
    return replace(suite, data=merged, data_folders=folders, path=None if _is_built_in(path) else path)


def file_suite(path: Path) -> tuple[str, str]:
    """For a task's file or a corpus: the suite that it extends, and the key of `data` that names it."""
    return ("common", "source") if path.suffix == ".py" else ("text", "train")


def _is_built_in(path: Path) -> bool:
    """Whether the file is a built-in suite, or an exact copy of one."""
    twins = (twin for twin in BUILT_IN.rglob("*.yaml") if twin.name == path.name)
    return any(twin.read_bytes() == path.read_bytes() for twin in twins)


def _locate(source: str, folder: Path) -> Path:
    built_in = {path.stem: path for path in [*BUILT_IN.glob("*.yaml"), *BUILT_IN.glob("bases/*.yaml")]}
    if source in built_in:
        return built_in[source]
    path = folder / Path(source).expanduser()
    if path.is_file():
        return path
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a suite's YAML file or a corpus file.")
    if path.suffix or len(Path(source).parts) > 1:
        raise InputError(f"There is no file {path}.")
    raise unknown("suite", source, built_in_suites())


def _read(path: Path, children: tuple[Path, ...]) -> Suite:
    if path.resolve() in children:
        raise InputError(f"{path} extends itself.")
    content = read_yaml(path)
    if not isinstance(content, dict):
        raise InputError(f"{path} is not a suite: it should hold keys such as data, methods and metrics.")
    file = validated(SuiteFile, content, str(path))
    base = Suite("", 1, "", {}, {}, (), (), ())
    if file.extends:
        base = _read(_locate(file.extends, path.parent), (*children, path.resolve()))

    def located(reference: str) -> str:
        return str(path.parent / reference) if reference.endswith(".py") else reference

    entries = [entry.model_copy(update={"method": located(entry.method)}) for entry in file.methods or ()]
    return Suite(
        name=file.name or path.stem,
        version=file.version,
        description=file.description,
        data=base.data | file.data,
        data_folders=base.data_folders | dict.fromkeys(file.data, path.parent),
        entries=tuple(entries) or base.entries,
        metrics=tuple(map(located, file.metrics or ())) or base.metrics,
        files=(*base.files, file),
        frontier=tuple(map(located, file.frontier or ())) or base.frontier,
        criterion=located(file.criterion) if file.criterion else base.criterion,
        baseline=file.baseline or base.baseline,
    )
