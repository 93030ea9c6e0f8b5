"""Splitting raw samples as a suite's text was split, where its tokenizer alone would not."""

import re
from collections.abc import Callable, Sequence
from string import punctuation

from textgan_bench.core.sentences import Dataset
from textgan_bench.text.assembly import token_counts
from textgan_bench.text.tokenizers import (
    TYPOGRAPHY,
    Tokenizer,
    between_spaces,
    nltk_tokens,
    words_and_marks,
)

_RUN = re.compile(r"\w+|[^\w\s]+")
_ONE_TOKEN = re.compile(r"(?:[\w'/&+=-]|[.,:](?=\w))+|(?:\w\.){2,}|``|<\w+>")
_STOPS = tuple(".,!?;:।")


def suite_tokenizer(dataset: Dataset, base: Tokenizer) -> Tokenizer:
    """`base`, extended to split raw text as the dataset's text was split. Known tokens stay whole."""
    if dataset.tokenizer not in ("nltk", "whitespace"):
        return base
    known = set(dataset.lexicon)
    characters = set("".join(known))
    typography = {code: plain for code, plain in TYPOGRAPHY.items() if chr(code) not in characters}
    if dataset.tokenizer == "whitespace":
        split = _as_tokenised(dataset, known) or base.split
        return Tokenizer(lambda text: between_spaces(text.translate(typography)), split)

    vocabulary = set(dataset.vocabulary.tokens)

    def chunks(text: str) -> Sequence[str]:
        """A line of a model's tokens stays as it is: NLTK would split some of its own tokens again."""
        text = text.translate(typography)
        return tokens if vocabulary.issuperset(tokens := between_spaces(text)) else base.chunks(text)

    return Tokenizer(chunks, lambda chunk: [chunk] if chunk in known else _treebank_tokens(chunk, known))


def _as_tokenised(dataset: Dataset, known: set[str]) -> Callable[[str], Sequence[str]] | None:
    """A function that splits a chunk as the corpus was pre-tokenised. None if the corpus is raw text."""
    counts = token_counts(dataset.train, len(dataset.lexicon)).tolist()

    def tokens_that(condition: Callable[[str], bool]) -> int:
        return sum(count for word, count in zip(dataset.lexicon, counts, strict=True) if condition(word))

    if 2 * tokens_that(lambda word: len(word) == 1 and not word.isascii()) > sum(counts):  # spaced Chinese
        return lambda chunk: [chunk] if chunk in known else words_and_marks(chunk)
    if 2 * tokens_that(_STOPS.__contains__) <= tokens_that(lambda word: word.endswith(_STOPS)):
        return None
    # Corpora have `do n't`, as the Penn Treebank does, or `don ' t`, split at every mark.
    words = dataset.lexicon[2:]
    at_every_mark = "'" in known and sum(not _RUN.fullmatch(word) for word in words) <= len(words) / 1000
    quotes = {} if "``" in known else {"``": '"', "''": '"'}

    def split(chunk: str) -> Sequence[str]:
        if chunk in known:
            return [chunk]
        if at_every_mark:
            runs = _RUN.findall(chunk)
            return [token for run in runs for token in ([run] if run in known else words_and_marks(run))]
        tokens = [quotes.get(token, token) for token in _treebank_tokens(chunk, known)]
        marks = [token for token in tokens if token[0] in punctuation or token == "n't"]
        # The real text does not show how a mark is split unless it has that mark.
        return [chunk] if marks and known.isdisjoint(marks) else tokens

    return split


def _treebank_tokens(chunk: str, known: set[str]) -> list[str]:
    """NLTK's tokens, with a full stop or an emoji split off those that the real text lacks."""
    return [
        part
        for token in nltk_tokens(chunk)
        for part in ([token] if token in known or _ONE_TOKEN.fullmatch(token) else words_and_marks(token))
    ]
