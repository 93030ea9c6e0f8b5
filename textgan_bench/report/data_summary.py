"""What `data show` says about a dataset."""

from dataclasses import dataclass

import numpy as np

from textgan_bench.core.sentences import Dataset
from textgan_bench.text.section import SPLITS
from textgan_bench.text.splits import fingerprints


@dataclass(frozen=True)
class SplitSummary:
    sentences: int
    tokens: int
    shortest: int
    median: float
    longest: int
    unknown_rate: float  # of the tokens
    repeats: int  # sentences equal to an earlier one in the split
    shared: dict[str, int]  # for each other split, the sentences of this one that also occur there


def summarise(dataset: Dataset) -> dict[str, SplitSummary]:
    hashes = {name: fingerprints(getattr(dataset, name)) for name in SPLITS}
    summaries = {}
    for name, own in hashes.items():
        split = getattr(dataset, name)
        lengths = split.lengths
        summaries[name] = SplitSummary(
            sentences=len(split),
            tokens=len(split.ids),
            shortest=int(lengths.min()),
            median=float(np.median(lengths)),
            longest=int(lengths.max()),
            unknown_rate=float(np.mean(split.ids >= dataset.vocabulary.size)),
            repeats=len(own) - len(np.unique(own)),
            shared={other: int(np.isin(own, hashes[other]).sum()) for other in SPLITS if other != name},
        )
    return summaries


def first_lines(dataset: Dataset, n: int) -> list[str]:
    """Training sentences as a model sees them: cut, and with rare words unknown."""
    vocabulary = dataset.vocabulary
    return vocabulary.decode(vocabulary.trimmed(vocabulary.padded(dataset.train[:n])))


def class_sizes(dataset: Dataset) -> dict[str, int]:
    if dataset.train_labels is None:
        return {}
    return dict(zip(dataset.vocabulary.labels, np.bincount(dataset.train_labels).tolist(), strict=True))
