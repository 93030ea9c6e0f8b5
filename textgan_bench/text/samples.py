"""Reading another tool's samples, and the files that they are scored against."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import cast

from textgan_bench.core.errors import InputError
from textgan_bench.core.metric import cached_on_owner
from textgan_bench.core.sentences import END, Dataset, Sentences
from textgan_bench.text.assembly import assemble, token_counts
from textgan_bench.text.encoding import Encoder
from textgan_bench.text.layout import all_quoted, between_separators, single_spaced, unquoted
from textgan_bench.text.lines import Lines, Tally
from textgan_bench.text.marks import MarkRemover, noting_marks
from textgan_bench.text.readers import QUOTES_NOTE, format_of, plain_sentences, table_rows
from textgan_bench.text.resplitting import suite_tokenizer
from textgan_bench.text.splits import also_in
from textgan_bench.text.subwords import BPE
from textgan_bench.text.tables import DEFAULT_COLUMN, Columns, Row
from textgan_bench.text.tokenizers import choose_tokenizer, get_tokenizer

type Texts = str | PathLike[str] | Sequence[str]  # a file, or the sentences themselves
type References = Texts | Sequence[PathLike[str]]  # several files are joined

log = logging.getLogger(__name__)


def read_samples(samples: Texts, dataset: Dataset, columns: Sequence[str] = ()) -> tuple[Sentences, Dataset]:
    """The samples in the dataset's ids, and the dataset with their unseen words added to its lexicon."""
    words = dataset.words or dataset
    without_marks = MarkRemover(words)
    read = read_words(map(without_marks, sample_texts(samples, words, columns)), dataset)
    if marks := without_marks.removed:
        log.info("%s: these marks are not scored as words: %s", name_of(samples, "samples"), " ".join(marks))
    return read


def read_words(texts: Iterable[str], dataset: Dataset) -> tuple[Sentences, Dataset]:
    """As `read_samples`, for strings with no marks. A dataset of subwords gives way to its words."""
    words = dataset.words or dataset
    # References with no validation split are not a suite's: their tokenizer is applied exactly as named.
    exact = get_tokenizer(words.tokenizer or "whitespace")
    encoder = Encoder(_suite_tokenizer(words, exact) if len(words.validation) else exact, words.lexicon)
    if encoder.ids[END] == words.vocabulary.end:  # no text stands for the end symbol
        del encoder.ids[END]
    sentences = encoder.encode(texts)
    return sentences, replace(
        words, lexicon=tuple(encoder.words), digest=dataset.digest, tokenizer=dataset.tokenizer
    )


_suite_tokenizer = cached_on_owner(suite_tokenizer)  # a model's samples are read many times


def model_tokens(texts: Sequence[str], dataset: Dataset) -> Sentences:
    """Strings in the ids that a model of the dataset reads. Words that it lacks are unknown."""
    vocabulary, texts = dataset.vocabulary, _strings(texts)
    if dataset.tokenizer is None:  # it was never raw text, so there are only tokens between spaces
        ids = {token: id for id, token in enumerate(vocabulary.tokens) if id != vocabulary.end}
        rows = [
            [ids.get(word, ids.get(word.lower(), vocabulary.unknown)) for word in text.split()]
            for text in texts
        ]
        for text, row in zip(texts, rows, strict=True):
            if None in row:
                raise ValueError(f"{text[:80]!r} is not made of this task's tokens")
        return Sentences.from_lists(cast(list[list[int]], rows))
    sentences, words = read_words(texts, dataset)
    split = dataset.split_subwords
    return split(words.decode(sentences)) if split else vocabulary.restricted(sentences)


def sample_texts(samples: Texts, dataset: Dataset, columns: Sequence[str] = ()) -> list[str]:
    """One string for each sample.

    A table's text is in the first of `columns` that it has, else in `text`, else in its only column.
    """
    name, tally = name_of(samples, "samples"), Tally()
    if isinstance(samples, str | PathLike):
        texts = _file_samples(_lines(samples), dataset, columns, tally)
    else:
        texts = _strings(samples)
    if not texts:
        raise InputError(f"{name} is empty.")
    for note in tally.notes():
        log.info("%s: %s", name, note)
    return texts


