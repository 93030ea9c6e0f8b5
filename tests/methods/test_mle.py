import pytest
import torch

from tests.methods.support import assert_learns, built, chances
from textgan_bench.contract.toy import NUMBERS, TEXT, every_sentence
from textgan_bench.methods.mle import MLE


@pytest.mark.parametrize("vocabulary", [NUMBERS, TEXT])
def test_probabilities_sum_to_one(vocabulary):
    assert chances(built(MLE, vocabulary)).sum().item() == pytest.approx(1, abs=1e-12)


def test_loss_is_the_mean_over_real_tokens():
    method, tokens = built(MLE, TEXT), every_sentence(TEXT)
    torch.testing.assert_close(
        method.loss(tokens), -method.log_prob(tokens).sum() / (tokens != TEXT.pad).sum()
    )


def test_learns():
    assert_learns(MLE, TEXT, by=0.4, pretrain_steps=80)
