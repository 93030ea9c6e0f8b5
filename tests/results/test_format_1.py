"""Results of format version 1 open in every release. Never make format_1/ again; add format_2/ beside it.

It holds smoke runs at width 4 on `SENTENCES`, of which every fifth was the test split. The tracebacks of the
method that failed on purpose are left out.
"""

import json
from itertools import product
from pathlib import Path

import pytest
import torch

from textgan_bench import load_results
from textgan_bench.evaluation.stored_models import stored_model
from textgan_bench.results.store import read_records
from textgan_bench.training.tensor_files import load_state

FOLDER = Path(__file__).parents[1] / "runner" / "format_1"
LABELS = ["mle", "seqgan", "delibmle", "delibgan-1"]
PARTS = [
    ["the", "a"],
    ["cat", "dog", "owl", "fox"],
    ["sees", "hears", "likes"],
    ["me", "you", "the sea", "a tree"],
]
SENTENCES = [" ".join(parts).split() for parts in product(*PARTS)]


def stored_nll(label, seed, checkpoint="final"):
    (path,) = FOLDER.glob(f"animals/smoke/{label}-seed{seed}-*/record.json")
    return json.loads(path.read_bytes())["scores"][checkpoint]["nll_test"]["value"]


def test_every_record_and_weights_file_opens():
    records = read_records(FOLDER).values()
    assert sorted(record.label for record in records) == sorted(["real", *2 * [*LABELS, "broken"]])
    assert {record.error for record in records} == {None, "ValueError: on purpose"}
    files = list(FOLDER.rglob("*.safetensors"))
    assert len(files) == 16 and all("owl" in load_state(path)["vocabulary"]["tokens"] for path in files)


def test_tables_show_the_stored_numbers(cli):
    table = ("table", "--suite", "animals", "--results", FOLDER)
    printed = cli(*table)
    assert printed.code == 0 and all(word in printed.out for word in ("SeqGAN", "rounds", "on purpose"))
    expected = pytest.approx({label: (stored_nll(label, 0) + stored_nll(label, 1)) / 2 for label in LABELS})
    for rows in (
        json.loads(cli(*table, "--format", "json").out),
        load_results(results=FOLDER).to_dict("records"),
    ):
        nll = {row["method"]: row["mean"] for row in rows if row["metric"] == "nll_test"}
        assert {label: nll[label] for label in LABELS} == expected


@pytest.mark.parametrize("checkpoint", ["final", "selected"])
@pytest.mark.parametrize("label", ["mle", "seqgan"])
def test_weights_give_the_stored_likelihood(label, checkpoint):
    model, _ = stored_model("animals", label, FOLDER, None, 1, checkpoint)
    vocabulary = model.vocabulary
    rows = [[*map(vocabulary.tokens.index, words), vocabulary.end] for words in SENTENCES[::5]]
    with torch.no_grad():
        nll = -sum(model.log_prob(torch.tensor([row])).sum().item() for row in rows) / sum(map(len, rows))
    assert nll == pytest.approx(stored_nll(label, 1, checkpoint), abs=1e-4)


@pytest.mark.parametrize("label", LABELS)
def test_each_model_samples(label, cli):
    outcome = cli("sample", "--suite", "animals", "--results", FOLDER, "--method", label, "-n", 20)
    assert outcome.code == 0 and set(outcome.out.split()) & set(PARTS[1])
