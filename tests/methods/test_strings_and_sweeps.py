"""Methods that write strings, give a bound, or have settings that only sampling reads."""

import json
from pathlib import Path

import pytest

import textgan_bench
from tests.workshop import edit, folder_of, run, steps
from textgan_bench import InputError

pytestmark = pytest.mark.usefixtures("workshop", "plugin_folder")

STRINGS = """
import torch
from textgan_bench import Method

class Shouter(Method):
    name = "shouter"

    def __init__(self, settings, vocabulary):
        super().__init__(settings, vocabulary)
        self.table = torch.nn.Embedding(1, vocabulary.size)

    def fit(self, data, run):
        assert torch.equal(data.encode(data.texts), data.tokens)
        assert torch.equal(data.encode(data.decode(data.tokens)), data.tokens)

    def sample(self, n, temperature=1.0):
        last = torch.multinomial((torch.tensor([0.0, 1.0]) / temperature).softmax(0), n, True)
        words = self.vocabulary.tokens
        return [f"{words[-1].upper()} {words[-1 - one]} {EXTRA}" for one in last.tolist()]

EXTRA = "1"
"""
SWEPT = """
import torch
from textgan_bench import Share
from unigram import Unigram

class Narrow(Unigram):
    name = "narrow"
    sampling_settings, sweep = ("kept",), {"kept": [0.3, 0.6, 1.0]}

    class Settings(Unigram.Settings):
        kept: Share = 1.0

    def log_probabilities(self, temperature):
        beyond = torch.arange(self.vocabulary.size) >= self.settings.kept * self.vocabulary.size
        return (self.table.weight[0] / temperature - 30 * beyond).log_softmax(0)
"""
BOUND = """
import torch
from textgan_bench.methods.mle import MLE

class Bounded(MLE):
    name, title, likelihood = "bounded", "Bounded", "bound"
    aliases = ()

    def log_prob(self, tokens, temperature=1.0):
        return super().log_prob(tokens, temperature) * (1.3 + 0.5 * torch.randn(len(tokens), 1))
"""


@pytest.mark.parametrize("tokenizer", ["whitespace", "bpe"])
def test_strings_are_scored_with_all_their_words(tokenizer, cli):
    Path("shouter.py").write_text(STRINGS.replace('"1"', '"Unheard"'))
    record = run(methods="shouter.py", tokenizer=tokenizer)[1]
    lines = (folder_of("shouter") / "samples.txt").read_text().splitlines()
    assert not record.error and all(line.endswith("unheard") for line in lines)
    assert record.scores["final"]["unknown_rate"].value > 0.33 and record.frontiers
    assert cli("sample", "--suite", "tiny.yaml", "--method", "shouter.py", "-n", 1).out.endswith("Unheard\n")


def test_check_takes_strings(cli):
    Path("shouter.py").write_text(STRINGS)
    assert (outcome := cli("check", "shouter.py")).code == 0, outcome.out
    edit("shouter.py", "/ temperature", "")
    assert "FAILED   temperature" in cli("check", "shouter.py").out


def test_a_sampling_setting_is_swept_and_retrains_nothing():
    Path("narrow.py").write_text(SWEPT)
    wide = run(methods="narrow.py", metrics="distinct1")[1]
    curve = wide.frontiers["final"]
    assert steps() == {"narrow": 6} and (curve.swept, curve.temperatures) == ("kept", [0.3, 0.6, 1])
    assert curve.coverage[0] > curve.coverage[2]  # Self-BLEU
    changed = {"methods": "narrow.py", "settings": {"narrow.kept": 0.3}}
    assert run(**changed, dry_run=True)[0].state == "to score"
    narrow = run(**changed)[1]
    assert steps() == {} and narrow.training == wide.training and narrow.frontiers == wide.frontiers
    assert narrow.scores["final"]["distinct1"].value < wide.scores["final"]["distinct1"].value
    assert run(**changed, dry_run=True)[0].state == "stored"

    edit("tiny.yaml", "[unigram.py]", "[{method: narrow.py, sweep: {kept: [0.5, 0.9]}}]")
    assert run()[1].frontiers["final"].temperatures == [0.5, 0.9] and steps() == {}
    for wrong, cause in (("kept: [0.5, 2]", "must list numbers"), ("steps: [1]", "sampling_settings: kept")):
        Path("other.yaml").write_text(
            f"extends: tiny.yaml\nmethods: [{{method: narrow.py, sweep: {{{wrong}}}}}]"
        )
        with pytest.raises(InputError, match=cause):
            textgan_bench.run("other.yaml")


def test_a_bound_is_checked_run_and_marked(cli):
    Path("bounded.py").write_text(BOUND)
    assert (outcome := cli("check", "bounded.py")).code == 0, outcome.out
    assert run(methods="bounded.py")[1].likelihood == "bound"
    table = ("table", "--suite", "tiny.yaml", "--format")
    assert "≤" in next(
        line for line in cli(*table, "markdown").out.splitlines() if line.startswith("| Bounded")
    )
    assert r"\leq" in cli(*table, "latex").out
    assert [one["bound"] for one in json.loads(cli(*table, "json").out) if one["metric"] == "nll_test"] == [
        False,
        True,
    ]
    edit("bounded.py", "1.3 +", "0.7 +")
    assert "no lower bound" in cli("check", "bounded.py").out
    edit("bounded.py", '"bound"', '"elbo"')
    assert "likelihood cannot be 'elbo'" in cli("check", "bounded.py").err


def test_pretrained_lm_learns_and_keeps_only_what_it_trained(tiny_lm):
    settings = {"model": tiny_lm, "steps": 60, "rate": 0.02, "blocks": 2}
    record = run(methods="pretrained-lm", settings={f"pretrained-lm.{k}": v for k, v in settings.items()})[1]
    assert not record.error and record.pretrained_elsewhere
    cold = textgan_bench.sample("tiny.yaml", "pretrained-lm", 20, temperature=0.01)
    assert all(line.startswith("A") for line in cold), cold
    assert all(".h." in name for name in textgan_bench.load_model("tiny.yaml", "pretrained-lm").state())


def test_pretrained_lm_keeps_the_contract(tiny_lm, cli):
    Path("own.py").write_text(
        "from textgan_bench.methods.pretrained_lm import PretrainedLM\n"
        "class Own(PretrainedLM):\n"
        "    name = 'own'\n"
        "    class Settings(PretrainedLM.Settings):\n"
        f"        model: str = {tiny_lm!r}\n"
    )
    assert (outcome := cli("check", "own.py")).code == 0, outcome.out


def test_all_leaves_pretrained_models_out(cli):
    outcome = cli("run", "tiny.yaml", "--method", "all", "--dry-run", "--budget", "smoke")
    assert (
        "leaves out pretrained-lm" in outcome.err
        and "pretrained-lm" not in outcome.out
        and "mle" in outcome.out
    )
