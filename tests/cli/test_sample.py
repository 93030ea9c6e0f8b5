import re

import pytest

import textgan_bench
from tests.plugin_files import reviews, write_method, write_suite
from textgan_bench.results.store import read_records

WORDS = {word for sentence, _ in reviews() for word in sentence.split()} | {"<unk>"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Runs whose corpus is gone, since sampling must not need it."""
    folder = tmp_path_factory.mktemp("sample")
    suite, plugin = write_suite(folder), write_method(folder / "counts.py")
    common = {"budget": "smoke", "results": folder / "runs"}
    textgan_bench.run(suite, ["mle"], seeds=2, **common)
    settings = {"sentigan.classes": 2, "sentigan.pretrain_steps": 60, "sentigan.rounds": 0}
    textgan_bench.run(suite, ["sentigan", "maskgan", "delibgan-1", str(plugin)], settings=settings, **common)
    for corpus in folder.glob("*.csv"):
        corpus.unlink()
    return folder


@pytest.fixture
def sample(cli, folder):
    return lambda method, *options: cli(
        "sample", "--suite", folder / "tiny.yaml", "--results", folder / "runs", "--method", method, *options
    )


@pytest.mark.parametrize("seed", [0, 1])
def test_a_reloaded_model_writes_the_runs_own_samples(sample, folder, seed):
    (run,) = [
        at for at, one in read_records(folder / "runs").items() if (one.label, one.seed) == ("mle", seed)
    ]
    assert sample("rnnlm", "-n", 100, "--seed", seed).out == (run / "samples.txt").read_text()


def test_a_low_temperature_gives_one_sentence(sample):
    cold, plain = (sample("mle", "-n", 20, "--temperature", heat).out.splitlines() for heat in (0.001, 1))
    assert len(cold) == 20 and len(set(cold)) == 1 < len(set(plain))


def test_sketches_come_with_a_weight_for_each_word(sample):
    lines = [line for line in sample("delibgan-1", "--sketch", "-n", 3).out.splitlines() if line]
    assert [line.split()[0] for line in lines] == ["sketch:", "sentence:"] * 3
    weighted = [re.fullmatch(r"(.+)\[(\d\.\d\d)\]", word) for line in lines for word in line.split()[1:]]
    assert weighted and all(word[1] in WORDS and 0 <= float(word[2]) <= 1 for word in weighted)


@pytest.mark.parametrize(("label", "words"), [("good", "fine great warm"), ("BAD", "dull poor slow")])
def test_a_label_gives_that_classs_words(sample, label, words):
    written = sample("sentigan", "--label", label, "-n", 20, "--temperature", 0.3).out.split()
    adjectives = set(written) - {"the", "film", "plot", "cast", "is", "."}
    assert adjectives and adjectives <= set(words.split())


def test_fill_keeps_the_text_around_its_gaps(sample):
    lines = sample("maskgan", "--fill", "the _ is warm .", "-n", 20).out.splitlines()
    whole = [line.split() for line in lines if line != "the"]  # the end token may fill a gap
    assert len(lines) == 20 and len({words.pop(1) for words in whole}) > 1
    assert all(words == ["the", "is", "warm", "."] for words in whole)


def test_a_plugin_is_imported_only_when_its_file_is_named(sample, folder):
    assert "name its file" in sample("counts").err
    written = sample(folder / "counts.py").out.split()
    assert written and set(written) <= WORDS


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["mlee"], "Did you mean 'mle'"),
        (["cot"], "no runs of cot"),
        (["mle", "--seed", 5], "only: 0, 1"),
        (["mle", "--budget", "paper"], "only at: smoke"),
        (["mle", "--temperature", 0], "temperature cannot be"),
        (["mle", "--temperature", "nan"], "temperature cannot be"),
        (["mle", "--sketch"], "delibgan-1"),
        (["mle", "--sketch", "--label", "good"], "Choose one of"),
        (["sentigan", "--label", "goood"], "Did you mean 'good'"),
        (["maskgan", "--fill", "the film"], "has no gap"),
        (["maskgan", "--fill", "the _ zebra"], "lacks 'zebra'"),
        (["maskgan", "--fill", "_ " * 8], "at most 7"),
    ],
)
def test_wrong_input_gets_one_message(sample, arguments, message):
    outcome = sample(*arguments)
    assert (outcome.code, outcome.out) == (2, "") and message in outcome.err


def test_validity_marks_the_first_word_that_the_grammar_rejects(cli, sample, tmp_path):
    settings = {"mle.pretrain_steps": 200}
    textgan_bench.run("grammar", ["mle"], budget="smoke", results=tmp_path, settings=settings)
    command = ("sample", "--suite", "grammar", "--results", tmp_path, "--method", "mle", "-n", 100)
    marked, plain = cli(*command, "--validity").out.splitlines(), cli(*command).out.splitlines()
    assert [line[9:].replace("*<end>", "").replace("*", "").strip() for line in marked] == plain
    assert all(line.count("*") == line.startswith("invalid") for line in marked)
    (record,) = [one for one in read_records(tmp_path).values() if one.label == "mle"]
    assert (
        0 < sum(line.startswith("valid") for line in marked) / 100 == record.scores["final"]["validity"].value
    )
    assert "needs a task with an oracle" in sample("mle", "--validity").err
