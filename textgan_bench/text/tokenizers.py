"""The tokenizers, and the choice of one for a text that names none."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any
from unicodedata import normalize

import regex

from textgan_bench.core.errors import unknown
from textgan_bench.core.sentences import UNKNOWN

SENTENCES_TO_CHOOSE_BY = 5_000

# Other ways to type a character, each with the plain one. Invisible characters have none.
TYPOGRAPHY: dict[int, str] = {
    ord(character): plain
    for characters, plain in [
        ("‘’‚‛ʼ´′", "'"),
        ("“”„‟«»″", '"'),
        ("‐‑‒–−", "-"),
        ("—―", "--"),
        ("…", "..."),
        ("\xad\u200b\u200e\u200f\u2060\ufe0e\ufe0f\ufeff", ""),
    ]
    for character in characters
} | {
    code: normalize("NFKC", chr(code))
    for code in (*range(0xFB00, 0xFB07), *range(0xFF10, 0xFF5B))  # ligatures and full-width forms
    if chr(code).isalnum()
}

_UNSPACED_SCRIPTS = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"\u3001-\u303f\u30fb\u30fc\uff01-\uff9f]"  # their punctuation
)
_UNSPACED = regex.compile(_UNSPACED_SCRIPTS)
_SPACE_BESIDE_UNSPACED = regex.compile(f"(?<={_UNSPACED_SCRIPTS}) | (?={_UNSPACED_SCRIPTS})")

_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}\u200c\u200d]--{_UNSPACED_SCRIPTS}]"
_CLITIC = "s|re|ve|ll|d|m"
_WORD_OR_MARK = regex.compile(
    rf"""
    </?[a-z]{{1,8}}> | <\|[a-z_]{{1,20}}\|>
    | (?:n't|'(?:{_CLITIC})) (?!{_LETTER})
    | {_LETTER}++ (?: (?:[-_] | (?<=\d)[.,:](?=\d)) {_LETTER}++ )*+
    | \.+ | -+ | @+ | \#+
    | [\U0001f1e6-\U0001f1ff]{{1,2}}  # a flag; the rule below takes quadratic time on a row of them
    | (?=\S)\X  # one character as a reader sees it, such as an emoji with its joiners
    """,
    regex.V1 | regex.VERBOSE,
)
_NEGATION = re.compile(r"(?<=\w)(?=n't\b)")
_SPACED_APOSTROPHE = re.compile(rf"(?<=\w) ['’] ?(?=(?:{_CLITIC}|t)\b)")

_SYMBOL = "<(?:unk|pad|end)>"
_CHARACTER = re.compile(f"{_SYMBOL}|.")
_ATOM = re.compile(rf"{_SYMBOL}|\[[^\[\]\s]+\]|Cl|Br|%\d\d|\S")
_SMILES = re.compile(r"(?=[A-Za-z\[*])(?:\[[^\[\]]+\]|Cl|Br|[BCNOPSFIbcnops\d()=#$:/\\.%*+-])++")

_KEPT_FROM_NLTK = re.compile(rf"{_SYMBOL}|(?<!\S)''(?!\S)")
_CLOSERS = "])}>\"'»”’"
_LINE_EDGE = "\n"


@dataclass(frozen=True)
class Tokenizer:
    """Splits a line into chunks, then each chunk into tokens. The slow step runs once per distinct chunk."""

    chunks: Callable[[str], Sequence[str]]
    split: Callable[[str], Sequence[str]] = lambda chunk: (chunk,)
    separator: str = " "  # printed between tokens

    def tokens(self, text: str) -> list[str]:
        return [token for chunk in self.chunks(text) for token in self.split(chunk)]


def between_spaces(text: str) -> list[str]:
    return normalize("NFC", text.lower()).split()


def _word_chunks(text: str) -> list[str]:
    """Split at spaces, after rejoining contractions that were tokenised as `don ' t` or `don 't`."""
    if "'" in text or "’" in text:
        text = _SPACED_APOSTROPHE.sub("'", " ".join(text.lower().split()))
    return between_spaces(text)


def words_and_marks(chunk: str) -> list[str]:
    if chunk.isascii() and chunk.isalnum():
        return [chunk]
    plain = chunk.translate(TYPOGRAPHY).replace("`", "'").replace("''", '"')
    return _WORD_OR_MARK.findall(_NEGATION.sub(" ", normalize("NFC", plain)))


def _mixed_tokens(chunk: str) -> list[str]:
    """As `words_and_marks`, with a space after each token of a spaced script, since none is printed."""
    return [
        token if token in (UNKNOWN, "_") or _UNSPACED.match(token) else f"{token} "
        for token in words_and_marks(chunk)
    ]


def _characters(text: str) -> list[str]:
    text = " ".join(normalize("NFC", text).split())
    if not text.isascii():
        text = _SPACE_BESIDE_UNSPACED.sub("", text).replace("’", "'")
    return _CHARACTER.findall(text)


def _nltk_chunks(text: str) -> list[str]:
    """NLTK's rules stop at a space except at a line's two ends, so the chunks there are marked."""
    chunks = between_spaces(text)
    if not chunks:
        return chunks
    last = len(chunks) - 1
    while last > 0 and not chunks[last].strip(_CLOSERS):  # a full stop before these still ends the line
        last -= 1
    chunks[last:] = [" ".join(chunks[last:]) + _LINE_EDGE]
    chunks[0] = _LINE_EDGE + chunks[0]
    return chunks


@cache
def _nltk_tokenizer() -> Any:
    from nltk.tokenize import NLTKWordTokenizer

    return NLTKWordTokenizer()


def nltk_tokens(chunk: str) -> list[str]:
    """NLTK's tokens for one lower-case chunk."""
    # Capitals are free as placeholders: X for a neighbouring word, and K for what must stay whole.
    tokenizer, text = _nltk_tokenizer(), chunk.strip(_LINE_EDGE)
    if text.isalnum() and not any(rule.search(f"{text} ") for rule in tokenizer.CONTRACTIONS2):
        return [text]
    whole = iter(_KEPT_FROM_NLTK.findall(text))
    before = "" if chunk.startswith(_LINE_EDGE) else "X "
    after = "" if chunk.endswith(_LINE_EDGE) else " X"
    tokens = tokenizer.tokenize(before + _KEPT_FROM_NLTK.sub("<K>", text) + after)
    spaced = re.sub("< K >", lambda _: next(whole), " ".join(tokens))
    return [token for token in spaced.split() if token != "X"]


