import copy
import os

import torch

from textgan_bench import Vocabulary

# With no GPU, test_kernels.py runs test_operations.py's "kernels" cases in Triton's interpreter.
HAS_KERNELS = torch.cuda.is_available() or bool(os.environ.get("TRITON_INTERPRET"))


def words(size, max_length=12):
    return Vocabulary.of_words(map(str, range(size - 2)), max_length)


def random_sentences(n, vocabulary):
    """Of every length, from the empty sentence to one that is cut."""
    time = torch.arange(vocabulary.max_length)
    lengths = torch.randint(vocabulary.max_length + 1, (n, 1))
    tokens = torch.randint(1, vocabulary.size, (n, len(time)))
    return torch.where(time < lengths, tokens, torch.where(time == lengths, vocabulary.end, vocabulary.pad))


def assert_same_as_plain(network, fast, plain, inputs, device):
    """Values and all gradients of `fast` in float32 on the device, against `plain` in float64."""
    results = []
    for function, place, dtype in ((fast, device, torch.float32), (plain, "cpu", torch.float64)):
        own = copy.deepcopy(network).to(place, dtype)
        given = [
            x.to(place, dtype, copy=True).requires_grad_() if x.is_floating_point() else x.to(place)
            for x in inputs
        ]
        value = function(own, *given)
        upstream = torch.randn(value.shape, generator=torch.Generator().manual_seed(1)).to(place, dtype)
        sources = [x for x in (*given, *own.parameters()) if x.requires_grad]
        gradients = torch.autograd.grad(value, sources, upstream, materialize_grads=True)
        with torch.no_grad():
            results.append([x.cpu().double() for x in (value, function(own, *given), *gradients)])
    for ours, exact in zip(*results, strict=True):
        assert (ours - exact).norm() <= 1e-4 * exact.norm() + 1e-7


def assert_drawn_from(counts, probabilities):
    from scipy.stats import chi2

    expected = counts.sum() * probabilities.double()
    assert not counts[expected == 0].any()
    common = expected > 5
    statistic = ((counts - expected)[common] ** 2 / expected[common]).sum()
    assert chi2.sf(float(statistic), int(common.sum())) > 1e-4
    assert counts[~common].sum() <= expected[~common].sum() + 5 * expected[~common].sum().sqrt() + 3
