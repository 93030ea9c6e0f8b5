"""From encoded splits to a Dataset: the vocabulary, the padded length and the digest."""

import json
from collections.abc import Mapping, Sequence
from hashlib import sha256

import numpy as np

from textgan_bench.core.sentences import END, UNKNOWN, Dataset, Sentences, Vocabulary
from textgan_bench.text.section import SPLITS
from textgan_bench.text.tokenizers import get_tokenizer

DEFAULT_LENGTH_LIMIT = 128


def token_counts(sentences: Sentences, size: int) -> np.ndarray:
    counts = np.zeros(size, np.int64)
    np.add.at(counts, sentences.ids, 1)  # bincount would first copy every id to 64 bits
    return counts


def vocabulary_size(counts: np.ndarray, min_count: int | None, most: int) -> int:
    """How many words to keep. By default those seen twice, or all if that would lose a tenth of the text."""
    if min_count is None:
        min_count = 1 if 10 * np.count_nonzero(counts == 1) > counts.sum() else 2
    return min(int(np.count_nonzero(counts >= min_count)), most)


def usual_longest(lengths: np.ndarray) -> int:
    """The longest, leaving out those far longer than the rest."""
    fence = 1.25 * np.quantile(lengths, 0.99, method="lower") + 4
    return int(lengths[lengths <= fence].max())


def default_max_length(train: Sentences) -> int:
    """Room for the training sentences and their end."""
    return min(usual_longest(train.lengths) + 1, DEFAULT_LENGTH_LIMIT)


def assemble(
    splits: Mapping[str, Sentences],
    words: Sequence[str],
    counts: np.ndarray,
    *,
    size: int,
    max_length: int,
    tokenizer: str,
    labels: Sequence[str] = (),
    train_labels: np.ndarray | None = None,
) -> Dataset:
    """Renumber the words by frequency, after <end> and <unk>. The `size` commonest are the vocabulary."""
    frequency = counts.tolist()
    order = sorted(range(len(words)), key=lambda word: (-frequency[word], words[word]))
    new_ids = np.empty(len(words), np.int32)
    new_ids[order] = np.arange(2, len(words) + 2)
    lexicon = (END, UNKNOWN, *(words[word] for word in order))
    separator = get_tokenizer(tokenizer).separator
    vocabulary = Vocabulary.of_words(lexicon[2 : size + 2], max_length, separator, labels)
    train, validation, test = (Sentences(new_ids[splits[name].ids], splits[name].offsets) for name in SPLITS)

    digest = sha256(json.dumps([lexicon, size, max_length, tokenizer, labels]).encode())
    for sentences in (train, validation, test):
        digest.update(b"%d;" % len(sentences))
        digest.update(sentences.offsets.astype("<i8", copy=False).data)
        digest.update(sentences.ids.astype("<i4", copy=False).data)
    if train_labels is not None:
        digest.update(train_labels.astype("<i8").data)
    return Dataset(vocabulary, lexicon, train, validation, test, digest.hexdigest(), tokenizer, train_labels)
