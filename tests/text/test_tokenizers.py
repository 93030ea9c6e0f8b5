import csv
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.tokenize import word_tokenize

from textgan_bench.text.tokenizers import Encoder

FRAGMENTS = [
    *" " * 12,
    *"..,:;!?\"\"''`()[]{}<>«»“”’-—*$1a",
    "n't",
    "'s",
    "'T",
    "is",
    "can",
    "not",
    "wanna",
    "U.S.",
]


def split(tokenizer, *lines):
    encoder = Encoder(tokenizer)
    return [[encoder.words[token] for token in row] for row in encoder.encode(lines)]


def assert_as_nltk(lines):
    lines = [line for line in lines if not re.search(r"(?<!\S)''(?!\S)", line)]
    expected = [word_tokenize(" ".join(line.lower().split()), preserve_line=True) for line in lines]
    assert split("nltk", *lines) == expected


@settings(max_examples=300)
@given(st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join), min_size=3, max_size=6))
def test_splitting_piece_by_piece_equals_nltk_on_whole_lines(lines):
    assert_as_nltk(lines)


def test_real_text_is_split_as_nltk_splits_it(shared):
    with (shared / "data/happydb/partial/cleaned_hm.csv").open(encoding="utf-8", newline="") as file:
        assert_as_nltk([row["cleaned_hm"] for row in csv.DictReader(file)][::10])


@pytest.mark.parametrize(
    ("tokenizer", "text", "tokens"),
    [
        ("nltk", "I can't go, Sam.", "i|ca|n't|go|,|sam|."),
        ("nltk", "`` it 's fine , '' he said . ''", "``|it|'s|fine|,|''|he|said|.|''"),
        ("nltk", "<unk>, <PAD> and a<end>.", "<unk>|,|<pad>|and|a|<end>|."),
        ("nltk", "< unk > <k>", "<|unk|>|<|k|>"),
        ("whitespace", " A\twheel. \xa0Cafe\u0301\n", "a|wheel.|café"),
        ("char", "Cc1 (=O)\n", "C|c|1| |(|=|O|)"),
        ("char", "我<unk>好", "我|<unk>|好"),
    ],
)
def test_known_tokens(tokenizer, text, tokens):
    assert split(tokenizer, text) == [tokens.split("|")]
