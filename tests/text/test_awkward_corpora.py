"""Whatever loads also trains."""

import json
import math

import pytest

from tests.text.corpora import AWKWARD, as_text
from textgan_bench.core.suite import load_suite
from textgan_bench.text.corpus import load_dataset
from textgan_bench.text.samples import read_samples


@pytest.mark.parametrize("name", AWKWARD)
def test_an_awkward_corpus_trains(cli, write, tmp_path, name):
    corpus = write(f"{name}.txt", as_text(AWKWARD[name]))
    outcome = cli(
        "run", corpus, "--budget", "smoke", "--device", "cpu", "--method", "mle", "--method", "seqgan"
    )
    assert outcome.code == 0, outcome.err

    rows = json.loads(cli("table", "--suite", corpus, "--format", "json").out)
    nll = {row["method"]: row["mean"] for row in rows if row["metric"] == "nll_test"}
    assert 0 < nll["mle"] < math.inf and 0 < nll["seqgan"] < math.inf

    dataset = load_dataset(load_suite(corpus))
    files = [path for path in tmp_path.rglob("samples.txt") if not path.parent.name.startswith("real")]
    assert len(files) == 2
    for file in files:
        assert read_samples(file, dataset)[0].ids.max() < dataset.vocabulary.size
