import csv
import re
from dataclasses import replace
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.tokenize import word_tokenize

from textgan_bench.core.errors import InputError
from textgan_bench.core.sentences import Vocabulary
from textgan_bench.evaluation.sampling import gapped
from textgan_bench.text import encoding
from textgan_bench.text.encoding import Encoder
from textgan_bench.text.tokenizers import TOKENIZERS, choose_tokenizer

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
    encoder = Encoder(TOKENIZERS[tokenizer])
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
        ("char", "我 很 好 。 a b", "我|很|好|。|a| |b"),
        ("words", "I can't go, Sam. It's 3.5 km...", "i|ca|n't|go|,|sam|.|it|'s|3.5|km|..."),
        ("words", "A well-known <unk>: l'été", "a|well-known|<unk>|:|l|'|été"),
        ("words", "hi👩\u200d👩\u200d👧🇫🇷👍🏽!", "hi|👩\u200d👩\u200d👧|🇫🇷|👍🏽|!"),
        ("words", "می\u200cخواهم؟ किताब।", "می\u200cخواهم|؟|किताब|।"),
        ("words", "新しいiPhone 15です", "新|し|い|iphone|15|で|す"),
        ("mixed", "我用Mac Pro。", "我|用|mac |pro |。"),
        ("smiles", "ClC%12[NH3+]c1 Br", "Cl|C|%12|[NH3+]|c|1|Br"),
    ],
)
def test_known_tokens(tokenizer, text, tokens):
    assert split(tokenizer, text) == [tokens.split("|")]


@pytest.mark.parametrize("tokenizer", ["words", "mixed"])
@pytest.mark.parametrize(
    "spellings",
    [
        ["Don't go.", "don’t go .", "do n't go.", "DON ' T GO .", "don 't go."],
        ['He said "no".', "He said “no”.", "he said `` no '' .", "He said «no» ."],
        ["It rained. We left.", "It rained.We left .", "it rained . we left ."],
        ["so… fine—yes", "so ... ﬁne -- yes", "so...fi\xadne--yes\u200b"],
        ["I ❤\ufe0f tea☕", "I❤tea ☕"],
        ["वह आया।", "वह आया ।"],
        ["我有3个猫。", "我 有 ３ 个 猫 。", "我有 3个 猫。"],
    ],
)
def test_one_text_typed_in_several_ways(tokenizer, spellings):
    first, *others = split(tokenizer, *spellings)
    assert others == [first] * len(others)


LINES = st.lists(st.sampled_from([*FRAGMENTS, *"猫。🌻।é_@#", "Cl", "<unk>"]), max_size=14).map("".join)


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@given(st.lists(LINES, max_size=7))
def test_a_lines_tokens_do_not_depend_on_the_others(tokenizer, lines):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoding, "_BLOCK", 2)
        assert split(tokenizer, *lines) == [TOKENIZERS[tokenizer].tokens(line) for line in lines]


@pytest.mark.parametrize("name", ["words", "mixed"])
@settings(max_examples=200)
@given(LINES)
def test_printed_tokens_are_split_into_the_same_tokens(name, line):
    tokenizer = TOKENIZERS[name]
    tokens = tokenizer.tokens(line)
    assert tokenizer.tokens(tokenizer.separator.join(tokens)) == tokens


@pytest.mark.parametrize(
    ("lines", "tokenizer"),
    [
        (["We went home.", "Yes"], "words"),
        (["c1ccccc1Br", "CC(=O)[O-]", "N # C"], "smiles"),
        (["Ada", "Bob", "Con", "Bo"], "char"),
        ([f"Ann{number} Lee{number}" for number in range(30)], "char"),
        ([f"{first} {second}" for first in "abcdef" for second in "uvwxyz"], "words"),
        (["猫在睡觉。", "狗 在 跑 。"], "char"),
        (["猫在睡觉，狗在跑。", "我的 cat 在哪里"], "mixed"),
        (["the word 猫 means cat"], "words"),
    ],
)
def test_the_real_text_decides_the_tokenizer(lines, tokenizer):
    assert choose_tokenizer(lines) == tokenizer


@given(st.integers(0, 60))
def test_english_stays_words_among_any_number_of_chinese_lines(copies):
    name = choose_tokenizer(["a cat naps", *["猫在睡觉"] * copies])
    assert [token.strip() for token in TOKENIZERS[name].tokens("a cat猫")] == ["a", "cat", "猫"]


def test_too_many_words_are_refused_before_any_is_split(monkeypatch):
    monkeypatch.setattr("textgan_bench.text.limits.DISTINCT_WORDS", 10)
    tokenizer = replace(TOKENIZERS["words"], split=lambda chunk: pytest.fail(f"split {chunk}"))
    with pytest.raises(InputError, match="more than 10 different words"):
        Encoder(tokenizer).encode(f"w{number}" for number in count())


@pytest.mark.parametrize(
    ("words", "separator", "text"),
    [
        (["do", "n't", "."], " ", "Don’t _."),
        (["Cl", "[O-]", "C"], "", "Cl[O-]_C"),
        (["用", "mac ", "。"], "", "用Mac_。"),
        (["O", "’", "N"], "", "O’_N"),
    ],
)
def test_a_text_to_fill_is_split_as_the_models_corpus_was(words, separator, text):
    tokens, gaps = gapped(text, Vocabulary.of_words(words, 5, separator))
    assert (tokens.tolist(), gaps.nonzero().tolist()) == ([[2, 3, 1, 4, 0]], [[0, 2]])
