import pytest
import torch
from torch import nn

from tests.nn.support import assert_same_as_plain, random_sentences, words
from tests.nn.test_discriminator import plain_features
from textgan_bench.nn import PooledConvolutions, Softmax
from textgan_bench.nn.fast import onednn
from textgan_bench.nn.layers import linear

pytestmark = pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")


@pytest.fixture(autouse=True)
def through_onednn(monkeypatch, no_fallback):
    """On any chip and at any size. Fails a test that never gets there."""
    torch.manual_seed(0)
    monkeypatch.setattr(onednn, "_AVAILABLE", True)
    monkeypatch.setattr(onednn, "SMALLEST", 0)
    with torch.profiler.profile() as profile:
        yield
    assert any("_linear_pointwise" in one.key for one in profile.key_averages())


@pytest.mark.parametrize("bias", [True, False])
def test_linear_and_its_second_derivative(bias):
    def ours(layer, inputs):
        return linear(inputs, layer.weight, layer.bias)

    layer, inputs = nn.Linear(7, 5, bias), torch.randn(2, 32, 7)
    assert_same_as_plain(layer, ours, nn.Linear.forward, [inputs], "cpu")
    curvatures = []
    for function in (ours, nn.Linear.forward):
        (slope,) = torch.autograd.grad(function(layer, inputs).sin().sum(), layer.weight, create_graph=True)
        curvatures.append(torch.autograd.grad(slope.square().sum(), layer.weight)[0])
    torch.testing.assert_close(*curvatures, rtol=1e-4, atol=1e-3)


def test_convolutions():
    inputs = [torch.randn(64, 4, 3), torch.arange(4) <= torch.randint(4, (64, 1))]
    network = PooledConvolutions(3, [(2, 5), (6, 2)])
    assert_same_as_plain(network, PooledConvolutions.forward, plain_features, inputs, "cpu")


def test_output_layer_with_a_round_block_and_a_rest():
    def plain(layer, hidden, tokens):
        logits = hidden @ layer.weight.T + layer.bias
        return nn.functional.cross_entropy(logits.transpose(1, 2), tokens, ignore_index=layer.vocabulary.pad)

    inputs = [torch.randn(30, 12, 6), random_sentences(30, words(11))]
    assert_same_as_plain(Softmax(6, words(11)), Softmax.nll, plain, inputs, "cpu")
