"""Small datasets and samplers. Ids 0 and 1 are the end token and the unknown word."""

import numpy as np
from hypothesis import strategies as st

from textgan_bench.core.metric import Metric, MetricInputs, Sampler
from textgan_bench.core.plugins.registry import registry
from textgan_bench.core.sentences import Dataset, Sentences, Vocabulary
from textgan_bench.core.settings import Evaluation
from textgan_bench.core.task import find_metrics
from textgan_bench.evaluation import scores

METRICS = registry(Metric).plugins
UNK = 1
of = Sentences.from_lists


def texts(shortest=0, fewest=1, words=4):
    sentence = st.lists(st.integers(2, words + 1), min_size=shortest, max_size=9)
    return st.lists(sentence, min_size=fewest, max_size=8)


def dataset(train=(), test=(), size=10, max_length=12):
    vocabulary = Vocabulary.of_words([f"w{id}" for id in range(2, size)], max_length)
    lexicon = (*vocabulary.tokens, *(f"w{id}" for id in range(size, size + 50)))
    return Dataset(vocabulary, lexicon, of(train), of([]), of(test), "3fa9c1d2", "whitespace")


def inputs_of(samples, data, /, **evaluation):
    return MetricInputs(Sampler(lambda n, _: of(samples[:n])), data, Evaluation(**evaluation))


def compute(ids, inputs):
    return scores.compute(find_metrics(ids), inputs)


def signature(id, inputs):
    return find_metrics([id])[0].signature(inputs)


def value(id, samples, data=None, **evaluation):
    return compute([id], inputs_of(samples, data or dataset(), **evaluation))[id].value


def topical(n, seed, size=42):
    """Sentences that each walk through one of four groups of words."""
    random = np.random.default_rng(seed)
    group = (size - 2) // 4
    walks = (np.cumsum(random.integers(1, 3, random.integers(4, 8))) % group for _ in range(n))
    return [(2 + group * random.integers(4) + walk).tolist() for walk in walks]


def corrupted(sentences, share, size=42):
    random = np.random.default_rng(0)
    return [
        np.where(random.random(len(ids)) < share, random.integers(2, size, len(ids)), ids).tolist()
        for ids in sentences
    ]
