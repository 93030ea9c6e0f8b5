"""`score` with several files, with columns, and with test sentences in the training text."""

import csv
import json
from pathlib import Path

import pytest

from tests.text.corpora import REVIEWS, as_text
from textgan_bench import InputError, score

GOOD, POOR, TEST = ["the film was odd .", "the cast was good ."], ["was was film"], REVIEWS[:30]


@pytest.fixture(autouse=True)
def files(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, lines in {"good": GOOD, "poor": POOR, "other/good": POOR, "test": TEST}.items():
        write(f"{name}.txt", as_text(lines))
    write("good.csv", as_text(["id,reply", *(f"{n},{line}" for n, line in enumerate(GOOD))]))
    write("corpus.json", json.dumps([{"id": n, "reply": line} for n, line in enumerate(REVIEWS)]))


def bleu(samples, **references):
    return score(samples, metrics="bleu2", **(references or {"test": TEST}))["bleu2"]


def test_each_file_gets_a_row(cli):
    command = ("score", "good.txt", "poor.txt", "--test", "test.txt", "--metric", "bleu2")
    expected = {"good.txt": bleu(GOOD), "poor.txt": bleu(POOR)}
    objects = json.loads(cli(*command, "--format", "json").out)
    assert {name: one["bleu2"] for name, one in objects.items()} == expected
    rows = csv.DictReader(cli(*command, "--format", "csv").out.splitlines())
    assert {row["file"]: float(row["value"]) for row in rows} == expected
    table = cli(*command, "--format", "markdown").out.splitlines()
    assert all(
        any(name in row and f"{value:.4f}" in row for row in table) for name, value in expected.items()
    )


def test_files_of_one_name_are_told_apart(cli):
    out = cli("score", "good.txt", "other/good.txt", "--test", "test.txt", "--format", "json").out
    assert list(map(Path, json.loads(out))) == [Path("good.txt"), Path("other/good.txt")]


def test_repeated_references_are_joined(cli, write):
    parts = [write("a.txt", "\n".join(TEST[:9])), write("b.json", json.dumps(TEST[9:]))]
    options = [word for part in parts for word in ("--test", part, "--train", part)]
    joined = cli("score", "good.txt", "--test", "test.txt", "--train", "test.txt", "--format", "json")
    assert cli("score", "good.txt", *options, "--format", "json") == joined
    assert bleu(GOOD, test=parts) == bleu(GOOD)


def test_the_column_is_read_from_each_file_that_has_it(write):
    suite = write("own.yaml", "extends: text\ndata: {train: corpus.json, column: reply}")
    assert bleu("good.csv", test="test.txt", column="Reply") == bleu(GOOD)
    assert bleu("good.txt", test="corpus.json", column="reply") == bleu(GOOD, test=REVIEWS)
    assert bleu("good.csv", suite=suite) == bleu(GOOD, suite=suite)
    assert bleu("good.txt", suite="corpus.json", column="reply") == bleu(GOOD, suite=suite)


@pytest.mark.parametrize(
    ("file", "column", "message"),
    [("good.csv", None, "--column"), ("good.csv", "replay", "'reply'"), ("good.txt", "a", "plain text")],
)
def test_a_column_that_is_not_there(file, column, message):
    with pytest.raises(InputError, match=message):
        bleu(file, test="test.txt", column=column)


def test_token_ids_in_a_column(write):
    suite = write("few.yaml", "extends: synthetic\ndata: {sentences: 8}")
    samples = write("ids.csv", as_text(["n,ids", f"1,{'7 ' * 20}", f"2,{'8 ' * 20}"]))
    assert score(samples, suite=suite, column="ids", metrics="distinct1") == {"distinct1": 2 / 40}


def test_the_tokenizer_and_the_overlap_are_reported(cli, write):
    train = write("train.txt", as_text(REVIEWS[27:]))
    outcome = cli("score", "good.txt", "--test", "test.txt", "--train", train, "--format", "json")
    assert "3 of the 30 test sentences" in outcome.err and "tokenizer words" in outcome.err
    assert "|tok:words|" in json.loads(outcome.out)["signatures"]["bleu2"]
