"""Example arguments for each operation: awkward sizes first, and last those of the synthetic test."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

Arguments = Iterator[tuple[Any, ...]]

DISTINCT_ROWS = 5  # a random operation's example repeats this many rows, in turn
DRAWS = 3000  # for each of them
FILTERS = ((1, 100), (2, 200), (3, 200), (5, 200), (10, 100), (20, 160))


def _trained(*shape: int, std: float = 1.0) -> Tensor:
    return (std * torch.randn(shape)).requires_grad_()


def _eighths(*shape: int) -> Tensor:
    """Their products are exact at any precision, so rounding cannot change which window is the best."""
    return (torch.randn(shape) * 4).round().div(8).requires_grad_()


def _layer(rows: int, width: int, size: int) -> tuple[Tensor, Tensor, Tensor]:
    return _trained(rows, width), _trained(size, width, std=width**-0.5), _trained(size)


def linear() -> Arguments:
    yield *_layer(128, 201, 203)[:2], None
    yield _layer(64, 1720, 3440)


def token_log_prob() -> Arguments:
    for rows, width, size in (9, 10, 2501), (1280, 32, 5000):
        tokens = torch.randint(size, (rows,))
        tokens[::4] = size  # padding
        yield *_layer(rows, width, size), tokens


def weighted_nll() -> Arguments:
    for hidden, weight, bias, tokens in token_log_prob():
        yield hidden, weight, bias, tokens, torch.rand(len(tokens)) * (tokens < len(weight))


def weighted_divergence() -> Arguments:
    for hidden, weight, bias, _, weights in weighted_nll():
        other = _layer(len(hidden), 2 * hidden.shape[1], len(weight))
        yield hidden, weight, bias, *(part.detach() for part in other), weights


def draw_tokens() -> Arguments:
    for width, size, draws, ends in (40, 150, DRAWS, True), (32, 5000, 256, False):
        hidden, weight, bias = (part.detach() for part in _layer(DISTINCT_ROWS, width, size))
        # Some thirty likely tokens, so that each is drawn often enough to tell its frequency.
        bias[torch.randperm(size)[30:]] -= 12
        previous = torch.tensor([3, 0, size - 1, size, 1]).repeat(draws) if ends else None
        yield hidden.repeat(draws, 1), weight, bias, previous


def _lstm(size: int, width: int) -> tuple[Tensor, ...]:
    matrices = _trained(4 * width, size, std=size**-0.5), _trained(4 * width, width, std=width**-0.5)
    return *matrices, _trained(4 * width), torch.zeros(4 * width)


def lstm_step() -> Arguments:
    for rows, size, width in (45, 40, 7), (4096, 32, 32):
        arguments = torch.randn(rows, size), *torch.randn(2, rows, width), *_lstm(size, width)
        yield tuple(part.detach() for part in arguments)


def lstm_sequence() -> Arguments:
    yield _trained(3, 6, 5), _trained(3, 50), _trained(3, 50), *_lstm(5, 50)
    yield _trained(64, 20, 32), None, None, *_lstm(32, 32)


def highway_gate() -> Arguments:
    for rows, size in (5, 37), (64, 1720):
        yield _trained(rows, size), _trained(rows, 2 * size)


def penalised_cross_entropy() -> Arguments:
    for rows, size, classes in (70, 37, 3), (64, 1720, 2):
        yield *_layer(rows, size, classes), torch.randint(classes, (rows,)), 0.1


def pooled_convolutions() -> Arguments:
    for batch, time, size, filters in (11, 10, 100, ((1, 70), (3, 5), (11, 3))), (64, 20, 64, FILTERS):
        mask = torch.arange(time) <= torch.randint(2 * time, (batch, 1))
        weight = _eighths(sum(width * count for width, count in filters), size)
        yield _eighths(batch, time, size), mask, weight, _eighths(sum(n for _, n in filters)), filters


def pooled_token_convolutions() -> Arguments:
    for inputs, mask, weight, bias, filters in pooled_convolutions():
        mask, embeddings = mask.repeat(8, 1), torch.randn(500, inputs.shape[2])
        yield embeddings, torch.randint(500, mask.shape), mask, weight.detach(), bias.detach(), filters


def adam_step() -> Arguments:
    awkward, usual = [(3000,), (7, 5), (1,)], [(5000, 32), (128, 32), (128,)]
    for shapes, decay, clip in (awkward, 0.5, 0.5), (usual, 0.0, None):
        # Parameters no larger than a step, so that an error in the step shows in them.
        parameters, gradients, means = ([0.1 * torch.randn(shape) for shape in shapes] for _ in range(3))
        squares = [0.01 * (0.1 + torch.rand(shape)) for shape in shapes]
        yield parameters, gradients, means, squares, torch.tensor(3.0), 0.1, (0.5, 0.9), 1e-8, decay, clip
