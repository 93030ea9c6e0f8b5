"""Another tool's samples as a row of the table."""

import json
import random
from pathlib import Path

import pytest

import textgan_bench
from textgan_bench import InputError, load_results, score_as
from textgan_bench.results.store import read_records

SUITE = {
    "extends": "text",
    "data": {"train": "corpus.txt"},
    "methods": ["mle"],
    "metrics": ["nll_test", "bleu4", "self_bleu4", "frontier_gain"],
    "baseline": "noisy",
    "budgets": {"quick": {"evaluation": {"samples": 200, "jaccard_samples": 200, "frontier_samples": 200}}},
}
SCORE = ("score", "--suite", "mine.yaml", "--as")


def sentences(n, seed, temperature=1.0, noise=0.0):
    """A walk in which each of 60 words has four followers. Heat adds leaps, and noise a wrong word."""
    chance, lines = random.Random(f"{seed} {temperature} {noise}"), []
    weights = [rank ** (-1.5 / temperature) for rank in range(1, 5)]
    for _ in range(n):
        words = [chance.randrange(60)]
        for step in chance.choices([1, 7, 20, 33], weights, k=chance.randint(8, 12)):
            leap = chance.random() < 0.1 * (temperature - 1)
            words.append(chance.randrange(60) if leap else (words[-1] + step) % 60)
        lines.append(" ".join("w0" if chance.random() < noise else f"w{one}" for one in words))
    return lines


def sweep(seed, n=200, noise=0.0):
    return {heat: sentences(n, seed, heat, noise) for heat in (0.2, 1.0, 3.0)}


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines))
    return name


def rows(**options):
    frame = load_results("mine.yaml", **options)
    return frame[frame.metric == "bleu4"].set_index("title")


