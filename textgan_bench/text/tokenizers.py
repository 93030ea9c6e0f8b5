"""Text to token ids. Corpora, references and samples all pass through here."""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import Any
from unicodedata import name, normalize

import numpy as np

from textgan_bench.core.errors import InputError, unknown
from textgan_bench.core.sentences import Sentences
from textgan_bench.text import limits

_MARKER = "<(?:unk|pad|end)>"
_CHARACTER = re.compile(f"{_MARKER}|.")
_KEPT_WHOLE = re.compile(rf"{_MARKER}|(?<!\S)''(?!\S)")
_CLOSERS = "])}>\"'»”’"
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")


class _Memo(dict):
    """Like functools.cache, but a hit is a bare dictionary look-up, which `map` makes without Python code."""

    def __init__(self, compute: Callable[[str], Any]) -> None:
        self.compute = compute

    def __missing__(self, key: str) -> Any:
        if len(self) >= limits.DISTINCT_WORDS:
            raise InputError(
                f"The text has more than {limits.DISTINCT_WORDS:,} different words, which is the limit. "
                "For strings that are not words, use the tokenizer char."
            )
        self[key] = value = self.compute(key)
        return value


class Encoder:
    """Numbers tokens as they appear, after the `known` ones. Of two that read alike, the later wins."""

    def __init__(self, tokenizer: str, known: Sequence[str] = ()) -> None:
        ways = {"nltk": self._nltk, "whitespace": self._whitespace, "char": self._characters}
        if tokenizer not in ways:
            raise unknown("tokenizer", tokenizer, ways)
        self._ids_of = ways[tokenizer]
        self.words = list(known)
        self.ids = _Memo(self._add)
        self.ids.update((word, number) for number, word in enumerate(known))
        self._inner = _Memo(lambda piece: self._piece(piece, first=False, last=False))
        self._last = _Memo(lambda piece: self._piece(piece, first=False, last=True))
        self._first = _Memo(lambda piece: self._piece(piece, first=True, last=False))

    def encode(self, texts: Iterable[str]) -> Sentences:
        ids, offsets = array("i"), array("q", [0])
        for text in texts:
            ids.extend(self._ids_of(text))
            offsets.append(len(ids))
        return Sentences(np.frombuffer(ids, np.int32), np.frombuffer(offsets, np.int64))

    def _add(self, word: str) -> int:
        self.words.append(word)
        return len(self.words) - 1

    def _whitespace(self, text: str) -> Iterator[int]:
        return map(self.ids.__getitem__, chunks_of(text))

    def _characters(self, text: str) -> Iterator[int]:
        """Case is kept: in a molecule, C and c are different atoms."""
        return map(self.ids.__getitem__, _CHARACTER.findall(" ".join(normalize("NFC", text).split())))

    def _nltk(self, text: str) -> Iterable[int]:
        """NLTK's rules stop at a space, except at a line's two ends, so each piece is split only once."""
        chunks = chunks_of(text)
        tail = len(chunks) - 1
        while tail > 0 and not chunks[tail].strip(_CLOSERS):  # a full stop before these still ends the line
            tail -= 1
        if tail <= 0:
            return self._piece(" ".join(chunks), first=True, last=True)
        return chain(
            self._first[chunks[0]],
            chain.from_iterable(map(self._inner.__getitem__, chunks[1:tail])),
            self._last[" ".join(chunks[tail:])],
        )

    def _piece(self, piece: str, first: bool, last: bool) -> tuple[int, ...]:
        return tuple(self.ids[token] for token in _nltk_tokens(piece, first, last))


def chunks_of(text: str) -> list[str]:
    return normalize("NFC", text.lower()).split()


@cache
def _nltk_tokenizer() -> Any:
    from nltk.tokenize import NLTKWordTokenizer

    return NLTKWordTokenizer()


def _nltk_tokens(piece: str, first: bool, last: bool) -> list[str]:
    """The piece is in lower case, which frees X to stand for a neighbour and K for what must stay whole."""
    tokenizer = _nltk_tokenizer()
    if piece.isalnum() and not any(rule.search(f"{piece} ") for rule in tokenizer.CONTRACTIONS2):
        return [piece]
    whole = iter(_KEPT_WHOLE.findall(piece))
    masked = _KEPT_WHOLE.sub("<K>", piece)
    tokens = tokenizer.tokenize(("" if first else "X ") + masked + ("" if last else " X"))
    spaced = re.sub("< K >", lambda _: next(whole), " ".join(tokens))
    return [token for token in spaced.split() if token != "X"]


def default_tokenizer(texts: Iterable[str]) -> str:
    """NLTK's, unless most letters of the first sentences are of scripts with no spaces between words."""
    letters = [character for text in islice(texts, 500) for character in text[:200] if character.isalpha()]
    unspaced = sum(name(letter, "").startswith(_UNSPACED_SCRIPTS) for letter in letters)
    return "char" if 2 * unspaced > len(letters) else "nltk"
