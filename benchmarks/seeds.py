"""Five seeds on one GPU against one, as whole runs at the paper budget with fewer rounds.

python -m benchmarks.seeds [--device cuda]
"""

from argparse import ArgumentParser
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import textgan_bench
from benchmarks.timing import duration, machine
from textgan_bench.nn.device import choose_device

# A tenth of each published schedule or less, in its proportions; evaluation is cut likewise.
SHORTENED: dict[str, dict[str, Any]] = {
    "mle": {"pretrain_epochs": 120},
    "seqgan": {"pretrain_epochs": 3, "discriminator_pretraining": 1, "rounds": 4},
    "cot": {"iterations": 4000},
}


def timed(method: str, seeds: int, device: str, settings: dict[str, Any]) -> tuple[float, float]:
    """The whole call's seconds, and those of its slowest run's training."""
    with TemporaryDirectory() as results:
        named = {f"{method}.{key}": value for key, value in settings.items()}
        began = perf_counter()
        records = textgan_bench.run(
            "synthetic", [method], budget="paper", seeds=seeds, settings=named, device=device, results=results
        )
        assert not any(record.error for record in records)
        return perf_counter() - began, max(record.training.train_seconds for record in records)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--device")
    device = choose_device(parser.parse_args().device)
    print(f"{machine(device)}\n")
    print("| Method | One seed | Five seeds | Ratio | Training alone |\n|---|--:|--:|--:|--:|")
    for method, settings in SHORTENED.items():
        timed(method, 1, str(device), dict.fromkeys(settings, 1))  # loads the libraries and kernels
        (one, training), (five, together) = (timed(method, seeds, str(device), settings) for seeds in (1, 5))
        ratios = f"{five / one:.1f} | {together / training:.1f}"
        print(f"| {method} | {duration(one)} | {duration(five)} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
