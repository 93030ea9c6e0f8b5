from contextlib import nullcontext
from unittest.mock import patch

import pytest
import torch

from tests.methods.support import assert_learns, built, fitted, gradient
from textgan_bench.contract.toy import NUMBERS, TEXT, every_sentence
from textgan_bench.methods.scheduled_sampling import ScheduledSampling
from textgan_bench.nn.device import as_on_gpu


@pytest.mark.parametrize("vocabulary", [NUMBERS, TEXT], ids=["numbers", "text"])
def test_true_inputs_alone_give_the_likelihood_gradient(vocabulary):
    method, tokens = built(ScheduledSampling, vocabulary), every_sentence(vocabulary)
    loss, nll = method.loss(tokens, torch.tensor(1.0)), method.generator.nll(tokens)
    torch.testing.assert_close(gradient(loss, method.generator), gradient(nll, method.generator))


@pytest.mark.parametrize("shapes", [nullcontext, as_on_gpu])
def test_each_input_is_true_or_sampled_given_the_mixture_so_far(shapes):
    method, sentence = built(ScheduledSampling), torch.tensor([1, 2, 0])
    inputs = every_sentence(NUMBERS)[::3]  # every pair of first tokens
    each = 0.3 * (inputs == sentence) + 0.7 * method.log_prob(inputs).exp().detach()
    with shapes():
        mixed = method.mixed(sentence.repeat(20_000, 1), torch.tensor(0.3))
    shares = (mixed[:, None] == inputs).all(2).double().mean(0)
    torch.testing.assert_close(shares, each[:, :2].prod(1), atol=0.012, rtol=0)


def test_targets_stay_true_when_inputs_are_sampled():
    method, sentence = built(ScheduledSampling), torch.tensor([1, 2, 0])
    generator, inputs = method.generator, every_sentence(NUMBERS)[::3]
    nll = -generator.output(generator.hidden(inputs)).log_softmax(2)[:, range(3), sentence].mean(1)
    expected = generator.log_prob(inputs)[:, :2].sum(1).exp() @ nll
    loss = method.loss(sentence.repeat(20_000, 1), torch.tensor(0.0))
    assert loss.item() == pytest.approx(expected.item(), abs=0.01)


def test_epsilon_falls_in_a_straight_line():
    seen, loss = [], ScheduledSampling.loss

    def noted(method, tokens, epsilon):
        seen.append(epsilon.item())
        return loss(method, tokens, epsilon)

    with patch.object(ScheduledSampling, "loss", noted):
        fitted(ScheduledSampling, steps=3)
    assert seen == pytest.approx([1, 0.8, 0.6])


def test_learns():
    assert_learns(ScheduledSampling, TEXT, by=0.3, steps=80, generator_rate=0.01)
