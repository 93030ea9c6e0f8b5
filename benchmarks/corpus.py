"""A generated corpus of any size, with the sentence lengths and skewed word counts of WMT News."""

import numpy as np

from textgan_bench.core.sentences import Sentences

WMT_SENTENCES = 278_000
WMT_VOCABULARY = 5_255


def generated_sentences(n: int, seed: int, vocabulary_size: int = WMT_VOCABULARY) -> Sentences:
    """Independent words that follow Zipf's law. Ids 0 and 1, the end and unknown symbols, do not occur."""
    random = np.random.default_rng(seed)
    lengths = np.minimum(20 + random.geometric(1 / 7.8, n), 50)  # from 21, with a median of 26
    weights = 1 / (np.arange(vocabulary_size - 2) + 2.7)
    ids = np.empty(lengths.sum(), np.int32)
    for block in np.array_split(ids, n // 50_000 + 1):  # in blocks, so that the corpus sets the peak memory
        block[:] = 2 + random.choice(len(weights), len(block), p=weights / weights.sum())
    return Sentences.from_lengths(ids, lengths)
