import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.text.corpora import texts
from textgan_bench.core.errors import InputError
from textgan_bench.core.sentences import Dataset, Sentences, Vocabulary
from textgan_bench.text.samples import dataset_from_files, read_samples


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
        write("samples.txt", "\ufeffa B.\r\n\r\nnew <unk> <end>\r\n \r\n\r\n"), dataset
    )
    assert list(samples) == [*dataset.test, [], [5, 1, 6]]
    assert extended.lexicon == (*dataset.lexicon, "new", "<end>")
    assert extended.vocabulary == dataset.vocabulary


def test_empty_samples_in_a_list_all_count():
    assert list(read_samples(["a", "", ""], dataset_from_files(["a"], None, "nltk"))[0]) == [[2], [], []]


def test_a_literal_unk_in_the_corpus_is_that_word():
    dataset = dataset_from_files(["<unk> <end>"], None, "nltk")
    assert list(read_samples(["<unk> <end>"], dataset)[0]) == list(dataset.test) == [[3, 2]]


@pytest.mark.parametrize("tokenizer", ["nltk", "whitespace", "char"])
@given(st.lists(st.lists(st.integers(0, 99), max_size=6), min_size=1, max_size=4))
def test_a_models_own_samples_are_read_back_unchanged(tokenizer, rows):
    dataset = dataset_from_files(["The U.S. said \"can't\", 'em... etc. (ok)."], None, tokenizer)
    vocabulary = dataset.vocabulary
    writable = [number for number, token in enumerate(vocabulary.tokens) if number and token != " "]
    written = Sentences.from_lists([[writable[pick % len(writable)] for pick in row] for row in rows])
    assert list(read_samples(vocabulary.decode(written), dataset)[0]) == list(written)


def test_samples_and_references_cannot_be_split_differently():
    with pytest.raises(InputError, match="tokenizer nltk"):
        read_samples(["a"], dataset_from_files(["a"], None, "nltk"), "char")


def test_empty_and_missing_files(write, tmp_path):
    with pytest.raises(InputError, match=r"blank\.txt is empty"):
        read_samples(write("blank.txt", "\n \n"), dataset_from_files(["a"], None, "nltk"))
    with pytest.raises(InputError, match=r"blank\.txt is empty"):
        dataset_from_files(["a"], tmp_path / "blank.txt", "nltk")
    with pytest.raises(InputError, match="There is no file"):
        dataset_from_files(tmp_path / "absent.txt", None, "nltk")


def synthetic():
    vocabulary, none = Vocabulary.of_numbers(10, 3), Sentences.from_lists([])
    return Dataset(vocabulary, vocabulary.tokens, none, none, none, "digest")


def test_token_ids(write):
    samples, _ = read_samples(write("ids.txt", "0 1 9 \r\n3,4,5\r\n\r\n"), synthetic())
    assert list(samples) == [[0, 1, 9], [3, 4, 5]]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 2 10", "'10' is not a token id"),
        ("1 2 -1", "'-1' is not"),
        ("a b c", "0 to 9"),
        ("1 2", "2 token ids"),
    ],
)
def test_wrong_token_ids_name_their_line(line, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        read_samples(["1 2 3", line], synthetic())
