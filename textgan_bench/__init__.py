"""Train and compare text GANs under equal conditions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import Field as Field

    from textgan_bench.core.errors import InputError as InputError
    from textgan_bench.core.method import Corpus as Corpus
    from textgan_bench.core.method import Method as Method
    from textgan_bench.core.method import Range as Range
    from textgan_bench.core.method import Run as Run
    from textgan_bench.core.method import Sketched as Sketched
    from textgan_bench.core.metric import Measurement as Measurement
    from textgan_bench.core.metric import Metric as Metric
    from textgan_bench.core.metric import MetricInputs as MetricInputs
    from textgan_bench.core.metric import UndefinedError as UndefinedError
    from textgan_bench.core.score import Failure as Failure
    from textgan_bench.core.sentences import Dataset as Dataset
    from textgan_bench.core.sentences import Sentences as Sentences
    from textgan_bench.core.sentences import Vocabulary as Vocabulary
    from textgan_bench.core.settings import AdversarialSettings as AdversarialSettings
    from textgan_bench.core.settings import Count as Count
    from textgan_bench.core.settings import GeneratorSettings as GeneratorSettings
    from textgan_bench.core.settings import PretrainingSettings as PretrainingSettings
    from textgan_bench.core.settings import Rate as Rate
    from textgan_bench.core.settings import RewardSettings as RewardSettings
    from textgan_bench.core.settings import Settings as Settings
    from textgan_bench.core.settings import Share as Share
    from textgan_bench.core.settings import Size as Size
    from textgan_bench.core.task import Task as Task
    from textgan_bench.evaluation.files import score as score
    from textgan_bench.evaluation.sampling import sample as sample
    from textgan_bench.evaluation.stored_models import load_model as load_model
    from textgan_bench.launchers.outside import score_as as score_as
    from textgan_bench.launchers.run import run as run
    from textgan_bench.report.documents import plot as plot
    from textgan_bench.report.documents import report as report
    from textgan_bench.report.stored_table import table as table
    from textgan_bench.results.frame import load_results as load_results
    from textgan_bench.tasks.corpus import CorpusTask as CorpusTask
    from textgan_bench.tasks.oracle import OracleTask as OracleTask
    from textgan_bench.tuning.tune import tune as tune

# Names load on first use, so that commands which only read results never import torch.
_HOMES = {
    "pydantic": "Field",
    ".core.errors": "InputError",
    ".core.method": "Corpus Method Range Run Sketched",
    ".core.settings": "AdversarialSettings GeneratorSettings PretrainingSettings RewardSettings Settings "
    "Count Rate Share Size",
    ".core.metric": "Measurement Metric MetricInputs UndefinedError",
    ".core.score": "Failure",
    ".core.sentences": "Dataset Sentences Vocabulary",
    ".core.task": "Task",
    ".tasks.corpus": "CorpusTask",
    ".tasks.oracle": "OracleTask",
    ".results.frame": "load_results",
    ".launchers.outside": "score_as",
    ".launchers.run": "run",
    ".evaluation.files": "score",
    ".evaluation.sampling": "sample",
    ".evaluation.stored_models": "load_model",
    ".report.documents": "plot report",
    ".report.stored_table": "table",
    ".tuning.tune": "tune",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
__all__ = list(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOME_OF[name], __name__), name)