@pytest.fixture(autouse=True)
def suite(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("corpus.txt", sentences(2000, "real"))
    Path("mine.yaml").write_text(json.dumps(SUITE))


def test_two_outside_models_get_a_verdict_with_nothing_trained(cli):
    for seed in range(4):
        score_as("mine.yaml", "noisy", sweep(seed, noise=0.15), seed=seed)
        files = [f"{heat}={write(f'{heat}.txt', lines)}" for heat, lines in sweep(seed).items()]
        outcome = cli(*SCORE, "clean", "--seed", seed, *files)
    assert outcome.code == 0 and "not trained under" in " ".join(outcome.out.split())
    clean = rows().loc["clean"]
    assert (clean.verdict, clean.source, clean.seeds, clean.budget) == ("better", "samples", 4, "quick"), (
        clean.verdict_reason
    )
    assert "samples alone" in clean.verdict_reason and clean.low < clean["mean"] < clean.high
    alone = [textgan_bench.score(sweep(seed)[1.0], suite="mine.yaml", metrics="bleu4") for seed in range(4)]
    assert clean["mean"] == pytest.approx(sum(one["bleu4"] for one in alone) / 4)
    seeds = load_results("mine.yaml", per_seed=True).query("method == 'clean' and metric == 'bleu4'")
    assert dict(zip(seeds.seed, seeds.value, strict=True)) == {k: one["bleu4"] for k, one in enumerate(alone)}

    legend = textgan_bench.plot("mine.yaml", kind="frontier").axes[0].get_legend()
    assert {"clean", "noisy"} <= {text.get_text() for text in legend.get_texts()}
    assert sweep(0)[1.0][0] in textgan_bench.report("mine.yaml", "page.html").read_text()
    assert cli("rate", "export", "--suite", "mine.yaml", "-o", "rating").code == 0
    items = json.loads(Path("rating/key.json").read_text())["items"].values()
    assert {(item["label"], item["seed"]) for item in items} >= {("clean", 0), ("clean", 2), ("noisy", 1)}
    assert "trained elsewhere" in cli("sample", "--suite", "mine.yaml", "--method", "clean").err


def test_too_few_samples_meet_only_their_like_and_a_copier_is_broken():
    score_as("mine.yaml", "noisy", sweep(0, noise=0.15))
    score_as("mine.yaml", "short", sweep(0, n=50))
    score_as("mine.yaml", "copier", sentences(2000, "real")[:200])
    short, copier = rows().loc["short"], rows().loc["copier"]
    assert short.verdict == "not comparable" and "50" in short.verdict_reason and "|n:50|" in short.signature
    assert copier.verdict == "broken" and "copied" in copier.verdict_reason
    score_as("mine.yaml", "noisy", sweep(0, n=50, noise=0.15))
    assert (rows().verdict["short"], rows().verdict["copier"]) == ("undecided", "not comparable")


def test_scoring_a_seed_again_keeps_the_earlier_record():
    first = score_as("mine.yaml", "model", sentences(200, 0, noise=0.3))
    score_as("mine.yaml", "model", sentences(200, 1), seed=1)
    for _ in range(2):
        score_as("mine.yaml", "model", sentences(200, 0))
    assert len(read_records(Path("results"))) == 4 and rows().seeds["model"] == 2
    earlier = rows(earlier=True).loc[f"model ({first.recipe[:6]})"]
    assert earlier["mean"] == first.scores["final"]["bleu4"].value < rows()["mean"]["model"]


def test_any_value_is_swept_and_cells_come_from_the_nearest_to_one(cli):
    record = score_as(
        "mine.yaml", "steps", {64: sentences(200, 0), 0: ["new words"] * 200, 1.5: ["other"] * 200}
    )
    assert record.frontiers["final"].temperatures == [0, 1.5, 64] and record.cells_at == 1.5
    (folder,) = Path("results").glob("*/quick/steps-*")
    assert (folder / "samples.txt").read_text() == "other\n" * 200
    assert "at the value 1.5" in " ".join(cli("table", "--suite", "mine.yaml").out.split())


def test_a_row_joins_the_budget_of_the_runs_and_takes_no_label_of_theirs():
    textgan_bench.run("mine.yaml", budget="smoke")
    assert score_as("mine.yaml", "noisy", sweep(0)).budget == "smoke"
    assert rows().signature["noisy"] == rows().signature["MLE"]
    with pytest.raises(InputError, match="trained here"):
        score_as("mine.yaml", "mle", sweep(0))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("m a.txt a.txt", "both have the value 1"),
        ("m nan=a.txt", "no finite number"),
        ("m 0.5=missing.txt", "missing.txt"),
        ("real a.txt", "uses that word itself"),
        ("m a.txt --seed -1", "seed cannot be"),
        ("m a.txt --test a.txt", "no --test"),
        ("m a.txt --metric blue4", "bleu4"),
        ("stored a.txt --seed 1", "already stored as seed 0"),
    ],
)
def test_wrong_input_stores_nothing(arguments, cause, cli):
    write("a.txt", sentences(20, 0))
    if "stored" in arguments:
        score_as("mine.yaml", "stored", "a.txt")
    before = read_records(Path("results"))
    outcome = cli(*SCORE, *arguments.split())
    assert outcome.code == 2 and cause in outcome.err and read_records(Path("results")) == before


def test_values_and_seeds_need_a_label(cli):
    write("a.txt", ["a b"])
    for arguments in (["0.5=a.txt"], ["a.txt", "--seed", 1]):
        assert "goes with --as" in cli("score", "--test", "a.txt", *arguments).err
    assert cli("score", "--test", "a.txt", write("1=b.txt", ["a b"])).code == 0


def test_the_exported_splits_are_the_suites_own(cli):
    assert cli("data", "export", "mine.yaml", "-o", "splits").code == 0
    splits = [Path(f"splits/{name}.txt").read_text().splitlines() for name in ("train", "validation", "test")]
    assert sorted(line for split in splits for line in split) == sorted(sentences(2000, "real"))
    copied = [textgan_bench.score(one, suite="mine.yaml", metrics="copy_rate")["copy_rate"] for one in splits]
    assert copied == [1, 0, 0] and cli("data", "export", "mine.yaml", "-o", "splits").code == 2
