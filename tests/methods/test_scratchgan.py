import math

import pytest
import torch

from tests.methods.support import assert_learns, built, chances, gradient, sharpened
from textgan_bench.contract.toy import NUMBERS, TEXT, every_sentence
from textgan_bench.methods.scratchgan import ScratchGAN
from textgan_bench.methods.scratchgan.networks import PrefixDiscriminator, position_signal


def zero():
    return torch.zeros((), dtype=torch.double)


def test_an_undecided_discriminator_gives_no_gradient():
    method, tokens = built(ScratchGAN, TEXT), every_sentence(TEXT)
    advantages = method.advantages(tokens, zero().expand(tokens.shape), zero())
    assert not gradient(method.loss(tokens, advantages), method.generator).any()


def test_returns_and_baseline_by_hand():
    method, baseline = built(ScratchGAN, TEXT), zero() + 1
    tokens = torch.tensor([[2, 3, 0], [2, 0, TEXT.pad]])
    real = torch.tensor([[0.75, 0.25, 0.9], [0.1, 0.6, 0.99]], dtype=torch.double)
    first, second = [0.5 - 0.23 * 0.5 + 0.23**2 * 0.8, -0.5 + 0.23 * 0.8, 0.8], [-0.8 + 0.23 * 0.2, 0.2]
    moved = 0.08 + 0.92 * sum(first + second) / 5
    expected = torch.tensor([first, [*second, 0.2]], dtype=torch.double) - moved
    torch.testing.assert_close(method.advantages(tokens, real.logit(), baseline), expected)
    assert baseline.item() == pytest.approx(moved)


def test_without_discount_the_expected_gradient_raises_the_mean_reward():
    method, sentences = built(ScratchGAN, discount=1, baseline_decay=1), every_sentence(NUMBERS)
    logits = sharpened(PrefixDiscriminator(NUMBERS, 2, 3))(sentences).detach()
    probabilities = chances(method)
    weighted = (
        len(sentences) * probabilities.detach()[:, None] * method.advantages(sentences, logits, zero() + 3)
    )
    expected = -gradient(probabilities @ (2 * logits.sigmoid() - 1).mean(1), method.generator)
    assert expected.norm() > 1e-3
    torch.testing.assert_close(gradient(method.loss(sentences, weighted), method.generator), expected)


def test_the_discriminator_is_a_causal_lstm_with_normalised_gates():
    judge, tokens = sharpened(PrefixDiscriminator(NUMBERS, 2, 3)), every_sentence(NUMBERS)
    h = c = torch.zeros(len(tokens), 3, dtype=torch.double)
    for time, position in enumerate(position_signal(3)):
        inputs = torch.cat([judge.embedding(tokens[:, time]), position.expand(len(tokens), -1)], 1)
        i, f, g, o = judge.norm(judge.input_gates(judge.project(inputs)) + judge.state_gates(h)).chunk(4, 1)
        c = f.sigmoid() * c + i.sigmoid() * g.tanh()
        h = o.sigmoid() * c.tanh()
        torch.testing.assert_close(judge(tokens)[:, time], judge.output(h)[:, 0])


def test_the_position_signal_spans_short_and_long_waves():
    signal = position_signal(20)
    assert signal[:5, 0].tolist() == pytest.approx([1, 0, -1, 0, 1], abs=1e-5)
    assert signal[:, -1].tolist() == pytest.approx([math.cos(math.pi * t / 20) for t in range(20)], abs=1e-5)


def test_the_discriminators_loss_counts_every_real_token_once():
    method = built(ScratchGAN, TEXT, discriminator_dropout=0, discriminator_l2=0.01)
    judge = sharpened(PrefixDiscriminator(TEXT, 2, 3))
    real, fake = torch.tensor([[2, 3, 0]]), torch.tensor([[3, 0, TEXT.pad]])
    right = torch.cat([judge(real)[0].sigmoid(), 1 - judge(fake)[0, :2].sigmoid()])
    expected = -right.log().mean() + 0.005 * sum(part.square().sum() for part in judge.parameters())
    torch.testing.assert_close(method.discriminator_loss(judge, real, fake), expected)


def test_learns():
    assert_learns(ScratchGAN, TEXT, iterations=200, batch_size=64, generator_rate=0.002)
