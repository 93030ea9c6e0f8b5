"""Counting n-grams by sorting integers.

An n-gram's key packs the rank of its first n - 1 tokens with its last token, so any order and any vocabulary
fit in 64 bits, with no hashing and so no collisions.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from textgan_bench.core.metric import cached_on_owner
from textgan_bench.core.sentences import Sentences

HIGHEST_ORDER = 5
TOKEN_BITS = 32


class Grams(NamedTuple):
    """The occurrences of the n-grams of one order."""

    keys: np.ndarray  # of the different n-grams, sorted
    starts: np.ndarray  # of each occurrence, its first token's place in `Sentences.ids`
    ranks: np.ndarray  # of each occurrence, its place in `keys`


def ngrams(sentences: Sentences, highest: int) -> Iterator[Grams]:
    """Orders 1 to `highest`. No n-gram crosses from one sentence into the next."""
    room, starts, ranks = _before_unigrams(sentences)
    for order in range(1, highest + 1):
        starts, packed = _extended(sentences, room, starts, ranks, order)
        keys, ranks = _ranked(packed)
        del packed  # or it would live for as long as the caller works
        yield Grams(keys, starts, ranks)


def _ranked(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique` with its inverse, in under half the memory. Sorts `values`."""
    by_value = np.argsort(values).astype(np.int32)
    values[:] = values[by_value]
    is_new = np.ones(len(values), bool)
    is_new[1:] = values[1:] != values[:-1]
    ranks = np.empty(len(values), np.int32)
    ranks[by_value] = np.cumsum(is_new, dtype=np.int32) - 1
    return values[is_new], ranks


def known_ngrams(sentences: Sentences, known: Iterable[np.ndarray]) -> Iterator[Grams]:
    """Order by order, the occurrences of n-grams among the keys that `ngrams` gave for other sentences."""
    room, starts, ranks = _before_unigrams(sentences)
    for order, keys in enumerate(known, 1):
        starts, packed = _extended(sentences, room, starts, ranks, order)
        ranks = np.searchsorted(keys, packed)
        found = ranks < len(keys)
        found[found] = keys[ranks[found]] == packed[found]
        starts, ranks = starts[found], ranks[found]
        yield Grams(keys, starts, ranks)


def _before_unigrams(sentences: Sentences) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each token: the room left in its sentence, its place, and the rank of the empty prefix."""
    starts = np.arange(len(sentences.ids), dtype=np.int32)
    return (
        np.repeat(sentences.offsets[1:].astype(np.int32), sentences.lengths) - starts,
        starts,
        np.zeros_like(starts),
    )


def _extended(
    sentences: Sentences, room: np.ndarray, starts: np.ndarray, ranks: np.ndarray, order: int
) -> tuple[np.ndarray, np.ndarray]:
    fits = room[starts] >= order
    starts = starts[fits]
    return starts, ranks[fits].astype(np.int64) << TOKEN_BITS | sentences.ids[starts + order - 1]


def owners(sentences: Sentences) -> np.ndarray:
    """For each token, the number of its sentence."""
    return np.repeat(np.arange(len(sentences), dtype=np.int32), sentences.lengths)


def tally(owner: np.ndarray, item: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The different (owner, item) pairs, sorted, and how often each occurs."""
    bits = int(item.max(initial=0)).bit_length()
    narrow = int(owner.max(initial=0)).bit_length() + bits < 32  # then it sorts twice as fast
    pairs, counts = np.unique(owner.astype("int32" if narrow else "int64") << bits | item, return_counts=True)
    return (pairs >> bits).astype(np.int64), (pairs & (1 << bits) - 1).astype(np.int64), counts


def largest(groups: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """The largest value in each of `size` groups; zero in an empty one."""
    result = np.zeros(size, values.dtype)
    np.maximum.at(result, groups, values)
    return result


@dataclass(frozen=True)
class ReferenceIndex:
    """The references' n-grams and their counts. Each list has an array for each order."""

    keys: list[np.ndarray]
    totals: list[np.ndarray]  # an n-gram's count in all the sentences
    peaks: list[np.ndarray]  # its highest count in any one


@cached_on_owner
def reference_index(references: Sentences) -> ReferenceIndex:
    index, owner = ReferenceIndex([], [], []), owners(references)
    for keys, starts, ranks in ngrams(references, HIGHEST_ORDER):
        _, grams, counts = tally(owner[starts], ranks)
        index.keys.append(keys)
        index.totals.append(np.bincount(ranks))
        index.peaks.append(largest(grams, counts, len(keys)))
    return index
