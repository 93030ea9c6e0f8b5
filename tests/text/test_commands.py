import re

import pytest

from tests.text.corpora import REVIEWS, as_text
from textgan_bench import score
from textgan_bench.cli.commands.new import suite_template
from textgan_bench.core.suite import load_suite
from textgan_bench.text.corpus import load_dataset


def test_show_gives_figures_counted_by_hand(cli, write):
    write("train.txt", "a b\na b\na c d e\n")
    write("validation.txt", "b\n")
    write("test.txt", "a b\nz\n")
    data = "{train: train.txt, validation: validation.txt, test: test.txt, min_count: 2, keep_overlap: true}"
    outcome = cli("data", "show", write("own.yaml", f"extends: text\ndata: {data}"))
    assert outcome.code == 0
    assert {" ".join(line.split()) for line in outcome.out.splitlines()} >= {
        "Sentences 3 1 2",
        "Tokens 8 1 3",
        "Median length 2 1 1.5",
        "Longest 4 1 2",
        "Unknown words 37.5% 0.0% 33.3%",
        "Repeated sentences 1 0 0",
        "Also in train - 0 1",
        "Also in test 2 0 -",
        "Vocabulary: 2 of 6 words, the end and <unk>",
        "a <unk> <unk> <unk>",
    }


def test_show_sends_no_escape_code_to_the_terminal(cli, write):
    corpus = write("a.txt", as_text(f"\x1b[2j [red]{line}" for line in REVIEWS))
    shown = cli("data", "show", corpus, "--tokenizer", "whitespace").out
    assert "[red]the" in shown and "\x1b" not in shown


def test_the_synthetic_test_has_nothing_to_fetch(cli):
    outcome = cli("data", "fetch", "synthetic")
    assert (outcome.code, outcome.out) == (0, "") and "Nothing to fetch" in outcome.err


@pytest.mark.parametrize("name", ["reviews", "no", "a: b # 评论"])
def test_the_template_works_as_written(write, name):
    write("train.txt", as_text(REVIEWS))
    suite = load_suite(write("own.yaml", suite_template(name)))
    assert (suite.name, len(load_dataset(suite).train)) == (name, 40)


def test_every_commented_key_of_the_template_works(write):
    write("train.csv", "text,sentiment,language\na b,good,en\na b,bad,en\nc,bad,fr\n")
    write("validation.txt", "a\n")
    write("test.txt", "b\n")
    template = re.sub(r"(?m)^( *)# (?= *[a-z_]+:( |$))", r"\1", suite_template("own"))
    suite = load_suite(write("own.yaml", template.replace("train.txt", "train.csv")))
    dataset = load_dataset(suite)
    assert (len(dataset.train), dataset.vocabulary.max_length, dataset.vocabulary.labels) == (
        2,
        40,
        ("bad", "good"),
    )
    assert (suite.seeds("paper"), suite.evaluation("paper").samples) == (5, 5000)


RUN = ("--budget", "smoke", "--device", "cpu", "--method", "mle", "--dry-run")


def test_one_file_for_training_and_test_is_shown_and_scored_on_but_not_trained_on(cli, write):
    corpus = write("all.txt", as_text(REVIEWS))
    suite = write("own.yaml", "extends: text\ndata: {train: all.txt, test: all.txt}")
    outcome = cli("run", suite, *RUN)
    assert outcome.code == 2 and "Only 0 of the 48 sentences" in outcome.err
    assert "Only 0 of the 48 sentences" in cli("data", "show", suite).out
    assert score(corpus, suite=suite, metrics="bleu2") == {"bleu2": 1}


def test_a_corpus_of_unknown_words_is_trained_on_only_when_asked(cli, write):
    corpus = write("codes.txt", as_text(" ".join(f"k{row}x{word}" for word in range(5)) for row in range(40)))
    outcome = cli("run", corpus, *RUN)
    assert outcome.code == 2 and "100% of the test split's tokens" in outcome.err
    assert cli("run", corpus, *RUN, "--tokenizer", "words").code == 0


def test_max_length_needs_no_suite_file(cli, write):
    corpus = write("long.txt", as_text(f"{line} " * 20 for line in REVIEWS))
    assert "Padded length: 128" in cli("data", "show", corpus).out
    assert "Padded length: 300" in cli("data", "show", corpus, "--max-length", 300).out
    assert "max_length is 5 tokens" in cli("run", corpus, *RUN, "--max-length", 5).err
    assert "max_length cannot be 1" in cli("run", corpus, *RUN, "--max-length", 1).err


@pytest.mark.parametrize(
    "arguments",
    [
        ("data", "show", "a.csv", "--column", "a", "--column=b"),
        ("score", "a.txt", "--suite", "a", "--suite", "b"),
        ("table", "--suite", "a", "--suite", "b"),
        ("run", "synthetic", "--device", "a", "--dry-run", "--device", "b"),
    ],
)
def test_two_values_for_one_option_are_refused(cli, arguments):
    outcome = cli(*arguments)
    assert outcome.code == 2 and "takes one value, and was given 'a' and 'b'" in outcome.err


@pytest.mark.parametrize(("option", "key"), [("--set", "mle.width"), ("--slurm", "time")])
def test_two_values_for_one_key_are_refused(cli, option, key):
    outcome = cli("run", "synthetic", *RUN, option, f"{key}=8", option, f"{key}=16")
    assert outcome.code == 2 and f"{option} gives {key} two values" in outcome.err


def test_the_same_value_twice_loses_nothing(cli, write):
    corpus = write("a.txt", as_text(REVIEWS))
    assert "Tokenizer: char" in cli("data", "show", corpus, "--tokenizer", "char", "--tokenizer", "char").out
