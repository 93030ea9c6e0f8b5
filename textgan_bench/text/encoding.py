"""Text to token ids. Corpora, references and samples all pass through here."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np

from textgan_bench.core.errors import InputError
from textgan_bench.core.sentences import Sentences
from textgan_bench.text import limits
from textgan_bench.text.tokenizers import Tokenizer

_BLOCK = 10_000  # sentences that are expanded at once, which bounds the memory


class Encoder:
    """Gives each new token the next id after the `known` ones. A token listed twice has its later id."""

    def __init__(self, tokenizer: Tokenizer, known: Sequence[str] = ()) -> None:
        self.tokenizer = tokenizer
        self.words = list(known)
        self.ids = {word: number for number, word in enumerate(known)}

    def encode(self, texts: Iterable[str]) -> Sentences:
        # Numbering the chunks first refuses too many different words before any is split.
        chunk_ids: defaultdict[str, int] = defaultdict(count().__next__)
        ids, offsets = array("i"), array("q", [0])
        for text in texts:
            ids.extend(map(chunk_ids.__getitem__, self.tokenizer.chunks(text)))
            offsets.append(len(ids))
            _check_count(len(chunk_ids))
        chunked = Sentences(np.frombuffer(ids, np.int32), np.frombuffer(offsets, np.int64))
        return _expanded(chunked, self._split(chunk_ids))

    def _split(self, chunks: Iterable[str]) -> Sentences:
        ids, offsets = array("i"), array("q", [0])
        for chunk in chunks:
            for token in self.tokenizer.split(chunk):
                if token not in self.ids:
                    self.ids[token] = len(self.words)
                    self.words.append(token)
                ids.append(self.ids[token])
            offsets.append(len(ids))
            _check_count(len(self.words))
        return Sentences(np.frombuffer(ids, np.int32), np.frombuffer(offsets, np.int64))


def _check_count(different_words: int) -> None:
    if different_words > limits.DISTINCT_WORDS:
        raise InputError(
            f"The text has more than {limits.DISTINCT_WORDS:,} different words, which is the limit. "
            "For strings that are not words, use the tokenizer char."
        )


def _expanded(chunked: Sentences, chunk_tokens: Sentences) -> Sentences:
    """The sentences with each chunk replaced by its tokens."""
    sizes = chunk_tokens.lengths
    ids, offsets = array("i"), array("q", [0])
    for first in range(0, len(chunked), _BLOCK):
        bounds = chunked.offsets[first : first + _BLOCK + 1]
        chunks = chunked.ids[bounds[0] : bounds[-1]]
        starts = np.concatenate([[0], np.cumsum(sizes[chunks])])
        shifts = np.repeat(chunk_tokens.offsets[chunks] - starts[:-1], sizes[chunks])
        offsets.frombytes((len(ids) + starts[bounds[1:] - bounds[0]]).tobytes())
        ids.frombytes(chunk_tokens.ids[np.arange(len(shifts)) + shifts].tobytes())
    return Sentences(np.frombuffer(ids, np.int32), np.frombuffer(offsets, np.int64))
