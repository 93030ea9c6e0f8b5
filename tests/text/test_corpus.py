import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.text.corpora import AWKWARD, REVIEWS, all_texts, as_text, texts
from textgan_bench.core.sentences import Sentences
from textgan_bench.core.suite import load_suite
from textgan_bench.text.corpus import load_dataset
from textgan_bench.text.splits import draw_splits

SUITES = Path(__file__).parents[1] / "suites"
HELD_OUT = ["validation", "test"]


def sizes(dataset):
    return len(dataset.train), len(dataset.validation), len(dataset.test)


@given(st.lists(st.integers(1, 40), min_size=3, max_size=40).filter(lambda copies: sum(copies) >= 20))
def test_a_draw_is_a_partition_that_keeps_copies_together(copies):
    ids = np.repeat(np.arange(len(copies)), copies)
    words = [str(number) for number in range(len(copies))]
    rows = draw_splits(Sentences.from_lengths(ids, np.ones_like(ids)), words, HELD_OUT, "corpus")
    assert sorted(np.concatenate(list(rows.values()))) == list(range(len(ids)))
    assert sum(len(set(ids[chosen])) for chosen in rows.values()) == len(copies)
    assert all(len(chosen) for chosen in rows.values())
    assert all(len(rows[name]) <= len(ids) // 10 or len(set(ids[rows[name]])) == 1 for name in HELD_OUT)


def test_a_draw_is_a_tenth_and_at_most_ten_thousand(load):
    assert sizes(load("thirty.txt", as_text(REVIEWS[:30]))) == (24, 3, 3)
    many = as_text(f"{number // 400} {number % 400}" for number in range(110_000))
    assert sizes(load("many.txt", many, tokenizer="whitespace")) == (90_000, 10_000, 10_000)


def test_the_draw_ignores_the_order_of_lines(load):
    forward, backward = load("a.txt", as_text(REVIEWS)), load("b.txt", as_text(REVIEWS[::-1]))
    assert texts(forward, forward.test) == texts(backward, backward.test)[::-1]


def test_the_vocabulary_comes_from_the_training_split_alone(load, write):
    held_out = str(write("held.txt", "z z z a\n"))
    dataset = load("a.txt", "b a a\nc b a\n", validation=held_out, test=held_out, min_count=2)
    assert dataset.vocabulary.tokens == ("<end>", "<unk>", "a", "b")
    assert dataset.lexicon[4:] == ("c", "z")
    assert list(dataset.test) == [[5, 5, 5, 2]]
    assert dataset.vocabulary.padded(dataset.train).tolist() == [[3, 2, 2, 0], [1, 3, 2, 0]]
    assert "Cut 2 sentences (1 validation, 1 test)" in dataset.notes[0]


def test_words_seen_once_are_kept_only_where_they_are_much_of_the_text(load):
    varied = load("a.txt", as_text(f"a w{number}" for number in range(30)))
    assert varied.vocabulary.size == 2 + 1 + 24
    usual = load("b.txt", as_text(f"{'a ' * 10}w{number}" for number in range(30)))
    assert usual.vocabulary.tokens[2:] == ("a",)


def test_one_long_line_does_not_lengthen_every_batch(load):
    dataset = load("a.txt", as_text([*REVIEWS, "on " * 5000]))
    assert dataset.vocabulary.max_length == load("b.txt", as_text(REVIEWS)).vocabulary.max_length == 11
    assert max(len(text.split()) for text in all_texts(dataset)) == 5000
    assert dataset.notes[0].startswith("Cut 1 sentence ")


def test_every_setting_that_changes_the_data_changes_the_digest(load):
    changes = [{}, {"max_length": 5}, {"max_vocabulary": 7}, {"min_count": 20}, {"tokenizer": "whitespace"}]
    digests = {load("a.txt", as_text(REVIEWS), **change).digest for change in changes}
    assert len(digests | {load("a.txt", as_text(REVIEWS[1:])).digest}) == 6


def test_literal_markers_are_ordinary_words(load):
    dataset = load("a.txt", as_text(AWKWARD["markers"]))
    assert {"<unk>", "<pad>", "<end>"} <= set(dataset.vocabulary.tokens[2:])
    assert dataset.train.ids.min() == 2


@pytest.mark.parametrize(
    ("name", "tokenizer"), [("arabic", "words"), ("chinese", "char"), ("one-word", "char")]
)
def test_other_scripts_come_through_unchanged(load, name, tokenizer):
    dataset = load("a.txt", as_text(AWKWARD[name]))
    assert dataset.tokenizer == tokenizer
    assert Counter(all_texts(dataset)) == Counter(AWKWARD[name])


def test_molecules_keep_their_rare_atoms(load, write):
    held_out = str(write("held.txt", "CO\n"))
    dataset = load("a.smi", "CCCCCCl\nc1ccccc1\n" * 9 + "C[Se]C\n", validation=held_out, test=held_out)
    assert set(dataset.vocabulary.tokens[2:]) == {"C", "Cl", "c", "1", "[Se]"}


def test_test_sentences_are_kept_out_of_training_with_their_classes(load, write):
    rows = "text,mood\n" + as_text(f"{line.replace(',', '')},{'good' in line}" for line in REVIEWS)
    test = write("test.txt", as_text(line.replace(",", "").upper() for line in REVIEWS[:6]))
    dataset = load("a.csv", rows, test=str(test), label_column="mood")
    assert sizes(dataset) == (38, 4, 6)
    assert len(set(all_texts(dataset))) == 48
    assert "Kept 6 sentences out of training: also in the test split." in dataset.notes
    good = dataset.lexicon.index("good")
    assert dataset.train_labels.tolist() == [int(good in sentence) for sentence in dataset.train]
    assert sizes(load("a.csv", rows, test=str(test), keep_overlap=True)) == (44, 4, 6)


def test_validation_sentences_are_kept_out_of_training(load, write):
    dataset = load("a.txt", as_text(REVIEWS), validation=str(write("held.txt", as_text(REVIEWS[:8]))))
    assert sizes(dataset) == (36, 8, 4)
    dataset = load("a.txt", as_text(REVIEWS), validation=str(write("most.txt", as_text(REVIEWS[:25]))))
    assert sizes(dataset) == (44, 25, 4) and dataset.untrainable is None


def test_loading_text_does_not_import_torch(write):
    code = (
        "import sys; from textgan_bench.core.suite import load_suite\n"
        "from textgan_bench.text import corpus, samples\n"
        "corpus.load_dataset(load_suite(sys.argv[1])); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, write("a.txt", as_text(REVIEWS))], check=True)


def real(suite, shared):
    """Fails where a file is missing, before any download is tried."""
    loaded = load_suite(suite)
    for split in ("train", "test"):
        assert split not in loaded.data or (shared / "data" / loaded.data[split]["file"]).is_file()
    return load_dataset(loaded, shared / "data")


def test_sstb(shared):
    dataset = real("sstb", shared)
    assert (sizes(dataset), dataset.digest[:12]) == ((6920, 872, 1821), "0831ac909859")
    assert len(dataset.lexicon) - 2 == 17_573
    assert dataset.vocabulary.labels == ("negative", "positive")
    assert np.bincount(dataset.train_labels).tolist() == [3310, 3610]
    assert texts(dataset, dataset.train[:1])[0].startswith(
        "the rock is destined to be the 21st century 's new"
    )
    assert dataset.test.lengths.max() == dataset.vocabulary.max_length - 1 == 56
    seen = Counter(dataset.train.ids.tolist())
    assert {token for token, count in seen.items() if count > 1} == set(range(2, dataset.vocabulary.size))


@pytest.mark.parametrize(
    ("suite", "name", "expected", "digest"),
    [
        ("coco", "coco", (9000, 1000, 10_000), "d0a77f6f6809"),
        (SUITES / "happydb-partial.yaml", "happydb-partial", (17_381 - 2 * 1738, 1738, 1738), "249612e94e23"),
        (SUITES / "wmt_news-partial.yaml", "wmt_news-partial", (9000, 1000, 10_000), "a354ac75a9c3"),
    ],
)
def test_the_splits_of_real_corpora_stay_fixed(shared, suite, name, expected, digest):
    dataset = real(suite, shared)
    assert load_suite(suite).name == name
    assert sizes(dataset) == expected
    assert not set(texts(dataset, dataset.validation)) & set(texts(dataset, dataset.train))
    assert dataset.digest[:12] == digest, "stored results would no longer match this suite"