TOKENIZERS = {
    "words": Tokenizer(_word_chunks, words_and_marks),
    "mixed": Tokenizer(_word_chunks, _mixed_tokens, separator=""),
    "nltk": Tokenizer(_nltk_chunks, nltk_tokens),
    "whitespace": Tokenizer(between_spaces),
    "char": Tokenizer(_characters, separator=""),
    "smiles": Tokenizer(_ATOM.findall, separator=""),
}


def get_tokenizer(name: str) -> Tokenizer:
    if name not in TOKENIZERS:
        raise unknown("tokenizer", name, TOKENIZERS)
    return TOKENIZERS[name]


def is_smiles(text: str) -> bool:
    return _SMILES.fullmatch("".join(text.split())) is not None


def choose_tokenizer(real_text: Iterable[str]) -> str:
    """The name of the tokenizer that suits the first sentences of the real text."""
    texts = [text[:200] for text in islice(real_text, SENTENCES_TO_CHOOSE_BY)]
    joined = " ".join(texts)
    if "C" in joined and sum(map(is_smiles, texts)) >= 0.9 * len(texts):
        return "smiles"
    if not joined.isascii():
        letters = "".join(filter(str.isalpha, joined))
        unspaced = len(_UNSPACED.findall(letters))
        if 2 * unspaced > len(letters):
            return "char" if unspaced == len(letters) else "mixed"
    if _is_list_of_names(texts):
        return "char"
    return "words"


def _is_list_of_names(texts: Sequence[str]) -> bool:
    """Nearly every line is one word, or there are many short lines whose words seldom come back."""
    lines = [between_spaces(text) for text in texts]
    if sum(len(line) == 1 for line in lines) >= 0.9 * len(lines):
        return True
    words = [word for line in lines for word in line]
    return len(lines) >= 20 and len(words) <= 3 * len(lines) and len(set(words)) > 0.7 * len(words)
