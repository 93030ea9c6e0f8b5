import pytest
import torch
from torch import nn

from textgan_bench.nn import Adam, Batches, RMSProp


@pytest.mark.parametrize(
    ("clip", "decay", "betas"), [(None, 0, (0.9, 0.999)), (0.5, 0.1, (0.5, 0.9)), (1e6, 0, (0, 0.9))]
)
def test_adam_is_torchs(device, clip, decay, betas):
    starts = [torch.randn(shape) for shape in [(3000,), (7, 5), (1,)]]
    ours = [start.to(device, copy=True).requires_grad_() for start in starts]
    theirs = [start.double().requires_grad_() for start in starts]
    optimiser = Adam(ours, 0.05, clip=clip, betas=betas, weight_decay=decay)
    reference = torch.optim.AdamW(theirs, 0.05, tuple(map(float, betas)), weight_decay=decay)
    for step in range(1, 6):
        optimiser.minimise(sum(step * (weights - 9).square().sum() for weights in ours))
        reference.zero_grad()
        sum(step * (weights - 9).square().sum() for weights in theirs).backward()
        nn.utils.clip_grad_norm_(theirs, clip or torch.inf)
        reference.step()
    for mine, expected in zip(ours, theirs, strict=True):
        torch.testing.assert_close(mine.cpu().double(), expected, atol=2e-5, rtol=0)


def test_rmsprop_starts_its_mean_square_at_one():
    weights = torch.zeros(1, requires_grad=True)
    RMSProp([weights], 0.01, clip=2).minimise(3 * weights.sum())
    assert weights.item() == pytest.approx(-0.01 * 2 / (0.9 + 0.1 * 2**2) ** 0.5)


@pytest.mark.parametrize(("rows", "size"), [(10, 4), (3, 8), (1, 2)])
def test_batches_see_every_row_equally_often(rows, size):
    batches = Batches(torch.arange(rows), size)
    seen = torch.cat([batches.next() for _ in range(rows)])
    assert seen.bincount().tolist() == [size] * rows
