"""Checks the whole CUDA path, then times it. It stops after ten minutes, and names what is left.

python -m benchmarks.cuda [--peer PATH/TO/TextGAN-PyTorch] [--minutes 10] [STAGE]...
"""

import os
import signal
import subprocess
import sys
from argparse import ArgumentParser
from contextlib import suppress
from time import monotonic

import torch

TESTS = "tests/nn tests/metrics tests/training tests/tasks"
ON_A_GPU = "(kernels or cuda or graph or gpu or together) and not test_kernels"


def stages(checkout: str | None) -> dict[str, list[str]]:
    """Modules with their arguments, the most telling first."""
    speed = ["benchmarks.speed", "--turns", "1", *(["--peer", checkout] if checkout else [])]
    return {
        "doctor": ["textgan_bench", "doctor"],
        "tests": ["pytest", "-q", *TESTS.split(), "-k", ON_A_GPU],
        "ratios": [*speed, "--rivals"],
        "precision": ["benchmarks.precision"],
        "methods": ["benchmarks.methods"],
        "methods-51": ["benchmarks.methods", "--length", "51"],
        "ratios-51": [*speed, "--length", "51"],
        "wmt-memory": ["benchmarks.methods", "--length", "51", "--width", "512"],
        "vocabulary": ["benchmarks.methods", "--size", "50000", "mle", "seqgan", "delibgan-2", "cot"],
        "seeds": ["benchmarks.seeds"],
    }


def outcome(command: list[str], deadline: float) -> str:
    began = monotonic()
    if began >= deadline:
        return "out of time"
    process = subprocess.Popen([sys.executable, "-m", *command], start_new_session=True)
    try:
        return "failed" if process.wait(deadline - began) else f"done in {monotonic() - began:.0f} s"
    except subprocess.TimeoutExpired:
        return "out of time"
    finally:
        with suppress(ProcessLookupError):  # its workers too, or they would hold on to the GPU
            os.killpg(process.pid, signal.SIGKILL)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("stages", nargs="*", help=f"some of {', '.join(stages(None))}; all by default")
    parser.add_argument("--peer", help="a checkout of TextGAN-PyTorch; without it, ours alone is timed")
    parser.add_argument("--minutes", type=float, default=10)
    options = parser.parse_args()
    commands, deadline = stages(options.peer), monotonic() + 60 * options.minutes
    if not set(options.stages) <= commands.keys():
        parser.error(f"choose from {', '.join(commands)}")
    if not torch.cuda.is_available():
        parser.error("torch sees no GPU")
    outcomes = {}
    for name in options.stages or commands:
        print(f"\n## {name}\n", flush=True)
        outcomes[name] = outcome(commands[name], deadline)
    print("", *(f"{name}: {text}" for name, text in outcomes.items()), sep="\n")
    if left := [name for name, text in outcomes.items() if not text.startswith("done")]:
        sys.exit(f"To repeat these: python -m benchmarks.cuda {' '.join(left)}")


if __name__ == "__main__":
    main()
