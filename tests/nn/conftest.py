from contextlib import nullcontext

import pytest
import torch

from tests.nn.support import HAS_KERNELS
from textgan_bench.nn.device import as_on_gpu, precision
from textgan_bench.nn.fast import operation


@pytest.fixture
def no_fallback(monkeypatch):
    """A wrong fast version must fail its test, and not be replaced by the plain definition."""
    monkeypatch.setattr(operation, "_admitted", lambda device: operation.OPERATIONS.keys())
    monkeypatch.delenv("TEXTGAN_BENCH_PLAIN", raising=False)


@pytest.fixture(params=["cpu", "plain", *["kernels"] * HAS_KERNELS])
def device(request, monkeypatch, no_fallback):
    """Each way in which the shared code runs."""
    torch.manual_seed(0)
    on_gpu = request.param == "kernels" and torch.cuda.is_available()
    if request.param == "kernels" and not on_gpu:
        monkeypatch.setattr(operation, "backend", lambda device: "triton")
        monkeypatch.setattr(operation, "imitating_gpu", lambda: False)
    with nullcontext() if request.param == "cpu" or on_gpu else as_on_gpu(), precision(tf32=False):
        yield torch.device("cuda:0" if on_gpu else "cpu")
