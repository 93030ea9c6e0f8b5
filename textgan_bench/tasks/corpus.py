"""Text from files: the user's own corpus, or one that a suite downloads."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from textgan_bench.core.sentences import Dataset, Sentences
from textgan_bench.core.suite import Suite
from textgan_bench.core.task import Task
from textgan_bench.text.corpus import load_dataset
from textgan_bench.text.downloads import fetch_files
from textgan_bench.text.samples import read_samples
from textgan_bench.text.section import TextSection


class CorpusTask(Task):
    """Sentences from text, CSV, TSV or JSON files."""

    name = "files"
    frontier = ("bleu4", "self_bleu4")
    metrics = ("nll_test", "bleu4", "self_bleu4", "frontier_gain")
    failure_metrics = (*Task.failure_metrics, "unknown_rate")
    # Those that take seconds and need no torch.
    sample_metrics = (
        *("bleu2", "bleu3", "bleu4", "bleu5", "self_bleu2", "self_bleu3", "self_bleu4", "self_bleu5"),
        *("novelty", "diversity", "fluency", "reverse_ppl", "distinct1", "distinct2", "distinct3"),
        *("ms_jaccard", "copy_rate", "empty_rate", "repeat_rate", "unknown_rate", "cut_rate"),
    )

    Settings = TextSection

    def load(self) -> Dataset:
        return load_dataset(self._corpus_suite(), self.data_dir)

    def fetch(self) -> list[Path]:
        return list(dict.fromkeys(fetch_files(self._corpus_suite(), self.data_dir).values()))

    def read_samples(self, samples: Path | Sequence[str], dataset: Dataset) -> tuple[Sentences, Dataset]:
        return read_samples(samples, dataset, self.sample_columns)

    def _corpus_suite(self) -> Suite:
        """The suite with a subclass's defaults filled in, and without the keys that it has added."""
        data = {
            key: getattr(self.settings, key)
            for key, field in TextSection.model_fields.items()
            if key in self.suite.data or getattr(self.settings, key) != field.default
        }
        return replace(
            self.suite, data=data, data_folders=dict.fromkeys(data, Path()) | self.suite.data_folders
        )
