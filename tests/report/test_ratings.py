import csv
import io
import json
from collections import Counter

import pytest
from openpyxl import Workbook

from tests.results.records import store
from textgan_bench.core.sentences import Vocabulary
from textgan_bench.training.weights import save_weights

WORDS = {"real": "naïve, true", "mle": "plain", "seqgan": '=SUM(A1);=1 "odd"'}
SCORES = {"naïve": 5, "plain": 3, "odd": 1}


@pytest.fixture
def folder(results, cli, tmp_path):
    """An export of ten sentences from each of three labels, for two raters."""
    for label, words in WORDS.items():
        for seed in range(1 if label == "real" else 2):
            run = store(results, label, seed, {"fluency": 90}, suite="sstb")
            lines = [f"{words} {seed} {line}\n" for line in range(30)]
            (run / "samples.txt").write_text("".join(lines), encoding="utf-8")
    assert cli("rate", "export", "--suite", "sstb", "-o", tmp_path / "out", "-n", 10, "--raters", 2).code == 0
    return tmp_path / "out"


def sheet(folder, rater=1):
    return list(
        csv.reader(io.StringIO((folder / f"sheets/rater-{rater}.csv").read_text(encoding="utf-8-sig")))
    )


def filled(folder, rater=1):
    header, *rows = sheet(folder, rater)
    scored = [(row, next(score for word, score in SCORES.items() if word in row[1])) for row in rows]
    return [header, *([*row[:2], score, 6 - score, 4] for row, score in scored)]


def save(path, rows, encoding="utf-8", **dialect):
    if path.suffix == ".xlsx":
        book = Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        with path.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, **dialect).writerows(rows)
    return path


def ratings(cli, metric="human_grammaticality"):
    entries = json.loads(cli("table", "--suite", "sstb", "--format", "json").out)
    return {entry["method"]: entry for entry in entries if entry["metric"] == metric}


def means(cli, metric="human_grammaticality"):
    return {method: entry["mean"] for method, entry in ratings(cli, metric).items()}


def test_sheets_are_blind_shuffled_balanced_and_inert(folder):
    first, second = sheet(folder, 1), sheet(folder, 2)
    assert first[0] == ["id", "sentence", "grammaticality", "topicality", "overall"]
    assert first != second
    assert sorted(first) == sorted(second)
    items = json.loads((folder / "key.json").read_text(encoding="utf-8"))["items"]
    sources = [(items[row[0]]["label"], items[row[0]]["seed"]) for row in first[1:]]
    assert Counter(sources) == {
        ("real", 0): 10,
        ("mle", 0): 5,
        ("mle", 1): 5,
        ("seqgan", 0): 5,
        ("seqgan", 1): 5,
    }
    assert len({label for label, _ in sources[:10]}) > 1
    assert not any(label in cell for row in first for cell in row for label in WORDS)
    assert not any(row[1].startswith("=") or ";=" in row[1] for row in first)


def test_an_export_never_overwrites_sheets(folder, cli):
    path = save(folder / "sheets/rater-1.csv", filled(folder))
    before = path.read_bytes()
    assert cli("rate", "export", "--suite", "sstb", "-o", folder).code == 2
    assert path.read_bytes() == before


def test_ratings_reach_the_table_with_intervals_and_agreement(folder, cli):
    for rater in (1, 2):
        rows = filled(folder, rater)
        if rater == 2:
            next(row for row in rows if "plain" in row[1])[2] = 5
        save(folder / f"sheets/rater-{rater}.csv", rows)
    outcome = cli("rate", "import", folder)
    assert "Krippendorff" in outcome.out
    mle = ratings(cli)["mle"]
    # Nine sentences at 3 and one at 4: the standard error is 0.1, and t with 9 degrees is 2.262.
    assert (mle["mean"], mle["high"]) == pytest.approx((3.1, 3.3262), abs=1e-4)
    assert mle["agreement"] == pytest.approx(1 - 4 / (60 * (164 - 4 / 60) / 59))
    assert "Grammaticality" in cli("table", "--suite", "sstb", "--style", "delibgan").out.split("Table 5")[1]


