"""Results of format version 2 open in every release. Never make format_2/ again.

It holds smoke runs at width 4 on the sentences of format_1/, with the column of a metric plugin whose file is
gone, and a row of outside samples.
"""

import json
from pathlib import Path

import pytest
import torch

from tests.results.test_format_1 import FOLDER as FORMAT_1
from tests.results.test_format_1 import SENTENCES
from textgan_bench import load_results
from textgan_bench.evaluation.stored_models import stored_model
from textgan_bench.results.store import read_records

FOLDER = Path(__file__).parents[1] / "runner" / "format_2"


def test_every_record_opens_whole():
    records = read_records(FOLDER)
    assert sorted(one.label for one in records.values()) == [
        "mle",
        "mle",
        "other",
        "real",
        "seqgan",
        "seqgan",
    ]
    for folder, record in records.items():
        stored = json.loads((folder / "record.json").read_bytes())
        opened = record.model_dump(mode="json")
        assert stored["format_version"] == 2
        assert all(opened[key] == stored[key] for key in ("scores", "frontiers", "conditions", "settings"))


def test_the_table_has_the_plugins_column_and_the_outside_row(cli):
    printed = cli("table", "--suite", "animals", "--results", FOLDER, "--details")
    assert printed.code == 0 and "words ↑" in printed.out
    assert set(load_results(results=FOLDER).query("method == 'other'").source) == {"samples"}


@pytest.mark.parametrize("label", ["mle", "seqgan"])
def test_weights_give_the_stored_likelihood(label):
    model, record = stored_model("animals", label, FOLDER, None, 1, "final")
    rows = [[*map(model.vocabulary.tokens.index, words), model.vocabulary.end] for words in SENTENCES[::5]]
    with torch.no_grad():
        nll = -sum(model.log_prob(torch.tensor([row])).sum().item() for row in rows) / sum(map(len, rows))
    assert nll == pytest.approx(record.scores["final"]["nll_test"].value, abs=1e-4)


def test_version_1_gains_its_conditions():
    (record,) = (one for one in read_records(FORMAT_1).values() if (one.label, one.seed) == ("seqgan", 0))
    shared = {"width": 4, "batch_size": 64, "pretrain_epochs": 120, "pretrain_steps": 10}
    assert record.conditions == {"data": record.data, "budget": "smoke", **shared}


@pytest.mark.parametrize("folder", [FORMAT_1, FOLDER], ids=["1", "2"])
def test_plots_and_reports_are_drawn(folder, cli, tmp_path):
    for command, file in (("plot", "curves.svg"), ("report", "page.html")):
        assert cli(command, "--suite", "animals", "--results", folder, "-o", tmp_path / file).code == 0
        assert "SeqGAN" in (tmp_path / file).read_text("utf-8")
