import pytest
import torch
from torch import nn

from tests.nn.support import assert_drawn_from, assert_same_as_plain, random_sentences, words
from textgan_bench.nn import Softmax, output
from textgan_bench.nn.fast import logits


@pytest.fixture(autouse=True)
def several_blocks(monkeypatch):
    monkeypatch.setattr(logits, "CPU_BLOCK", 1)
    monkeypatch.setattr(logits, "GPU_BLOCK", 1)
    monkeypatch.setattr(output, "MOST_LOGITS", 100_000)


def plain_log_prob(layer, hidden, tokens, temperature=1.0):
    every = nn.functional.pad((layer(hidden) / temperature).log_softmax(-1), (0, 1))
    return every.gather(-1, tokens[..., None])[..., 0]


@pytest.fixture(params=[5, 2501])
def case(request):
    vocabulary = words(request.param)
    return Softmax(10, vocabulary), [3 * torch.randn(13, 12, 10), random_sentences(13, vocabulary)]


@pytest.mark.parametrize("temperature", [1.0, 0.02])
def test_log_prob(case, device, temperature):
    def fast(layer, hidden, tokens):
        return layer.log_prob(hidden, tokens, temperature)

    assert_same_as_plain(case[0], fast, lambda *given: plain_log_prob(*given, temperature), case[1], device)


def test_nll(case, device):
    def plain(layer, hidden, tokens):
        return -plain_log_prob(layer, hidden, tokens).sum() / (tokens != layer.vocabulary.pad).sum()

    assert_same_as_plain(case[0], Softmax.nll, plain, case[1], device)


def test_divergence(case, device):
    layer, inputs = case

    def fast(layers, hidden, tokens, other):
        return layers[0].divergence(hidden, layers[1], other, tokens)

    def plain(layers, hidden, tokens, other):
        own, target = layers[0](hidden).log_softmax(-1), layers[1](other).log_softmax(-1).detach()
        return (own.exp() * (own - target)).sum(-1)[tokens != layer.vocabulary.pad].mean()

    layers = nn.ModuleList([layer, Softmax(7, layer.vocabulary)])
    assert_same_as_plain(layers, fast, plain, [*inputs, torch.randn(13, 12, 7)], device)


def test_a_tied_layer_trains_the_rows_that_can_be_written(device):
    vocabulary = words(9)
    layer = Softmax(4, vocabulary, nn.Parameter(torch.randn(vocabulary.input_size, 4)))
    inputs = [torch.randn(5, 12, 4), random_sentences(5, vocabulary)]
    assert_same_as_plain(layer, Softmax.log_prob, plain_log_prob, inputs, device)


@pytest.mark.parametrize(("size", "width", "temperature"), [(3, 4, 1.0), (150, 32, 0.5), (700, 70, 1.0)])
def test_samples_follow_the_softmax(device, size, width, temperature):
    layer = Softmax(width, words(size)).to(device).requires_grad_(False)
    layer.bias[1] = -torch.inf
    states, n = 2 * torch.randn(2, width, device=device), 200_000 if device.type == "cuda" else 1500
    drawn = layer.sample(states.repeat(n, 1), temperature).view(n, 2).cpu()
    for row, state in enumerate(states):
        assert_drawn_from(
            drawn[:, row].bincount(minlength=size), (layer(state) / temperature).softmax(0).cpu()
        )


def test_weights_that_are_not_numbers_still_give_valid_ids(device):
    layer = Softmax(4, words(70)).to(device)
    drawn = layer.sample(torch.full((9, 4), torch.nan, device=device))
    assert ((drawn >= 0) & (drawn < 70)).all()


def test_a_token_whose_probability_underflows_keeps_its_gradient_and_its_score(device):
    layer = Softmax(4, words(5)).to(device)
    layer.bias.data[2] = -500
    hidden, tokens = torch.zeros(1, 4, device=device), torch.tensor([2], device=device)
    loss = layer.nll(hidden, tokens)
    assert 87 < loss < 505
    assert torch.autograd.grad(loss, layer.bias)[0][2] == -1
    assert layer.log_prob(hidden, tokens) < -500