@pytest.mark.parametrize(
    ("name", "change", "options"),
    [
        ("a.csv", list, {"encoding": "utf-8-sig", "delimiter": ";"}),
        ("a.csv", list, {"encoding": "cp1252", "lineterminator": "\r"}),
        ("a.txt", list, {"delimiter": "\t"}),
        ("a.xlsx", lambda rows: [["My ratings"], [], *rows], {}),
        ("a.csv", lambda rows: [["sep=,"], [], *rows[:5], ["", "", ""], *rows[5:], []], {}),
        ("a.csv", lambda rows: [["note", *reversed(row)] for row in rows], {}),
        ("a.csv", lambda rows: [[f" {cell} ".upper() for cell in row] for row in rows], {}),
        (
            "a.csv",
            lambda rows: [rows[0], *([*row[:2], *(f"{n},0" for n in row[2:])] for row in rows[1:])],
            {},
        ),
    ],
)
def test_sheets_as_spreadsheets_save_them(folder, cli, tmp_path, name, change, options):
    path = save(tmp_path / name, change(filled(folder)), **options)
    assert cli("rate", "import", path, "--key", folder / "key.json").code == 0
    assert means(cli) == {"real": 5, "mle": 3, "seqgan": 1}
    assert means(cli, "human_topicality") == {"real": 1, "mle": 3, "seqgan": 5}


@pytest.mark.parametrize(
    ("column", "value", "cell"),
    [(3, 6, "D5"), (2, "good", "C5"), (4, "3.5", "E5"), (2, 0, "C5"), (0, "zzz", "A5"), (0, "", "A5")],
)
def test_a_bad_cell_is_named_and_nothing_is_stored(folder, cli, column, value, cell):
    save(folder / "sheets/rater-1.csv", filled(folder))
    rows = filled(folder, 2)
    rows[3][column] = value
    save(folder / "sheets/rater-2.csv", [["A title"], *rows])
    outcome = cli("rate", "import", folder)
    assert outcome.code == 2
    assert f"rater-2.csv, cell {cell}:" in outcome.err
    assert not ratings(cli)


def test_sentences_sorted_apart_from_their_ids_are_refused(folder, cli):
    rows = filled(folder)
    for row, sentence in zip(rows[1:], sorted(row[1] for row in rows[1:]), strict=True):
        row[1] = sentence
    assert "another id" in cli("rate", "import", save(folder / "a.csv", rows)).err


def test_a_raters_new_sheet_replaces_the_old_and_blanks_count_for_nothing(folder, cli):
    rows = filled(folder)
    cli("rate", "import", save(folder / "a.csv", rows))
    for row in rows[1:]:
        row[2] = 2 if "plain" in row[1] else ""
    outcome = cli("rate", "import", save(folder / "a.csv", rows))
    assert "Stored 70 of 90 scores" in outcome.err
    assert means(cli) == {"mle": 2}


def test_ratings_stay_with_the_recipe_that_was_rated(folder, results, cli):
    cli("rate", "import", save(folder / "a.csv", filled(folder)))
    store(results, "mle", 0, {"fluency": 80}, suite="sstb", recipe="bbbbbbbb", minute=1)
    assert set(means(cli)) == {"real", "seqgan"}


@pytest.mark.parametrize(("name", "content"), [("a.csv", b""), ("a.csv", b"\0\xff" * 9), ("a.xlsx", b"id")])
def test_a_file_that_is_no_sheet_is_refused(folder, cli, name, content):
    (folder / name).write_bytes(content)
    outcome = cli("rate", "import", folder / name)
    assert outcome.code == 2
    assert name in outcome.err


def test_reference_runs_cannot_be_rated(reference, cli, tmp_path):
    store(reference, "mle", 0, {"fluency": 90}, suite="sstb")
    outcome = cli("rate", "export", "--suite", "sstb", "--results", tmp_path / "none", "-o", tmp_path / "out")
    assert outcome.code == 2 and "Reference runs hold no samples" in outcome.err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("separator", "real", "model", "shown"),
    [(" ", "a zebra b a b a", "a <unk> b a", "a ___ b a"), ("", "azbaba", "a<unk>ba", "a___ba")],
)
def test_real_text_is_shown_as_a_model_would_have_to_write_it(
    results, cli, tmp_path, separator, real, model, shown
):
    for label, line in (("real", real), ("mle", model)):
        run = store(results, label, suite="sstb")
        (run / "samples.txt").write_text(f"{line}\n", encoding="utf-8")
    export = ("rate", "export", "--suite", "sstb", "-o", tmp_path / "out")
    assert "could not be blind" in cli(*export).err
    save_weights(run, "final", {}, Vocabulary.of_words("ab", 4, separator))
    assert cli(*export).code == 0
    assert [row[1] for row in sheet(tmp_path / "out")[1:]] == [shown, shown]
