import pytest
import torch
from torch.nn.functional import conv1d, cross_entropy, pad

from tests.nn.support import assert_same_as_plain, random_sentences, words
from textgan_bench.nn import (
    ConvolutionalDiscriminator,
    ConvolutionSettings,
    Highway,
    PooledConvolutions,
    discriminator,
)
from textgan_bench.nn.device import precision
from textgan_bench.nn.fast import convolution


def plain_features(network, inputs, mask):
    """One sentence at a time, without its padding."""
    rows = []
    for sentence, length in zip(inputs, mask.sum(1), strict=True):
        maxima = []
        for (width, count), matrix in zip(network.filters, network.matrices(), strict=True):
            filled = pad(sentence[:length].T, (0, max(0, width - length)))
            maxima.append(conv1d(filled, matrix.view(count, width, -1).transpose(1, 2)).amax(1))
        rows.append(torch.cat(maxima))
    return (torch.stack(rows) + network.bias).relu()


@pytest.mark.parametrize(
    ("batch", "time", "embedding", "filters"),
    [(11, 19, 64, [(1, 70), (3, 5), (10, 9), (25, 3)]), (70, 4, 1, [(2, 6)]), (3, 1, 20, [(1, 2), (2, 2)])],
)
def test_convolutions(device, batch, time, embedding, filters):
    mask = torch.arange(time) <= torch.randint(time, (batch, 1))
    inputs = [torch.randn(batch, time, embedding), mask]
    assert_same_as_plain(
        PooledConvolutions(embedding, filters), PooledConvolutions.forward, plain_features, inputs, device
    )


@pytest.mark.parametrize("padded", [True, False])
@pytest.mark.parametrize("room", [1, 10**6])
def test_convolutions_by_lookup(padded, room, monkeypatch, no_fallback):
    monkeypatch.setattr(convolution, "LOOKUP_TABLE", room)
    monkeypatch.setattr(convolution, "LOOKUP_SCORES", room)
    torch.manual_seed(0)
    network, embeddings = PooledConvolutions(5, [(1, 3), (3, 40), (9, 2), (25, 3)]), torch.randn(90, 5)
    tokens = torch.randint(90, (30, 9))
    mask = torch.arange(9) <= torch.randint(0 if padded else 8, 9, (30, 1))
    expected = plain_features(network, embeddings[tokens], mask)
    torch.testing.assert_close(network.of_tokens(embeddings, tokens, mask), expected)


@pytest.mark.parametrize("loudness", [1e-12, 1, 1e9])
def test_convolutions_in_training_precision_keep_three_digits(device, loudness):
    network = PooledConvolutions(64, [(1, 70), (3, 5), (10, 9)]).to(device)
    # Eighths and their products are exact at any precision, so that the same windows win.
    network.weight.data = (network.weight * 64).round() / 8
    inputs = (torch.randn(20, 12, 64, device=device) * 8).round().div(8)
    inputs.requires_grad_()
    mask, upstream = torch.ones(20, 12, dtype=torch.bool, device=device), torch.randn(20, 84, device=device)
    sources = [inputs, *network.parameters()]
    exact = torch.autograd.grad(network(inputs, mask), sources, upstream)
    with precision(tf32=True):
        ours = torch.autograd.grad(network(inputs, mask), sources, upstream * loudness)
    for one, other in zip(ours, exact, strict=True):
        assert (one / loudness - other).norm() < 1e-3 * other.norm()


def plain_highway(layer, y):
    (a_matrix, c_matrix), (a, c) = layer.weight.chunk(2), layer.bias.chunk(2)
    gate = (y @ c_matrix.T + c).sigmoid()
    return gate * (y @ a_matrix.T + a).relu() + (1 - gate) * y


def test_highway(device):
    assert_same_as_plain(Highway(37), Highway.forward, plain_highway, [torch.randn(40, 37)], device)


def small_discriminator(vocabulary, classes=2):
    settings = ConvolutionSettings(
        discriminator_embedding=6, discriminator_filters=[(2, 4), (5, 3)], discriminator_dropout=0
    )
    return ConvolutionalDiscriminator(vocabulary, settings, classes)


@pytest.mark.parametrize("classes", [2, 3])
def test_loss_is_cross_entropy_and_a_tenth_of_the_output_layers_squares(device, classes):
    def plain(network, tokens, classes):
        squares = network.output.weight.square().sum() + network.output.bias.square().sum()
        return cross_entropy(network(tokens), classes) + 0.1 * squares

    inputs = [random_sentences(70, words(8)), torch.randint(classes, (70,))]
    assert_same_as_plain(
        small_discriminator(words(8), classes), ConvolutionalDiscriminator.loss, plain, inputs, device
    )


def test_a_score_depends_on_neither_padding_nor_neighbours(device, monkeypatch):
    monkeypatch.setattr(discriminator, "CPU_SENTENCES", 4)
    monkeypatch.setattr(discriminator, "MANY_SENTENCES", 6)
    vocabulary = words(8)
    network, tokens = small_discriminator(vocabulary).to(device), random_sentences(15, vocabulary).to(device)
    alone = torch.cat([network.probability(row[row != vocabulary.pad][None]) for row in tokens])
    torch.testing.assert_close(network.probability(pad(tokens, (0, 9), value=vocabulary.pad)), alone)


def test_the_published_discriminator_has_1720_features():
    assert sum(count for _, count in ConvolutionSettings().discriminator_filters) == 1720
