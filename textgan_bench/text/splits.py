"""Drawing held-out splits where a corpus has none, and finding the sentences that splits share."""

from collections.abc import Sequence
from hashlib import blake2b
from itertools import pairwise
from zlib import crc32

import numpy as np

from textgan_bench.core.errors import InputError
from textgan_bench.core.sentences import Sentences

FEWEST_SENTENCES = 20
MAX_DRAWN_SENTENCES = 10_000


def fingerprints(sentences: Sentences) -> np.ndarray:
    """A 64-bit hash of each sentence, the same on every platform and with every version of NumPy."""
    ids = sentences.ids.astype("<i4", copy=False).data
    hashes = (blake2b(ids[start:stop], digest_size=8).digest() for start, stop in pairwise(sentences.offsets))
    return np.fromiter(hashes, "S8", len(sentences)).view("<u8")


def also_in(sentences: Sentences, other: Sentences) -> np.ndarray:
    """For each sentence, whether `other` has it too."""
    return np.isin(fingerprints(sentences), fingerprints(other))


def draw_splits(
    sentences: Sentences, words: Sequence[str], held_out: Sequence[str], source: str
) -> dict[str, np.ndarray]:
    """The rows of "train" and of each held-out split. All copies of a sentence go to the same one."""
    # Hashing the words, not their ids, makes the draw independent of the order of the lines.
    codes = np.array([crc32(word.encode()) for word in words], np.uint32)
    hashes = fingerprints(Sentences(codes[sentences.ids].view(np.int32), sentences.offsets))
    _, group_of, sizes = np.unique(hashes, return_inverse=True, return_counts=True)
    if len(sentences) < FEWEST_SENTENCES or len(sizes) <= len(held_out):
        raise InputError(
            f"{source} has too few sentences to split: {len(sentences)}, of which {len(sizes)} differ. "
            f"It takes {FEWEST_SENTENCES}, of which {len(held_out) + 1} differ, with one on each line."
        )
    quota = min(len(sentences) // 10, MAX_DRAWN_SENTENCES)
    free = np.ones(len(sizes), bool)
    rows = {}
    for done, split in enumerate(held_out):
        fitting = np.flatnonzero(free & (sizes <= quota))  # in order of hash, which is the shuffle
        chosen = _groups_that_fit(fitting, sizes, quota)[: free.sum() - (len(held_out) - done)]
        if not chosen:
            chosen = [int(np.flatnonzero(free)[sizes[free].argmin()])]
        free[chosen] = False
        rows[split] = np.flatnonzero(np.isin(group_of, chosen))
    return {"train": np.flatnonzero(free[group_of]), **rows}


def _groups_that_fit(groups: np.ndarray, sizes: np.ndarray, room: int) -> list[int]:
    chosen = []
    for group in groups:
        if sizes[group] <= room:
            chosen.append(int(group))
            room -= sizes[group]
        if room == 0:
            break
    return chosen