def dataset_from_files(
    test: References, train: References | None, tokenizer: str | None = None, columns: Sequence[str] = ()
) -> Dataset:
    """A dataset from `--test` and `--train`. Every sentence and word is kept, and no split is drawn."""
    tally = Tally()
    if tokenizer == BPE or "/" in (tokenizer or ""):
        raise InputError(
            f"Samples are scored as words, so --tokenizer {tokenizer} needs a suite to belong to."
        )
    tokenizer = tokenizer or choose_tokenizer(_references(test, columns, Tally()))
    encoder = Encoder(get_tokenizer(tokenizer))
    marks: set[str] = set()
    splits = dict.fromkeys(("train", "validation"), Sentences.from_lists([]))
    for split, source in (("train", train), ("test", test)):
        if source is not None:
            splits[split] = encoder.encode(noting_marks(_references(source, columns, tally), marks))
            if len(splits[split]) == 0:
                raise InputError(f"{name_of(source, f'{split} sentences')} is empty.")
    dataset = assemble(
        splits,
        encoder.words,
        token_counts(splits["train"], len(encoder.words)),
        size=len(encoder.words),
        max_length=max(int(sentences.lengths.max(initial=0)) for sentences in splits.values()) + 1,
        tokenizer=tokenizer,
    )
    note = (
        f"The training text has {{n}} of the {len(dataset.test):,} test sentences, which flatters the scores."
    )
    tally[note] = int(also_in(dataset.test, dataset.train).sum())
    return replace(dataset, notes=tuple(tally.notes()), literal_marks=frozenset(marks))


def check_column(column: str, sources: Sequence[References | None]) -> None:
    """Refuse a column that none of the files has."""
    if not any(has_column(lines.path, column) for source in sources for lines in _files(source)):
        for lines in (lines for source in sources for lines in _files(source) if format_of(lines) != "text"):
            _first_row(lines, column)  # its error names the columns that there are
        raise InputError(
            f"No file has the column {column!r}: plain text has none. "
            "End a table's name in .csv, .tsv, .json or .jsonl."
        )


def has_column(path: str | PathLike[str], column: str) -> bool:
    lines = _lines(path)
    if format_of(lines) != "text":
        with suppress(InputError):
            _first_row(lines, column)
            return True
    return False


def _first_row(lines: Lines, column: str) -> Row | None:
    return next(table_rows(lines, format_of(lines), Columns(column), Tally()), None)


def name_of(source: References, content: str) -> str:
    return " and ".join(map(str, _files(source))) or f"The list of {content}"


def _lines(path: str | PathLike[str]) -> Lines:
    return Lines(Path(path).expanduser())


def _files(source: References | None) -> list[Lines]:
    """The files that a source names. Empty if it is a list of sentences."""
    if isinstance(source, str | PathLike):
        return [_lines(source)]
    if source is not None and all(isinstance(item, PathLike) for item in source):
        return [_lines(path) for path in source]
    return []


def _strings(source: Sequence[object]) -> list[str]:
    for number, text in enumerate(source, 1):
        if not isinstance(text, str):
            raise InputError(f"Sentence {number} is {type(text).__name__}, not a string.")
    return list(map(str, source))


def _cells(lines: Lines, columns: Sequence[str], tally: Tally) -> Iterator[str]:
    rows = table_rows(
        lines, format_of(lines), Columns(preferred=(*columns, DEFAULT_COLUMN), in_every_item=True), tally
    )
    return (text for _, (text,) in rows)


def _references(source: References, columns: Sequence[str], tally: Tally) -> Iterator[str]:
    files = _files(source)
    if not files and not isinstance(source, PathLike):
        return filter(str.strip, _strings(source))
    texts = (
        plain_sentences(lines, tally) if format_of(lines) == "text" else _cells(lines, columns, tally)
        for lines in files
    )
    return filter(str.strip, chain.from_iterable(texts))


def _file_samples(file: Lines, dataset: Dataset, columns: Sequence[str], tally: Tally) -> list[str]:
    kind = format_of(file)
    texts = list(file if kind == "text" else _cells(file, columns, tally))
    if kind in ("json", "jsonl"):
        return texts
    if kind == "text":
        filled = sum(1 for text in texts if text.strip())
        if all_quoted(texts) and not _may_all_be_dialogue(filled, dataset):
            texts = [unquoted(text) for text in texts]
            tally[QUOTES_NOTE] = filled
        real_length = fmean(map(len, dataset.decode(dataset.test.evenly(1000))))
        separated = between_separators(texts, MarkRemover(dataset).ends_a_sample, real_length, str(file))
        if separated is not None:
            tally["Read {n} sample{s} between separator lines."] = len(separated)
            return separated
    samples = single_spaced(texts)
    tally["Left out {n} blank line{s} after samples."] = len(texts) - len(samples)
    return samples


def _may_all_be_dialogue(count: int, dataset: Dataset) -> bool:
    """Whether `count` real sentences could plausibly all open with a quotation mark."""
    test = dataset.test
    first_tokens = test.ids[test.offsets[:-1][test.lengths > 0]].tolist()
    quoted = sum(dataset.lexicon[token].startswith(('"', "``")) for token in first_tokens)
    return (quoted / max(len(first_tokens), 1)) ** count > 0.01
