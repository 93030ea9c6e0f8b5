import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textgan_bench
from textgan_bench.metrics.discriminator import area_under_curve
from textgan_bench.results.store import read_records
from textgan_bench.training.phases import TrainingRun

# Real sentences all begin with "a", and a quarter of the samples do. So the best possible area is 7/8.
PLUGIN = """
import torch
from textgan_bench import AdversarialSettings, Method
from textgan_bench.nn import Contest


class FirstWord(torch.nn.Embedding):
    def loss(self, tokens, classes):
        return torch.nn.functional.cross_entropy(self(tokens[:, 0]), classes)


class Guess(Method):
    name = "guess"
    Settings = AdversarialSettings

    def fit(self, data, run):
        discriminator = FirstWord(self.vocabulary.input_size, 2)
        torch.nn.init.zeros_(discriminator.weight)
        Contest(run, self.settings, data, discriminator, self.sample).alternate(lambda: None)

    def sample(self, n, temperature=1.0):
        a, b = map(self.vocabulary.tokens.index, "ab")
        first = torch.where(torch.rand(n) < 0.25, a, b)
        return torch.stack([first, 0 * first, *[0 * first + self.vocabulary.pad] * 2], 1)
"""
SUITE = """
extends: text
data: {train: corpus.txt, tokenizer: whitespace, max_length: 4}
metrics: [discriminator_auc, discriminator_auc_pretrained]
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "corpus.txt").write_text("".join(f"a {'bc'[n % 2]} d{n // 2}\n" for n in range(200)))
    (tmp_path / "tiny.yaml").write_text(SUITE)
    (tmp_path / "guess.py").write_text(PLUGIN)

    def run(methods, results="runs", **settings):
        options = {"budget": "smoke", "device": "cpu", "jobs": 1, "results": tmp_path / results}
        textgan_bench.run(tmp_path / "tiny.yaml", methods, settings=settings, **options)
        return {record.label: (at, record) for at, record in read_records(tmp_path / results).items()}

    return run


@given(*[st.lists(st.integers(0, 4), min_size=1, max_size=8)] * 2)
def test_the_area_is_the_share_of_pairs_in_the_right_order(real, generated):
    pairs = [(one > other) + (one == other) / 2 for one in real for other in generated]
    assert area_under_curve(np.array(real), np.array(generated)) == pytest.approx(np.mean(pairs))


def test_a_plugin_whose_discriminator_has_only_a_loss_is_measured(run, tmp_path):
    _, record = run([str(tmp_path / "guess.py")], **{"guess.discriminator_pretraining": 0})["guess"]
    scores = record.scores["final"]
    assert scores["discriminator_auc_pretrained"].value == 0.5
    assert scores["discriminator_auc"].value == pytest.approx(7 / 8, abs=0.05)
    assert record.training.curves[-1].values["discriminator_auc"] == [0.5, scores["discriminator_auc"].value]


def test_every_built_in_discriminator_is_measured_and_leans_towards_real_text(run):
    methods = ["seqgan", "sentigan", "maligan", "rankgan", "leakgan", "maskgan", "delibgan-1", "delibgan-2"]
    methods += ["relgan", "scratchgan", "professor-forcing"]
    settings = {"all.pretrain_steps": 1, "all.discriminator_rate": 0.01, "all.generator_rate": 1e-6}
    records = run(["mle", *methods], **settings, **{"all.rounds": 8, "all.iterations": 16})
    areas = {label: records[label][1].scores["final"]["discriminator_auc"] for label in ["mle", *methods]}
    assert areas.pop("mle").reason == "no discriminator"
    assert {label: area.value for label, area in areas.items() if area.value < 0.75} == {}


def test_measuring_leaves_training_as_it_was(run, monkeypatch):
    measured, _ = run(["rankgan"])["rankgan"]
    monkeypatch.setattr(TrainingRun, "watch", lambda *_: None)
    unmeasured, record = run(["rankgan"], "other")["rankgan"]
    assert record.scores["final"]["discriminator_auc"].value is None
    assert (measured / "final.safetensors").read_bytes() == (unmeasured / "final.safetensors").read_bytes()
