"""Loading a suite's data."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

from textgan_bench.core.errors import InputError
from textgan_bench.core.sentences import Dataset, Sentences
from textgan_bench.core.suite import Suite
from textgan_bench.text import limits
from textgan_bench.text.assembly import assemble, default_max_length, token_counts, vocabulary_size
from textgan_bench.text.downloads import fetch_files
from textgan_bench.text.encoding import Encoder
from textgan_bench.text.lines import Lines, Tally
from textgan_bench.text.marks import noting_marks
from textgan_bench.text.readers import records
from textgan_bench.text.section import SPLITS, TextSection, text_section
from textgan_bench.text.splits import FEWEST_SENTENCES, also_in, draw_splits
from textgan_bench.text.subwords import BPE, in_subwords, pretrained_tokenizer
from textgan_bench.text.tokenizers import TOKENIZERS, choose_tokenizer, get_tokenizer


def load_dataset(suite: Suite, data_dir: Path | None = None) -> Dataset:
    """The same for every seed and budget. `data_dir` defaults to TEXTGAN_BENCH_DATA, then to a cache."""
    section = text_section(suite)
    name, subwords = section.tokenizer, None
    if name not in (None, BPE, *TOKENIZERS):
        name, subwords = pretrained_tokenizer(str(name), suite.data_folders["tokenizer"])
    paths = fetch_files(suite, data_dir)
    files = {split: Lines(path, getattr(section, split).member) for split, path in paths.items()}
    if name is None or name in TOKENIZERS:
        return _load(section, files)
    # The words are those of the tokenizer that the suite would have had.
    named = [file.data.get("tokenizer") for file in suite.files]
    by_words = next((one for one in reversed(named) if one in list(TOKENIZERS)), None)
    return in_subwords(
        _load(section.model_copy(update={"tokenizer": by_words}), files), section, name, subwords
    )


def _load(section: TextSection, files: dict[str, Lines]) -> Dataset:
    tally = Tally()
    tokenizer = section.tokenizer or choose_tokenizer(
        text for text, _ in records(files["train"], section, "train", Tally())
    )
    encoder = Encoder(get_tokenizer(tokenizer))
    marks: set[str] = set()
    classes: list[str] = []
    splits = {}
    for name, lines in files.items():
        splits[name] = encoder.encode(noting_marks(_texts(lines, section, name, tally, classes), marks))
        if len(splits[name].ids) == 0:
            kept = "that meets the suite's `where`" if section.where else "in it"
            raise InputError(f"{lines} is empty: there is no sentence {kept}.")

    usable, overlap_problem = _without_overlap(splits, section, files, tally)
    if not usable.all():
        splits["train"], classes = _select_rows(splits["train"], usable), list(compress(classes, usable))
    if missing := [name for name in SPLITS if name not in splits]:
        rows = draw_splits(splits["train"], encoder.words, missing, str(files["train"]))
        splits |= {name: _select_rows(splits["train"], chosen) for name, chosen in rows.items()}
        classes = [classes[row] for row in rows["train"]] if classes else []
    labels = sorted(set(classes))
    if len(labels) > limits.CLASSES:
        raise InputError(
            f"{files['train']} has {len(labels):,} classes under {section.label_column!r}, "
            f"and the limit is {limits.CLASSES:,}. Is that the right column?"
        )
    numbers = {label: number for number, label in enumerate(labels)}

    counts = token_counts(splits["train"], len(encoder.words))
    min_count = section.min_count or (1 if tokenizer == "smiles" else None)  # <unk> spoils a whole molecule
    size = vocabulary_size(counts, min_count, section.max_vocabulary)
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
    return replace(
        dataset,
        notes=(*tally.notes(), *_cut_and_unknown(dataset)),
        literal_marks=frozenset(marks),
        untrainable=overlap_problem or _vocabulary_problem(dataset, section, files["train"]),
    )


def _texts(lines: Lines, section: TextSection, split: str, tally: Tally, classes: list[str]) -> Iterator[str]:
    """One file's sentences. The training file's classes are added to `classes`."""
    for text, label in records(lines, section, split, tally):
        if split == "train" and label is not None:
            classes.append(label)
        yield text


def _without_overlap(
    splits: dict[str, Sentences], section: TextSection, files: dict[str, Lines], tally: Tally
) -> tuple[np.ndarray, str | None]:
    """A mask of the training sentences not in a held-out file, and an error message if too few remain."""
    train = splits["train"]
    usable, problem = np.ones(len(train), bool), None
    fewest = 1 if len(splits) == len(SPLITS) else FEWEST_SENTENCES
    # No score is reported on validation text, so less of the training text is given up for it.
    for name, least_share in (("test", 0.1), ("validation", 0.5)):
        if name not in splits:
            continue
        shared = usable & also_in(train, splits[name])
        count = int(shared.sum())
        left = int(usable.sum()) - count
        as_given = section.keep_overlap or (
            section.train.is_published and getattr(section, name).is_published
        )
        if not as_given and left >= max(fewest, least_share * usable.sum()):
            usable &= ~shared
            tally[f"Kept {{n}} sentence{{s}} out of training: also in the {name} split."] = count
        elif count:
            tally[f"The training text has {{n}} sentence{{s}} that the {name} split also has."] = count
            if name == "test" and not as_given:
                problem = (
                    f"Only {left:,} of the {len(train):,} sentences in {files['train']} are not also in the "
                    f"test file {files['test']}, which is too few to train on. Name another test file, leave "
                    "`test` out to have it drawn, or set `keep_overlap: true`."
                )
    return usable, problem


def _select_rows(sentences: Sentences, rows: np.ndarray) -> Sentences:
    """`sentences[rows]` for a mask or for sorted indices, in far less memory."""
    wanted = np.zeros(len(sentences), bool)
    wanted[rows] = True
    return Sentences.from_lengths(
        sentences.ids[np.repeat(wanted, sentences.lengths)], sentences.lengths[rows]
    )


def _unknown_share(dataset: Dataset, split: Sentences) -> float:
    return np.count_nonzero(split.ids >= dataset.vocabulary.size) / max(len(split.ids), 1)


def _cut_and_unknown(dataset: Dataset) -> Iterator[str]:
    """Notes on the sentences that are cut and the words that become unknown."""
    size, max_length = dataset.vocabulary.size, dataset.vocabulary.max_length
    cut = {name: int(np.sum(getattr(dataset, name).lengths >= max_length)) for name in SPLITS}
    if total := sum(cut.values()):
        shares = ", ".join(f"{count:,} {name}" for name, count in cut.items() if count)
        yield (
            f"Cut {total:,} sentence{'' if total == 1 else 's'} ({shares}): max_length is {max_length} "
            "tokens, the end included. --max-length changes it."
        )
    if share := _unknown_share(dataset, dataset.train):
        yield f"Kept {size - 2:,} words; rarer ones, {share:.1%} of the training text, become <unk>."
    if (share := _unknown_share(dataset, dataset.test)) > 0.5:
        yield (
            f"{share:.0%} of the test tokens are unknown words. Use more text or, "
            "for strings that are not words, the tokenizer char."
        )


def _vocabulary_problem(dataset: Dataset, section: TextSection, file: Lines) -> str | None:
    """An error message if the default settings would make most of the text unknown words."""
    if section.model_fields_set & {"tokenizer", "min_count", "max_vocabulary"}:
        return None
    # Even ordinary text has many unknown words in its test split, if the corpus is small.
    for name, most in (("train", 0.5), ("test", 0.8)):
        if (share := _unknown_share(dataset, getattr(dataset, name))) > most:
            return (
                f"{file}: {share:.0%} of the {name} split's tokens would be unknown words. Use more text, or "
                f"--tokenizer char for strings that are not words. To train all the same, give "
                f"--tokenizer {dataset.tokenizer}."
            )
    return None
