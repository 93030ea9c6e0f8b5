"""Sentences as token ids, and the vocabulary that gives the ids their meaning."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import chain, pairwise
from typing import Self

import numpy as np

END = "<end>"
UNKNOWN = "<unk>"
_BYTE_TOKENS = re.compile(r"(?:<0x[0-9A-F]{2}>)+")


def byte_token(byte: int) -> str:
    """The subword for one byte of a character that has no subword of its own."""
    return f"<0x{byte:02X}>"


@dataclass(frozen=True, eq=False)
class Sentences:
    """Sentences of any length, with no end token or padding: number i is `ids[offsets[i]:offsets[i + 1]]`."""

    ids: np.ndarray  # (tokens,) int32
    offsets: np.ndarray  # (sentences + 1,) int64

    @classmethod
    def from_lengths(cls, ids: np.ndarray, lengths: np.ndarray | Sequence[int]) -> Self:
        return cls(
            ids.astype(np.int32, copy=False), np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
        )

    @classmethod
    def from_lists(cls, sentences: Sequence[Sequence[int]]) -> Self:
        ids = np.fromiter(chain.from_iterable(sentences), np.int32)
        return cls.from_lengths(ids, [len(sentence) for sentence in sentences])

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[list[int]]:
        return (self.ids[start:stop].tolist() for start, stop in pairwise(self.offsets))

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        starts, lengths = self.offsets[:-1][rows], self.lengths[rows]
        shifts = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
        return self.from_lengths(self.ids[np.arange(len(shifts)) + shifts], lengths)

    def evenly(self, n: int) -> Self:
        """At most n sentences, evenly spaced, since a file's head is seldom typical of it."""
        return self[np.arange(min(n, len(self))) * max(n, len(self)) // n]


@dataclass(frozen=True)
class Vocabulary:
    """What a model may write: the ids below `size`, at most `max_length` of them in a sentence.

    On text, id 0 ends a sentence and id 1 stands for every unknown word. Only the id makes a symbol special:
    a literal "<unk>" in a corpus is a word like any other. The pad and start symbols lie beyond `size`, so
    no output layer can write them.
    """

    tokens: tuple[str, ...]
    max_length: int  # the end token counts
    has_end: bool = True  # if not, every sentence has the full length
    separator: str = " "  # written between tokens; empty for characters
    labels: tuple[str, ...] = ()  # the names of the corpus's classes, if it has any
    subwords: bool = False  # if so, a token that starts a word starts with a space

    @classmethod
    def of_words(
        cls, words: Iterable[str], max_length: int, separator: str = " ", labels: Iterable[str] = ()
    ) -> Self:
        return cls((END, UNKNOWN, *words), max_length, True, separator, tuple(labels))

    @classmethod
    def of_numbers(cls, size: int, length: int) -> Self:
        return cls(tuple(map(str, range(size))), length, has_end=False)

    @property
    def size(self) -> int:
        return len(self.tokens)

    @property
    def input_size(self) -> int:
        """The rows that an embedding needs: every token, then the pad and start symbols."""
        return self.size + 2

    @property
    def pad(self) -> int:
        return self.size

    @property
    def start(self) -> int:
        """The first input. The published oracle starts from id 0, which is also an ordinary token."""
        return self.size + 1 if self.has_end else 0

    @property
    def end(self) -> int | None:
        return 0 if self.has_end else None

    @property
    def unknown(self) -> int | None:
        return 1 if self.has_end else None

    def padded(self, sentences: Sentences) -> np.ndarray:
        """(n, max_length) ids as a model reads them: rare words unknown, then the end token and padding.

        A sentence with no room for its end token is cut, exactly as a sample is.
        """
        lengths = sentences.lengths
        ids = sentences.ids
        if lengths.max(initial=0) > self.max_length:
            ids = ids[np.arange(len(ids)) - np.repeat(sentences.offsets[:-1], lengths) < self.max_length]
        tokens = np.full((len(sentences), self.max_length), self.pad, np.int64)
        time = np.arange(self.max_length)
        tokens[time < lengths[:, None]] = ids if self.unknown is None else np.where(ids < self.size, ids, 1)
        if self.end is not None:
            tokens[time == lengths[:, None]] = self.end
        return tokens

    def trimmed(self, tokens: np.ndarray) -> Sentences:
        """The inverse of `padded`: each row up to its end token."""
        stops = tokens == self.pad
        if self.end is not None:
            stops |= tokens == self.end
        kept = ~np.logical_or.accumulate(stops, axis=1)
        return Sentences.from_lengths(tokens[kept], kept.sum(axis=1))

    def restricted(self, sentences: Sentences) -> Sentences:
        """The sentences with every word that a model cannot write made unknown."""
        if self.unknown is None:
            return sentences
        return Sentences(np.where(sentences.ids < self.size, sentences.ids, self.unknown), sentences.offsets)

    def scored_tokens(self, sentences: Sentences) -> int:
        """The words and end tokens that a likelihood scores. A sentence that is cut has no end token."""
        return int(np.minimum(sentences.lengths + self.has_end, self.max_length).sum())

    def decode(self, sentences: Sentences) -> list[str]:
        return [self.join(self.tokens[token] for token in sentence) for sentence in sentences]

    def join(self, tokens: Iterable[str]) -> str:
        """Tokens as one line of text."""
        text = self.separator.join(tokens)
        return " ".join(_BYTE_TOKENS.sub(_characters, text).split()) if self.subwords else text


def _characters(byte_tokens: re.Match[str]) -> str:
    return bytes.fromhex(re.sub("<0x|>", "", byte_tokens[0])).decode(errors="replace")


@dataclass(frozen=True, eq=False)
class Dataset:
    """A suite's data. The splits are uncut and keep their rare words, under ids from `vocabulary.size` on."""

    vocabulary: Vocabulary
    lexicon: tuple[str, ...]  # the text of every id in the splits; begins with `vocabulary.tokens`
    train: Sentences
    validation: Sentences
    test: Sentences
    digest: str  # a hash of the vocabulary, the splits, the tokenizer and the classes
    tokenizer: str | None = None  # None where the data was never raw text
    train_labels: np.ndarray | None = None  # an index into `vocabulary.labels` for each training sentence
    notes: tuple[str, ...] = ()  # what was dropped or cut, and why
    literal_marks: frozenset[str] = frozenset()  # markers and subword marks that the real text has as words
    untrainable: str | None = None  # why a run must refuse this data, which can still be shown and scored on
    words: Dataset | None = None  # where the tokens are subwords: the same splits as words
    split_subwords: Callable[[Iterable[str]], Sentences] | None = None  # of text that `words` has decoded

    @classmethod
    def of(cls, vocabulary: Vocabulary, train: Sentences, validation: Sentences, test: Sentences) -> Self:
        """A dataset whose splits hold only the vocabulary's tokens."""
        splits = (train, validation, test)
        digest = sha256(b"".join(split.ids.astype("<i4").tobytes() for split in splits))
        if vocabulary.has_end:
            digest.update(repr([vocabulary.tokens, *(split.lengths.tolist() for split in splits)]).encode())
        return cls(vocabulary, vocabulary.tokens, *splits, digest.hexdigest())

    def all_notes(self) -> list[str]:
        """What `run` and `score` say about the data."""
        return [
            *([f"Text is split with the tokenizer {self.tokenizer}."] if self.tokenizer else []),
            *self.notes,
        ]

    def decode(self, sentences: Sentences) -> list[str]:
        """Sentences as text, rare words included."""
        return [self.vocabulary.join(self.lexicon[id] for id in ids) for ids in sentences]
