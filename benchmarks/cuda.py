"""Checks the whole CUDA path, then times it.

python -m benchmarks.cuda [--peer PATH/TO/TextGAN-PyTorch]
"""

import subprocess
import sys
from argparse import ArgumentParser

import torch

TESTS = "tests/nn tests/metrics tests/runner tests/test_oracle.py"
ON_A_GPU = "kernels or cuda or graph or gpu or together"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="a checkout of TextGAN-PyTorch; without it, ours alone is timed")
    checkout = parser.parse_args().peer
    if not torch.cuda.is_available():
        parser.error("torch sees no GPU")
    peer = ["--peer", checkout] if checkout else []
    commands = [
        ["pytest", "-q", *TESTS.split(), "-k", ON_A_GPU],
        ["benchmarks.speed", *peer, "--rivals"],
        ["benchmarks.speed", *peer, "--length", "51"],
        ["benchmarks.methods"],
        ["benchmarks.methods", "--length", "51"],
        ["benchmarks.seeds"],
        ["benchmarks.precision"],
    ]
    failed = []
    for command in commands:
        print(f"\n## {' '.join(command)}\n", flush=True)
        if subprocess.run([sys.executable, "-m", *command]).returncode:
            failed.append(command[0])
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
