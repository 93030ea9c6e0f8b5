"""The Triton kernels with no GPU: run in the interpreter, and compiled for GPUs that are not there."""

import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

from textgan_bench.nn.device import precision
from textgan_bench.nn.fast import kernels
from textgan_bench.nn.fast.comparison import moved, results
from textgan_bench.nn.fast.operation import OPERATIONS

triton = pytest.importorskip("triton", reason="needs Triton, which comes with GPU builds of torch")
pytestmark = pytest.mark.skipif(bool(os.environ.get("TRITON_INTERPRET")), reason="inside the interpreter")

SHARED_KILOBYTES = {80: 163, 90: 227, "gfx90a": 64}  # that a block may use
LAUNCHED = {
    (path.stem, name)
    for path in Path(kernels.__file__).parent.glob("*.py")
    for name in re.findall(r"^ +(_\w+)\[", path.read_text(encoding="utf-8"), re.MULTILINE)
}


def test_in_the_interpreter():
    """Each kernel against its plain definition. Triton reads TRITON_INTERPRET when it is imported."""
    tests = Path(__file__).with_name("test_operations.py")
    command = [sys.executable, "-m", "pytest", "-n0", "-q", "-k", "kernels", tests]
    environment = os.environ | {"TRITON_INTERPRET": "1", "CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, cwd=tests.parents[2])
    assert done.returncode == 0, done.stdout[-5000:]


@pytest.mark.parametrize(
    "target", [("cuda", 80, 32), ("cuda", 90, 32), ("hip", "gfx90a", 64)], ids=["sm_80", "sm_90", "gfx90a"]
)
def test_every_kernel_compiles(target, monkeypatch):
    from triton.backends.compiler import GPUTarget

    compiled, run = set(), triton.JITFunction.run

    def compile_only(kernel, *arguments, warmup, **options):
        binary = run(kernel, *arguments, warmup=True, **options)
        assert binary.asm["cubin" if target[0] == "cuda" else "hsaco"]
        assert binary.metadata.shared <= SHARED_KILOBYTES[target[1]] * 1024
        compiled.add((kernel.module.rpartition(".")[2], kernel.__name__))

    driver = SimpleNamespace(
        get_current_device=lambda: target,
        get_current_stream=lambda device: 0,
        get_current_target=lambda: GPUTarget(*target),
    )
    monkeypatch.setattr(triton.runtime.driver, "_active", driver)
    monkeypatch.setattr(triton.JITFunction, "run", compile_only)
    monkeypatch.setattr(torch.version, "hip", "7.0" if target[0] == "hip" else None)
    for operation in OPERATIONS.values():
        if "triton" in operation.versions:
            arguments = moved(next(operation.examples()), torch.device("cpu"), torch.float32)
            for tf32 in (False, True):
                with precision(tf32):
                    results(lambda *given, one=operation: one.unchecked("triton", *given), arguments)
    assert compiled == LAUNCHED
