"""Loading a suite's data."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from textgan_bench.core.errors import InputError
from textgan_bench.core.sentences import Dataset, Sentences
from textgan_bench.core.suite import Suite
from textgan_bench.text import limits
from textgan_bench.text.assembly import assemble, default_max_length, token_counts, vocabulary_size
from textgan_bench.text.downloads import cache_folder, fetch_files
from textgan_bench.text.lines import Lines
from textgan_bench.text.readers import records
from textgan_bench.text.section import SPLITS, TextSection, is_synthetic, oracle_section, text_section
from textgan_bench.text.splits import draw_splits
from textgan_bench.text.tokenizers import Encoder, default_tokenizer


def load_dataset(suite: Suite, data_dir: Path | None = None) -> Dataset:
    """The same for every seed and budget. `data_dir` defaults to TEXTGAN_BENCH_DATA, then to a cache."""
    if is_synthetic(suite):
        from textgan_bench.tasks.oracle import oracle_dataset

        return oracle_dataset(cache_folder(), oracle_section(suite).sentences)
    section = text_section(suite)
    paths = fetch_files(suite, data_dir)
    return _load(section, {name: Lines(path, getattr(section, name).member) for name, path in paths.items()})


def _load(section: TextSection, files: dict[str, Lines]) -> Dataset:
    notes = []
    tokenizer = section.tokenizer or default_tokenizer(
        text for text, _ in records(files["train"], section, True, Counter())
    )
    if tokenizer == "char" and section.tokenizer is None:
        notes.append("The text has no spaces between its words, so each character is a token.")

    encoder = Encoder(tokenizer)
    dropped: Counter[str] = Counter()
    classes: list[str] = []
    splits = {
        name: _read(lines, section, encoder, dropped, classes if name == "train" else None)
        for name, lines in files.items()
    }
    notes += [f"Dropped {_sentences(count)}: {reason}." for reason, count in dropped.items()]

    if missing := [name for name in SPLITS if name not in splits]:
        rows = draw_splits(splits["train"], encoder.words, missing, str(files["train"]))
        splits |= {name: _taken(splits["train"], chosen) for name, chosen in rows.items()}
        classes = [classes[row] for row in rows["train"]] if classes else []
    labels = sorted(set(classes))
    if len(labels) > limits.CLASSES:
        raise InputError(
            f"{files['train']} has {len(labels):,} classes under {section.label_column!r}, "
            f"and the limit is {limits.CLASSES:,}. Is that the right column?"
        )
    numbers = {label: number for number, label in enumerate(labels)}

    counts = token_counts(splits["train"], len(encoder.words))
    size = vocabulary_size(counts, section.min_count, section.max_vocabulary)
    if size == 0:
        raise InputError(f"No word occurs min_count = {section.min_count} times in {files['train']}.")
    dataset = assemble(
        splits,
        encoder.words,
        counts,
        size=size,
        max_length=section.max_length or default_max_length(splits["train"]),
        tokenizer=tokenizer,
        labels=labels,
        train_labels=np.array([numbers[label] for label in classes], np.int64) if labels else None,
    )
    return replace(dataset, notes=(*notes, *_losses(dataset)))


def _read(
    lines: Lines, section: TextSection, encoder: Encoder, dropped: Counter[str], classes: list[str] | None
) -> Sentences:
    """Encode one file. The training file's classes are added to `classes`."""

    def texts() -> Iterator[str]:
        for text, label in records(lines, section, classes is not None, dropped):
            if classes is not None and label is not None:
                classes.append(label)
            yield text

    sentences = encoder.encode(texts())
    if len(sentences) == 0:
        kept = "that meets the suite's `where`" if section.where else "in it"
        raise InputError(f"{lines} is empty: there is no sentence {kept}.")
    return sentences


def _taken(sentences: Sentences, rows: np.ndarray) -> Sentences:
    """`sentences[rows]` for rising rows, with a byte for each token where that takes 24."""
    wanted = np.zeros(len(sentences), bool)
    wanted[rows] = True
    return Sentences.from_lengths(
        sentences.ids[np.repeat(wanted, sentences.lengths)], sentences.lengths[rows]
    )


def _losses(dataset: Dataset) -> Iterator[str]:
    """What a model does not get to see."""
    size, max_length = dataset.vocabulary.size, dataset.vocabulary.max_length
    cut = {name: int(np.sum(getattr(dataset, name).lengths >= max_length)) for name in SPLITS}
    if total := sum(cut.values()):
        shares = ", ".join(f"{count:,} {name}" for name, count in cut.items() if count)
        yield f"Cut {_sentences(total)} ({shares}): max_length is {max_length} tokens, the end included."
    if share := float(np.mean(dataset.train.ids >= size)):
        yield f"Kept {size - 2:,} words; rarer ones, {share:.1%} of the training text, become <unk>."
    if dataset.tokenizer != "char" and (share := float(np.mean(dataset.test.ids >= size))) > 0.5:
        yield (
            f"{share:.0%} of the test tokens are unknown words. Use more text or, "
            "for strings that are not words, the tokenizer char."
        )


def _sentences(count: int) -> str:
    return f"{count:,} sentence{'' if count == 1 else 's'}"
