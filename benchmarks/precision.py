"""Scores after training on a GPU as it ships, with ten-bit factors, and after training in float32 throughout.

python -m benchmarks.precision [--budget quick] [--seeds 5] [METHOD]...
"""

from argparse import ArgumentParser
from contextlib import nullcontext
from tempfile import TemporaryDirectory
from unittest.mock import patch

import torch

import textgan_bench
from benchmarks.timing import machine


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=["mle", "seqgan", "cot"])
    parser.add_argument("--budget", default="quick")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    print(f"{machine(torch.device('cuda'))}, {options.budget} budget, {options.seeds} seeds\n")
    print("| Method | Metric | Precision | Mean | 95% interval |\n|---|---|---|--:|--:|")
    in_float32 = patch("textgan_bench.nn.graph.training_precision", nullcontext)
    for name, precision in (("as shipped", nullcontext()), ("float32", in_float32)):
        with TemporaryDirectory() as results, precision:
            choices = {"budget": options.budget, "seeds": options.seeds, "device": "cuda"}
            textgan_bench.run("synthetic", options.methods, results=results, **choices)
            scores = textgan_bench.load_results("synthetic", results=results)
        for row in scores.query("metric in ('nll_oracle', 'nll_test') and method != 'oracle'").itertuples():
            print(
                f"| {row.method} | {row.metric} | {name} | {row.mean:.3f} | {row.low:.3f} to {row.high:.3f} |"
            )


if __name__ == "__main__":
    main()
