"""A corpus in subwords: byte-pair encoding learned from its training split, or a Hugging Face tokeniser.

Subwords split the text as its word tokeniser left it, so that every tokeniser models the same characters.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from textgan_bench.core.errors import InputError, unknown
from textgan_bench.core.hub import locate
from textgan_bench.core.sentences import END, UNKNOWN, Dataset, Sentences, Vocabulary, byte_token
from textgan_bench.text import limits
from textgan_bench.text.assembly import usual_longest
from textgan_bench.text.encoding import Encoder
from textgan_bench.text.section import SPLITS, TextSection
from textgan_bench.text.tokenizers import TOKENIZERS, Tokenizer

BPE = "bpe"
# With these, any text can be spelled: printable ASCII, and each byte of any other character.
ALPHABET = tuple(chr(byte) if 32 <= byte < 127 else byte_token(byte) for byte in range(0xF5))


def pretrained_tokenizer(name: str, folder: Path) -> tuple[str, Any]:
    """How signatures name the tokeniser, and the tokeniser. A relative path starts from `folder`."""
    from tokenizers import Tokenizer as Subwords

    path = folder / Path(name).expanduser()
    if "/" not in name and not path.is_dir():
        hint = unknown("tokenizer", name, [*TOKENIZERS, BPE])
        raise InputError(f"{hint} One from Hugging Face is named OWNER/NAME.")
    source = locate(str(path) if path.is_dir() else name, weights=False)
    try:
        subwords = Subwords.from_file(str(source.folder / "tokenizer.json"))
    except Exception as error:  # the library raises nothing narrower
        raise InputError(f"{name!r} has no tokenizer.json that can be read: {error}") from None
    subwords.no_padding()
    subwords.no_truncation()
    return str(source), subwords


def in_subwords(words: Dataset, section: TextSection, name: str, subwords: Any = None) -> Dataset:
    """The same splits under a vocabulary with no unknown word. Without `subwords`, they are learned."""
    counts = Counter(chunk for text in words.decode(words.train) for chunk in _chunks(text))
    subwords = subwords or _learned(counts, section)
    frequency: Counter[str] = Counter()
    for chunk, count in counts.items():
        for piece in _pieces(chunk, subwords):
            frequency[piece] += count
    ranked = sorted(frequency, key=lambda piece: (-frequency[piece], piece))[: section.max_vocabulary]
    tokens = (END, UNKNOWN, *dict.fromkeys([*ranked, *ALPHABET]))
    known = set(tokens[2:])
    tokenizer = Tokenizer(
        _chunks, lambda chunk: [part for piece in _pieces(chunk, subwords) for part in _spelled(piece, known)]
    )

    def split(texts: Iterable[str]) -> Sentences:
        return Encoder(tokenizer, tokens).encode(texts)

    splits = [split(words.decode(getattr(words, part))) for part in SPLITS]
    # The limit counts words: what fitted as words still fits, unless it is now far longer than the rest.
    limit = words.vocabulary.max_length
    pairs = zip(SPLITS, splits, strict=True)
    fitting = np.concatenate(
        [[limit - 1], *(one.lengths[getattr(words, part).lengths < limit] for part, one in pairs)]
    )
    max_length = min(max(usual_longest(fitting) + 1, limit), limits.MAX_LENGTH)
    vocabulary = Vocabulary(tokens, max_length, separator="", labels=words.vocabulary.labels, subwords=True)
    digest = sha256(json.dumps([words.digest, tokens, max_length, name]).encode())
    for sentences in splits:
        digest.update(np.ascontiguousarray(sentences.ids, "<i4").data)
    note = f"{len(tokens) - 2:,} subwords spell the words of the tokenizer {words.tokenizer}."
    return replace(
        words,
        vocabulary=vocabulary,
        lexicon=tokens,
        **dict(zip(SPLITS, splits, strict=True)),  # type: ignore[arg-type]
        digest=digest.hexdigest(),
        tokenizer=name,
        notes=(*(one for one in words.notes if UNKNOWN not in one and "unknown words" not in one), note),
        words=words,
        split_subwords=split,
    )


def _chunks(text: str) -> list[str]:
    """Each word, with the space before it."""
    return [f" {word}" for word in text.split()]


def _learned(counts: Counter[str], section: TextSection) -> Any:
    from tokenizers import Tokenizer as Subwords
    from tokenizers.models import BPE as Model
    from tokenizers.trainers import BpeTrainer

    subwords = Subwords(Model())
    trainer = BpeTrainer(
        vocab_size=section.max_vocabulary, min_frequency=section.min_count or 2, show_progress=False
    )
    subwords.train_from_iterator(counts.elements(), trainer)
    return subwords


def _pieces(chunk: str, subwords: Any) -> list[str]:
    """The chunk cut where its tokens start, so that no character is lost, changed or divided."""
    starts = {start for start, _ in subwords.encode(chunk, add_special_tokens=False).offsets[1:]}
    return [chunk[start:stop] for start, stop in pairwise(sorted(starts | {0, len(chunk)}))]


def _spelled(piece: str, known: set[str]) -> Iterator[str]:
    """A piece that the vocabulary lacks, in the longest ones that it has."""
    while piece:
        size = next((size for size in range(min(len(piece), 100), 0, -1) if piece[:size] in known), 0)
        parts: Sequence[str] = [piece[:size]] if size else [*map(byte_token, piece[0].encode())]
        yield from parts
        piece = piece[size or 1 :]
