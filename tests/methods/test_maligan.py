import pytest
import torch

from tests.methods.support import assert_learns, built, chances, gradient, truth
from textgan_bench.contract.toy import NUMBERS, TEXT, every_sentence
from textgan_bench.methods.maligan import MaliGAN


@pytest.mark.parametrize("vocabulary", [NUMBERS, TEXT], ids=["numbers", "text"])
def test_the_best_discriminator_gives_the_likelihood_gradient(vocabulary):
    method, sentences = built(MaliGAN, vocabulary, baseline=0.0), every_sentence(vocabulary)
    p, g = truth(vocabulary).double(), chances(method).detach()
    best = (torch.stack([p, g], 1) / (p + g)[:, None]).log()
    expected_weights = g * method.weights(best)
    loss = method.loss(sentences, expected_weights / expected_weights.sum())
    nll = -p @ method.log_prob(sentences).sum(1)
    torch.testing.assert_close(gradient(loss, method.generator), gradient(nll, method.generator))


def test_weights_are_normalised_odds_less_the_baseline():
    d = torch.tensor([0.5, 0.75, 0.8])  # odds 1, 3 and 4
    weights = built(MaliGAN).weights(torch.stack([d, 1 - d], 1).log())
    torch.testing.assert_close(weights, torch.tensor([1, 3, 4]) / 8 - 1 / 3)


def test_a_certain_discriminator_does_not_overflow():
    weights = built(MaliGAN).weights(torch.tensor([[500.0, -500.0], [-500.0, 500.0]]))
    assert weights.tolist() == [0.5, -0.5]


def test_learns():
    assert_learns(
        MaliGAN,
        rounds=20,
        generator_steps=1,
        batch_size=64,
        discriminator_rate=0.01,
        discriminator_sentences=64,
        discriminator_pretraining=15,
        discriminator_l2=0.0,
    )
