import pytest
import torch

from tests.methods.support import chances, exact_values, sharpened
from tests.nn.support import assert_drawn_from
from textgan_bench import RewardSettings
from textgan_bench.contract.toy import NUMBERS, TEXT, every_sentence, frequencies
from textgan_bench.nn import LanguageModel, controlled, sampling


@pytest.fixture(params=[TEXT, NUMBERS], ids=["text", "numbers"])
def case(request, device):
    model = sharpened(LanguageModel(request.param, 4)).requires_grad_(False)
    probabilities = chances(model)
    return model.to(device, torch.float32), every_sentence(request.param), probabilities


def test_sentences_follow_the_models_distribution(case, device):
    model, _, probabilities = case
    n = 100_000 if device.type == "cuda" else 1500
    shares = frequencies(model.sample(n), model.vocabulary)
    assert shares.sum() == pytest.approx(1)
    assert_drawn_from(shares * n, probabilities)


def test_completions_keep_their_prefixes(case, device):
    model, sentences, _ = case
    written = model.complete(model.initial(len(sentences)), sentences.to(device), [1, 2], 2).cpu()
    for prefix, rows in zip([1, 2], written, strict=True):
        assert (rows[:, :, :prefix] == sentences[:, :prefix]).all()
        assert frequencies(rows.flatten(0, 1), model.vocabulary).sum() == pytest.approx(1)


def test_rollouts_estimate_each_prefixs_value(case, device, monkeypatch):
    monkeypatch.setattr(sampling, "CPU_STATE_BYTES", 50_000)  # several groups of rollouts
    model, sentences, probabilities = case

    def score(tokens):
        return (tokens[:, -1] == 2).float() + 2 * (tokens[:, 0] == 1)

    count = 4000 if device.type == "cuda" else 100
    values = model.rollout_values(model.initial(len(sentences)), sentences.to(device), count, score).cpu()
    exact = exact_values(sentences, probabilities, score(sentences))
    assert (values - exact).abs().max() < 2.2 / count**0.5


def test_controls():
    rewards = torch.arange(40.0).view(20, 2)
    shuffled = controlled(rewards, RewardSettings(reward="shuffled"))
    assert not torch.equal(shuffled, rewards)
    assert torch.equal(shuffled[shuffled[:, 0].argsort()], rewards)
    assert (controlled(rewards, RewardSettings(reward="constant", reward_constant=-1)) == -1).all()
    assert controlled(rewards, RewardSettings()) is rewards
