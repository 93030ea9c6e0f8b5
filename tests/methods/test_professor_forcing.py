import copy

import pytest
import torch
from torch.nn.functional import pad

from tests.methods.support import assert_learns, built, gradient, sharpened
from textgan_bench.contract.toy import TEXT, every_sentence
from textgan_bench.methods.professor_forcing import BehaviourDiscriminator, ProfessorForcing, minimise_unless
from textgan_bench.nn import Adam

REAL, GENERATED = every_sentence(TEXT)[:14].chunk(2)


def game(**settings):
    method = built(ProfessorForcing, TEXT, **settings)
    discriminator = sharpened(BehaviourDiscriminator(method.settings.width, 3))
    return method, discriminator


def logits(method, discriminator, tokens):
    return discriminator(method.generator.hidden(tokens), tokens != TEXT.pad)


def test_a_closed_gate_leaves_the_likelihood_gradient():
    method, discriminator = game(fool_above=1.0)
    loss, nll = method.losses(discriminator, REAL, GENERATED)[0], method.generator.nll(REAL)
    torch.testing.assert_close(gradient(loss, method.generator), gradient(nll, method.generator))


@pytest.mark.parametrize("both_ways", [False, True])
def test_an_open_gate_gives_the_papers_losses(both_ways):
    method, discriminator = game(fool_above=0.0, both_ways=both_ways)
    a, b = (logits(method, discriminator, tokens).sigmoid() for tokens in (REAL, GENERATED))
    of_generator, of_discriminator, accuracy = method.losses(discriminator, REAL, GENERATED)
    nll = method.generator.nll(REAL)
    expected = nll - b.log().mean() - both_ways * (1 - a).log().mean()
    assert gradient(expected - nll, method.generator).norm() > 1e-3
    torch.testing.assert_close(gradient(of_generator, method.generator), gradient(expected, method.generator))
    torch.testing.assert_close(of_discriminator, -a.log().mean() - (1 - b).log().mean())
    assert accuracy.item() == pytest.approx(((a > 0.5).sum() + (b < 0.5).sum()).item() / 14)


def test_padding_changes_no_verdict():
    method, discriminator = game()
    wider = pad(REAL, (0, 2), value=TEXT.pad)
    torch.testing.assert_close(logits(method, discriminator, wider), logits(method, discriminator, REAL))


def test_a_rest_moves_neither_weights_nor_momentum():
    weights = torch.ones(2, requires_grad=True)
    optimiser = Adam([weights], 0.1)
    minimise_unless(torch.tensor(False), optimiser, weights.sum())
    assert weights.tolist() == pytest.approx([0.9, 0.9])
    before = copy.deepcopy([weights, optimiser.state_dict()])
    minimise_unless(torch.tensor(True), optimiser, weights.sum())
    torch.testing.assert_close([weights, optimiser.state_dict()], before, atol=0, rtol=0)


def test_learns():
    assert_learns(ProfessorForcing, TEXT, by=0.3, iterations=60, generator_rate=0.01, discriminator_rate=0.01)
