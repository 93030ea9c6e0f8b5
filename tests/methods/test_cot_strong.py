import pytest
import torch

from tests.methods.support import assert_learns, built, chances, gradient
from textgan_bench.contract.toy import NUMBERS, TEXT, every_sentence
from textgan_bench.methods.cot_strong import CoTStrong


@pytest.mark.parametrize("vocabulary", [NUMBERS, TEXT], ids=["numbers", "text"])
def test_probabilities_sum_to_one(vocabulary):
    assert chances(built(CoTStrong, vocabulary)).sum().item() == pytest.approx(1, abs=1e-12)


def test_the_divergence_trains_manager_and_worker_but_not_the_mediator():
    method, tokens = built(CoTStrong), every_sentence(NUMBERS)
    # The sentences that differ from one at a single position give the whole distribution there.
    variants = tokens[:, None, None].repeat(1, 3, 3, 1)
    variants[:, range(3), :, range(3)] = torch.arange(3)
    log_g, log_m = (
        model.log_prob(variants.view(-1, 3)).view(-1, 3, 3, 3).diagonal(dim1=1, dim2=3)
        for model in (method, method.mediator)
    )
    expected = (log_g.exp() * (log_g - log_m)).sum(1).mean()
    loss = method.generator_loss(method.mediator, tokens)
    torch.testing.assert_close(loss, expected)
    torch.testing.assert_close(gradient(loss, method.generator), gradient(expected, method.generator))
    assert gradient(loss, method.generator.manager.lstm).norm() > 1e-4
    assert not gradient(loss, method.mediator).any()


def test_learns():
    assert_learns(CoTStrong, TEXT, by=0.3, iterations=80, generator_rate=0.01, mediator_rate=0.01)
