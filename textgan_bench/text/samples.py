"""Reading another tool's samples, and the files that they are scored against."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from textgan_bench.core.errors import InputError
from textgan_bench.core.sentences import END, Dataset, Sentences, Vocabulary
from textgan_bench.text.assembly import assemble, token_counts
from textgan_bench.text.lines import Lines
from textgan_bench.text.readers import format_of
from textgan_bench.text.tables import DEFAULT_COLUMN, delimited_rows, json_rows
from textgan_bench.text.tokenizers import Encoder, chunks_of, default_tokenizer

Texts = Path | Sequence[str]


def read_samples(samples: Texts, dataset: Dataset, tokenizer: str | None = None) -> tuple[Sentences, Dataset]:
    """The samples in the dataset's ids, and the dataset with their unseen words added to its lexicon."""
    texts = list(_texts(samples))
    while _is_file(samples) and texts and not texts[-1].strip():
        texts.pop()
    name = _name(samples, "samples")
    if not texts:
        raise InputError(f"{name} is empty.")
    if not dataset.vocabulary.has_end:
        return _token_ids(texts, dataset.vocabulary, name), dataset
    if tokenizer not in (None, dataset.tokenizer):
        raise InputError(
            f"The references were split with the tokenizer {dataset.tokenizer}, so the samples cannot be "
            f"split with {tokenizer}. Load the suite with the same one."
        )
    already_split = dataset.tokenizer == "nltk" and _only_tokens(texts, dataset.vocabulary)
    encoder = Encoder("whitespace" if already_split else dataset.tokenizer, dataset.lexicon)
    if encoder.ids[END] == dataset.vocabulary.end:  # no text stands for the end symbol
        del encoder.ids[END]
    sentences = encoder.encode(texts)
    return sentences, replace(dataset, lexicon=tuple(encoder.words))


def dataset_from_files(test: Texts, train: Texts | None, tokenizer: str | None = None) -> Dataset:
    """References as they are: every sentence and word is kept, and nothing is cut or split."""
    tokenizer = tokenizer or default_tokenizer(_texts(test))
    encoder = Encoder(tokenizer)
    splits = dict.fromkeys(("train", "validation"), Sentences.from_lists([]))
    for split, source in (("train", train), ("test", test)):
        if source is not None:
            splits[split] = encoder.encode(text for text in _texts(source) if text.strip())
            if len(splits[split]) == 0:
                raise InputError(f"{_name(source, f'{split} sentences')} is empty.")
    return assemble(
        splits,
        encoder.words,
        token_counts(splits["train"], len(encoder.words)),
        size=len(encoder.words),
        max_length=max(int(sentences.lengths.max(initial=0)) for sentences in splits.values()) + 1,
        tokenizer=tokenizer,
    )


def _is_file(source: Texts) -> bool:
    return isinstance(source, str | PathLike)


def _name(source: Texts, content: str) -> str:
    return str(source) if _is_file(source) else f"The list of {content}"


def _texts(source: Texts) -> Iterable[str]:
    if not isinstance(source, str | PathLike):
        texts = list(source)
        for number, text in enumerate(texts, 1):
            if not isinstance(text, str):
                raise InputError(f"Sentence {number} is {type(text).__name__}, not a string.")
        return texts
    lines = Lines(Path(source).expanduser())
    if (kind := format_of(lines)) == "text":
        return lines
    rows = (json_rows if kind == "jsonl" else delimited_rows)(lines, [DEFAULT_COLUMN])
    return (text for _, (text,) in rows)


def _only_tokens(texts: Sequence[str], vocabulary: Vocabulary) -> bool:
    """Whether a model with this vocabulary wrote them. NLTK would split some of its own tokens again."""
    tokens = set(vocabulary.tokens)
    return all(tokens.issuperset(chunks_of(text)) for text in texts)


def _token_ids(texts: Sequence[str], vocabulary: Vocabulary, name: str) -> Sentences:
    ids = {token: number for number, token in enumerate(vocabulary.tokens)}
    rows = []
    for number, text in enumerate(texts, 1):
        tokens = text.replace(",", " ").split()
        if not tokens:
            continue
        if wrong := [token for token in tokens if token not in ids]:
            raise InputError(
                f"{name}, line {number}: {wrong[0][:40]!r} is not a token id. "
                f"On the synthetic test a sample is made of whole numbers from 0 to {vocabulary.size - 1}."
            )
        if len(tokens) != vocabulary.max_length:
            raise InputError(
                f"{name}, line {number}: {len(tokens)} token ids. "
                f"On the synthetic test every sample has {vocabulary.max_length}."
            )
        rows.append([ids[token] for token in tokens])
    if not rows:
        raise InputError(f"{name} holds no token ids.")
    return Sentences.from_lists(rows)
