"""Files as people save them give the same dataset, or one message that names the cause."""

import csv
import io
import json

import pytest

from tests.text.corpora import REVIEWS, all_texts, as_text
from textgan_bench.core.errors import InputError
from textgan_bench.core.suite import load_suite
from textgan_bench.text import limits
from textgan_bench.text.corpus import load_dataset

ROWS = [(number, line, "good" if "good" in line else "bad") for number, line in enumerate(REVIEWS)]


def table(header=("id", "review", "mood"), rows=ROWS, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([header, *rows])
    return file.getvalue()


TEXTS = {
    "windows": "\ufeff" + "\r\n".join(REVIEWS),
    "old-mac": "\r".join(REVIEWS),
    "blank-and-padded": "\n" + "  \n \n\t".join(REVIEWS),
    "decomposed": as_text(REVIEWS).replace("é", "e\u0301"),
    "doubled-line-ends": "\r\r\n".join(REVIEWS),
    "stray-returns": as_text(line.replace(" was ", "\rwas ") for line in REVIEWS[:5]) + as_text(REVIEWS[5:]),
    "rules": "\n-----\n".join(REVIEWS),
    "quoted": table([REVIEWS[0]], [[line] for line in REVIEWS[1:]], quoting=csv.QUOTE_ALL),
    "capitals": as_text(REVIEWS).upper(),
}
TABLES = {
    "bom.csv": "\ufeff" + table(),
    "semicolons.CSV": table(delimiter=";"),
    "sep-line.csv": "sep=;\r\n" + table(delimiter=";"),
    "all-quoted.csv": table(quoting=csv.QUOTE_ALL),
    "title.csv": "Review,,\r\nExported today\r\n,,\r\n" + table() + ",,\r\n\r\n",
    "header-case.csv": table(header=("ID", " Review ", "MOOD")),
    "class-case.csv": table(
        rows=[(n, line, f"{mood.upper()} " if n % 2 else mood) for n, line, mood in ROWS]
    ),
    "broken-cells.csv": table(rows=[(n, line.replace(" was ", "\r\nwas "), mood) for n, line, mood in ROWS]),
    "joined.csv": table(rows=ROWS[:9]) + table(rows=ROWS[9:]),
    "spreadsheet.tsv": table(delimiter="\t"),
    "script.tsv": "id\treview\tmood\n" + as_text(f'"{n}" x\t{line}\t{mood}' for n, line, mood in ROWS),
    "list.json": json.dumps([{"review": line, "mood": mood} for _, line, mood in ROWS], indent=1),
    "wrapped.json": json.dumps({"n": 48, "rows": [{"review": line, "mood": mood} for _, line, mood in ROWS]}),
    "columns.json": json.dumps(dict(zip(("id", "review", "mood"), zip(*ROWS, strict=True), strict=True))),
    "lines.jsonl": "\ufeff"
    + "\r\n\r\n".join(json.dumps({"Review": line, "mood": mood}) for _, line, mood in ROWS),
}


@pytest.mark.parametrize("name", TEXTS)
def test_text_as_saved(load, name):
    assert load(f"{name}.txt", TEXTS[name]).digest == load("clean.txt", as_text(REVIEWS)).digest


@pytest.mark.parametrize("name", TABLES)
def test_tables_as_saved(load, name):
    columns = {"column": "review", "label_column": "mood"}
    assert load(name, TABLES[name], **columns).digest == load("clean.csv", table(), **columns).digest


@pytest.mark.parametrize("separator", ",;")
def test_a_single_column_keeps_its_commas(load, separator):
    content = table(["Text"], [[line] for line in REVIEWS], delimiter=separator)
    assert load("one.csv", content).digest == load("clean.txt", as_text(REVIEWS)).digest


def test_classes_follow_their_sentences_through_the_split(load):
    dataset = load("reviews.csv", table(), column="review", label_column="mood")
    assert dataset.vocabulary.labels == ("bad", "good")
    good = dataset.lexicon.index("good")
    assert dataset.train_labels.tolist() == [int(good in sentence) for sentence in dataset.train]


def test_a_class_is_the_same_in_every_unicode_form(load):
    rows = [(n, line, ["Été", "e\u0301te\u0301"][n % 2]) for n, line, _ in ROWS]
    assert load("a.csv", table(rows=rows), column="review", label_column="mood").vocabulary.labels == ("été",)


def test_filtered_and_empty_rows_are_counted(load):
    dataset = load(
        "reviews.csv", table(rows=[*ROWS, (0, " ", "bad")]), column="review", where={"mood": "Bad"}
    )
    assert len(all_texts(dataset)) == 32
    assert dataset.notes[:2] == ("Dropped 16 sentences: without mood = Bad.", "Dropped 1 sentence: empty.")


def test_a_suite_saved_on_windows_finds_files_beside_it(write, load):
    write("own/text/train.txt", as_text(REVIEWS))
    suite = write("own/suite.yaml", "\ufeffextends: text\r\ndata:\r\n  train: text/train.txt\r\n  test:\r\n")
    assert load_dataset(load_suite(suite)).digest == load("clean.txt", as_text(REVIEWS)).digest


WRONG = {
    "empty": ("a.txt", "", {}, "a.txt is empty"),
    "blank": ("a.txt", "\ufeff \r\n\r\n", {}, "a.txt is empty"),
    "empty-table": ("a.csv", "", {}, "a.csv is empty"),
    "only-a-header": ("a.csv", "id,text\n", {}, "a.csv is empty"),
    "latin-1": ("a.txt", as_text(REVIEWS).encode("latin-1"), {}, r"not UTF-8 text, near .*caf\\xe9"),
    "utf-16": ("a.txt", as_text(REVIEWS).encode("utf-16"), {}, "not UTF-8"),
    "utf-16-bare": ("a.txt", as_text(REVIEWS[:20]).encode("utf-16-le"), {}, "not UTF-8"),
    "too-few": ("a.txt", as_text(REVIEWS[:19]), {}, "too few sentences to split: 19"),
    "all-alike": ("a.txt", "yes\nno\n" * 50, {}, "100, of which 2 differ"),
    "column": ("a.csv", table(), {"column": "reveiw"}, "Unknown column 'reveiw'. Did you mean 'review'"),
    "no-column": ("a.csv", table(), {}, "Choose from: id, mood, review.*--column"),
    "class-column": ("a.csv", table(), {"column": "review", "label_column": "x"}, "Unknown column 'x'"),
    "twin-columns": ("a.csv", "text,Text\na,b\n", {}, "several columns"),
    "key": ("a.jsonl", '{"body": "a", "id": 1}\n', {}, "Unknown column 'text'. Choose from: body, id"),
    "two-lists": ("a.json", '{"real": ["a"], "fake": ["b"]}', {}, "Choose from: fake, real.*--column"),
    "no-header": ("a.csv", "1,a cat naps.\n2,a dog runs.\n", {}, "has no header"),
    "header-or-text": ("a.csv", "oak\nelm\nash\n", {}, "'oak' may be a header or text"),
    "stray-quote": ("a.csv", 'id,text\n1,"a\n2,b\n3,c"\n', {}, "line 2: a double quote .* 2 rows"),
    "deep-json": ("a.json", "[" * 200_000, {}, "nests too deeply|not JSON"),
    "column-of-text": ("a.txt", as_text(REVIEWS), {"column": "x"}, "no columns"),
    "no-class": ("a.csv", "text,y\na,1\nb,\n", {"label_column": "y"}, "line 3: the sentence has no class"),
    "bare-comma": ("a.csv", "id,text\n1,a\n2,b, c\n", {}, "line 3: 3 cells under a header of 2"),
    "open-quote": ("a.csv", 'id,text\n1,"a\n2,b\n', {}, "line 2: a quoted cell"),
    "cut-json": ("a.jsonl", '{"text": "a"}\n{"text": "b\n', {}, "line 2: not JSON"),
    "nested": ("a.jsonl", '{"text": ["a"]}\n' * 2, {}, "line 1: found a list"),
    "surrogate": ("a.jsonl", '{"text": "\\ud83d"}', {}, "half of a character"),
    "long-line": ("a.txt", "a\n" + "b" * 100_001, {}, "line 2: a line may have 100,000"),
    "mistyped-key": ("a.txt", "a", {"min_cont": 1}, "Did you mean 'min_count'"),
    "vocabulary": ("a.txt", "a", {"max_vocabulary": 10**6}, "max_vocabulary cannot be 1000000"),
    "no-words": ("a.txt", as_text(REVIEWS), {"min_count": 999}, "No word occurs"),
    "missing-split": ("a.txt", as_text(REVIEWS), {"test": "absent.txt"}, "There is no file absent.txt"),
}


@pytest.mark.parametrize("case", WRONG)
def test_wrong_input_names_its_cause(load, case):
    name, content, data, message = WRONG[case]
    with pytest.raises(InputError, match=message):
        load(name, content, **data)


@pytest.mark.parametrize("limit", ["FILE_BYTES", "DISTINCT_WORDS", "CLASSES"])
def test_input_beyond_a_limit_is_refused(load, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(InputError, match=r"limit is 5|more than 5"):
        load("a.csv", table(), column="review", label_column="id")
