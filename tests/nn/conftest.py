import os
import sys
from contextlib import nullcontext

import pytest
import torch

from textgan_bench.nn.device import as_on_gpu, has_kernels


@pytest.fixture(params=["cpu", "fixed shapes", "kernels"])
def device(request, monkeypatch):
    """Each way in which the shared code runs. With TRITON_INTERPRET=1 the kernels run on a CPU, slowly."""
    torch.manual_seed(0)
    if request.param == "kernels":
        if torch.cuda.is_available():
            monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
            yield torch.device("cuda")
            return
        if not os.environ.get("TRITON_INTERPRET"):
            pytest.skip("needs a GPU, or Triton's interpreter")
        for name, module in list(sys.modules.items()):
            if name.startswith("textgan_bench") and vars(module).get("has_kernels") is has_kernels:
                monkeypatch.setattr(module, "has_kernels", lambda tensor: tensor.dtype == torch.float32)
    with nullcontext() if request.param == "cpu" else as_on_gpu():
        yield torch.device("cpu")
