"""Scores after training with a GPU's ten-bit factors, and after training in float32 throughout.

python -m benchmarks.precision [--device cpu] [--budget quick] [--seeds 5] [METHOD]...

A GPU trains as it ships. A CPU imitates that, by cutting both factors of every matrix product to ten bits.
"""

from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import torch
from torch.utils._python_dispatch import TorchDispatchMode

import textgan_bench
from benchmarks.timing import machine
from textgan_bench.nn.device import as_on_gpu, choose_device
from textgan_bench.nn.fast.graph import GraphedStep

# Each product, and the place of its first factor among the arguments.
PRODUCTS = {"mm": 0, "bmm": 0, "addmm": 1, "baddbmm": 1}
TEN_BITS = -(1 << 13)  # of float32's 23. Cutting errs twice as far as rounding, and always one way.


class TenBitFactors(TorchDispatchMode):
    def __torch_dispatch__(self, operation: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if (first := PRODUCTS.get(operation.overloadpacket.__name__)) is not None:
            cut = [(one.view(torch.int32) & TEN_BITS).view(torch.float32) for one in args[first : first + 2]]
            args = (*args[:first], *cut, *args[first + 2 :])
        return operation(*args, **(kwargs or {}))


@contextmanager
def imitated_gpu() -> Iterator[None]:
    plain = GraphedStep.__call__

    def step(self: GraphedStep[Any]) -> Any:
        # Without oneDNN's fused LSTM, the LSTM's products are cut too.
        with as_on_gpu(), torch.backends.mkldnn.flags(enabled=False, allow_tf32=None), TenBitFactors():
            return plain(self)

    with patch.object(GraphedStep, "__call__", step):
        yield


def precisions(device: torch.device) -> dict[str, AbstractContextManager[Any]]:
    if device.type == "cpu":
        return {"ten bits": imitated_gpu(), "float32": nullcontext()}
    return {
        "ten bits": nullcontext(),
        "float32": patch("textgan_bench.nn.fast.graph.precision", lambda tf32: nullcontext()),
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=["mle", "seqgan", "cot"])
    parser.add_argument("--device")
    parser.add_argument("--budget", default="quick")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    device = choose_device(options.device)
    print(f"{machine(device)}, {options.budget} budget, {options.seeds} seeds\n")
    print("| Method | Metric | Factors | Mean | 95% interval |\n|---|---|---|--:|--:|")
    for name, precision in precisions(device).items():
        with TemporaryDirectory() as results, precision:
            choices = {"budget": options.budget, "seeds": options.seeds, "device": str(device)}
            textgan_bench.run("synthetic", options.methods, results=results, **choices)
            scores = textgan_bench.load_results("synthetic", results=results)
        for row in scores.query("metric in ('nll_oracle', 'nll_test') and method != 'oracle'").itertuples():
            interval = f"{row.low:.3f} to {row.high:.3f}"
            print(f"| {row.method} | {row.metric} | {name} | {row.mean:.3f} | {interval} |", flush=True)


if __name__ == "__main__":
    main()
