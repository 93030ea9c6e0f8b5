import pytest
import torch

from tests.methods.support import assert_learns, built, chances, exact_values, gradient, sharpened
from textgan_bench.contract.toy import NUMBERS, TEXT, every_sentence
from textgan_bench.methods.seqgan import SeqGAN
from textgan_bench.nn import ConvolutionalDiscriminator


@pytest.fixture(params=[NUMBERS, TEXT], ids=["numbers", "text"])
def game(request):
    method = built(
        SeqGAN, request.param, rollouts=1000, discriminator_embedding=2, discriminator_filters=[(2, 3)]
    )
    discriminator = sharpened(ConvolutionalDiscriminator(request.param, method.settings))
    return method, discriminator, every_sentence(request.param)


def test_expected_gradient_raises_the_expected_reward(game):
    method, discriminator, sentences = game
    probabilities, scores = chances(method), discriminator.probability(sentences)
    rewards = exact_values(sentences, probabilities, scores)
    expected_loss = method.loss(sentences, probabilities.detach()[:, None] * rewards)
    expected = -gradient(probabilities @ scores, method.generator)
    assert expected.norm() > 1e-3
    torch.testing.assert_close(gradient(expected_loss, method.generator), expected)


def test_each_sentence_gets_its_own_rewards_in_any_order(game):
    method, discriminator, sentences = game
    scores = discriminator.probability(sentences)
    exact = exact_values(sentences, chances(method), scores)
    for order in (torch.arange(len(sentences)), torch.randperm(len(sentences))):
        rewards = method.rewards(sentences[order], discriminator)
        torch.testing.assert_close(rewards, exact[order], atol=0.06 * (scores.max() - scores.min()), rtol=0)
        torch.testing.assert_close(rewards[:, -1], scores[order])


def test_learns():
    assert_learns(
        SeqGAN,
        rounds=60,
        generator_rate=0.005,
        batch_size=64,
        rollouts=2,
        discriminator_rate=0.01,
        discriminator_sentences=256,
        discriminator_pretraining=15,
        discriminator_l2=0.0,
    )
