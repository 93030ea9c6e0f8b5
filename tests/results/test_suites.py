"""Files with the same name keep their own results."""

import shutil
from pathlib import Path

import pytest

import textgan_bench
from tests.plugin_files import write_method

pytestmark = pytest.mark.usefixtures("plugin_folder")


def run(suite, **options):
    return textgan_bench.run(suite, ["counts.py"], budget="smoke", **options)[1]


def shown(suite, **options):
    frame = textgan_bench.load_results(suite, **options).query("method == 'counts' and metric == 'nll_test'")
    return frame["mean"].tolist()


def nll(record):
    return [record.scores["final"]["nll_test"].value]


@pytest.fixture(autouse=True)
def corpora(plugin_folder):
    write_method("counts.py")
    for folder, words in (("en", 5), ("news", 9)):
        Path(folder).mkdir()
        lines = (f"{folder}{n % words} {folder}{n % 7} {folder}{n % 4}\n" for n in range(140))
        Path(folder, "train.txt").write_text("".join(lines))
        Path(folder, "mine.yaml").write_text("extends: text\ndata: {train: train.txt}\n")


@pytest.mark.parametrize("name", ["train.txt", "mine.yaml"])
def test_each_file_has_its_own_table_and_samples(name, cli):
    records = {folder: run(f"{folder}/{name}") for folder in ("en", "news")}
    for folder, record in records.items():
        assert shown(f"{folder}/{name}") == nll(record)
        words = cli("sample", "--suite", f"{folder}/{name}", "--method", "counts.py", "-n", 50).out.split()
        assert {word.rstrip("0123456789") for word in words} - {"<unk>"} == {folder}
    assert sorted(shown(None)) == sorted(nll(records["en"]) + nll(records["news"]))
    for outcome in (cli("table", "--suite", name), cli("list", "runs")):
        assert all(f"{folder}/{name}" in outcome.out + outcome.err for folder in records)
    assert cli("table", "--suite", name).code == 2


def test_a_file_with_no_runs_never_shows_anothers(cli):
    record = run("en/train.txt")
    outcome = cli("table", "--suite", "news/train.txt")
    assert outcome.code == 2 and "news/train.txt has no runs" in outcome.err
    assert shown("train.txt") == nll(record)


def test_suites_that_differ_only_in_their_settings_stay_apart():
    Path("news/mine.yaml").write_text(
        "extends: text\ndata: {train: ../en/train.txt}\nmethods: [../counts.py]\n"
        "settings: {counts: {smoothing: 50}}"
    )
    first, second = run("en/mine.yaml"), textgan_bench.run("news/mine.yaml", budget="smoke")[1]
    assert nll(first) == shown("en/mine.yaml") != shown("news/mine.yaml") == nll(second)


def test_results_follow_a_file_that_is_moved_or_deleted():
    first, second = run("en/train.txt"), run("news/train.txt")
    Path("en").rename("english")
    assert shown("english/train.txt") == shown("en/train.txt") == nll(first)
    assert run("english/train.txt").training == first.training
    assert shown("news/train.txt") == nll(second)


def test_runs_of_one_corpus_from_two_places_merge_by_copying():
    shutil.copytree("en", "node")
    run("en/train.txt", seeds=2, shard="1/2")
    run("node/train.txt", seeds=2, shard="2/2", results="other")
    shutil.copytree("other", "results", dirs_exist_ok=True)
    for name in ("en/train.txt", "train.txt"):
        assert set(
            textgan_bench.load_results(name).query("method == 'counts' and metric == 'nll_test'").seeds
        ) == {2}


def test_a_users_suite_with_a_built_in_name_stays_apart(cli):
    Path("en/mine.yaml").rename("en/coco.yaml")
    record = run("en/coco.yaml")
    assert shown("en/coco.yaml") == nll(record)
    assert not Path("results/coco").exists()


def test_rows_that_an_edit_hides_are_named(cli):
    run("en/train.txt")
    with Path("en/train.txt").open("a") as file:
        file.write("one more line\n")
    ran = cli("run", "en/train.txt", "--budget", "smoke", "--method", "mle")
    for outcome in (ran, cli("table", "--suite", "en/train.txt")):
        assert "counts are hidden" in outcome.err and "--all" in outcome.err and "Unigram" not in outcome.out
    assert "Unigram" in cli("table", "--suite", "en/train.txt", "--all").out


def test_another_file_does_not_pass_for_one_that_was_deleted(cli):
    run("en/train.txt")
    shutil.rmtree("en")
    outcome = cli("table", "--suite", "news/train.txt")
    assert outcome.code == 2 and "news/train.txt has no runs" in outcome.err
