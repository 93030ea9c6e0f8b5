from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.tokenize.treebank import TreebankWordDetokenizer

from tests.text.corpora import texts
from textgan_bench.core.errors import InputError
from textgan_bench.core.sentences import Sentences
from textgan_bench.core.suite import load_suite
from textgan_bench.text.corpus import load_dataset
from textgan_bench.text.samples import dataset_from_files, read_samples
from textgan_bench.text.tokenizers import TOKENIZERS


def test_references_are_kept_whole(write):
    dataset = dataset_from_files(write("test.txt", "\ufeffA b.\r\n\r\nA b.\r\n"), ["c " * 500], "nltk")
    assert texts(dataset, dataset.test) == ["a b .", "a b ."]
    assert dataset.vocabulary.tokens == dataset.lexicon == ("<end>", "<unk>", "c", ".", "a", "b")
    assert (dataset.vocabulary.max_length, len(dataset.train), len(dataset.validation)) == (501, 1, 0)
    assert len(dataset_from_files(["a"], None, "char").train) == 0


def test_references_without_spaces_are_split_into_characters_by_default():
    assert dataset_from_files(["我喜欢苹果。"], None).test.lengths.tolist() == [6]
    assert dataset_from_files(["I like apples."], None).test.lengths.tolist() == [4]


def test_samples_are_split_like_the_references(write):
    dataset = dataset_from_files(["A b."], None, "nltk")
    samples, extended = read_samples(
        write("samples.txt", "\ufeffa B.\r\n\r\nnew <unk> old\r\n \r\n\r\n"), dataset
    )
    assert list(samples) == [*dataset.test, [], [5, 1, 6]]
    assert extended.lexicon == (*dataset.lexicon, "new", "old")
    assert extended.vocabulary == dataset.vocabulary


def test_empty_samples_in_a_list_all_count():
    assert list(read_samples(["a", "", ""], dataset_from_files(["a"], None, "nltk"))[0]) == [[2], [], []]


def test_a_literal_unk_in_the_corpus_is_that_word():
    dataset = dataset_from_files(["<unk> <end>"], None, "nltk")
    assert list(read_samples(["<unk> <end>"], dataset)[0]) == list(dataset.test) == [[3, 2]]


def as_a_suites(dataset):
    return replace(dataset, train=dataset.test, validation=dataset.test)


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@given(st.lists(st.lists(st.integers(0, 99), max_size=6), min_size=1, max_size=4))
def test_a_models_own_samples_are_read_back_unchanged(tokenizer, rows):
    dataset = as_a_suites(dataset_from_files(["The U.K. said \"can't\", 'em... etc. (ok)."], None, tokenizer))
    vocabulary = dataset.vocabulary
    writable = [number for number, token in enumerate(vocabulary.tokens) if number and token != " "]
    written = Sentences.from_lists([[writable[pick % len(writable)] for pick in row] for row in rows])
    assert list(read_samples(vocabulary.decode(written), dataset)[0]) == list(written)


def read(samples, dataset):
    sentences, extended = read_samples(samples, dataset)
    return texts(extended, sentences)


@pytest.mark.parametrize(
    ("tokenizer", "real", "expected"),
    [
        (
            "whitespace",
            "`` it 's mr. li , '' i say . i do n't",
            "`` mr. li does n't , '' bo 's cat 🐈 says . ok .",
        ),
        ("whitespace", '" it \' s mr . li ," i say .', "\" mr . li doesn ' t ,\" bo ' s cat 🐈 says . ok ."),
        ("nltk", "\"It's Mr. Li,\" I say. I don't.", "`` mr. li does n't , '' bo 's cat 🐈 says . ok ."),
        ("whitespace", "It's raw, not tokenised.", "\"mr. li doesn't,\" bo's cat🐈 says. ok."),
    ],
)
def test_raw_samples_are_split_as_a_suites_text_was(tokenizer, real, expected):
    dataset = as_a_suites(dataset_from_files([real], None, tokenizer))
    assert read(["“Mr. Li doesn’t,” Bo’s cat🐈 says. OK."], dataset) == [expected]


def test_chinese_is_split_as_a_suite_of_spaced_characters_was():
    assert read(["山月明", "山 月"], as_a_suites(dataset_from_files(["明 月 松"], None, "whitespace"))) == [
        "山 月 明",
        "山 月",
    ]


def test_a_tokenizer_named_for_plain_references_is_applied_exactly():
    assert read(["a, b."], dataset_from_files(["a , b ."], None, "whitespace")) == ["a, b."]
    assert read(["a etc."], dataset_from_files(["a etc. b"], None, "nltk")) == ["a etc ."]


def test_a_sample_is_split_alike_whatever_the_other_samples():
    dataset = as_a_suites(dataset_from_files(["a etc. b"], None, "nltk"))
    assert read(["a etc.", "new word"], dataset)[:1] == read(["a etc."], dataset)


def test_raw_text_gets_the_treebanks_tokens(shared):
    dataset = load_dataset(load_suite("sstb"), shared / "data")
    tokenised = texts(dataset, dataset.validation)
    raw = [TreebankWordDetokenizer().detokenize(line.split()) for line in tokenised]
    assert sum(map(str.__ne__, raw, tokenised, strict=True)) > 800
    assert sum(map(str.__ne__, read(raw, dataset), tokenised, strict=True)) < 5


def test_empty_and_missing_files(write, tmp_path):
    with pytest.raises(InputError, match=r"blank\.txt is empty"):
        read_samples(write("blank.txt", "\n \n"), dataset_from_files(["a"], None, "nltk"))
    with pytest.raises(InputError, match=r"blank\.txt is empty"):
        dataset_from_files(["a"], tmp_path / "blank.txt", "nltk")
    with pytest.raises(InputError, match="There is no file"):
        dataset_from_files(tmp_path / "absent.txt", None, "nltk")
