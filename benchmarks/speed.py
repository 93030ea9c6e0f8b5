"""The training jobs of the synthetic test, through the methods' own code, beside TextGAN-PyTorch.

python -m benchmarks.speed --peer PATH/TO/TextGAN-PyTorch [--device cpu] [--length 51] [--rivals]
"""

import json
import os
import platform
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from benchmarks.steps import Steps
from benchmarks.timing import seconds
from textgan_bench.runner.bench import choose_device

TITLES = {
    "mle": "MLE epoch, 156 steps",
    "samples": "10,000 samples",
    "discriminator": "Discriminator epoch, 312 steps",
    "rewards": "Rewards for one batch, 16 rollouts",
    "CoT": "CoT iteration",
    "schedule": "SeqGAN's whole schedule, summed",
    "MaliGAN": "MaliGAN generator step",
    "SentiGAN": "SentiGAN generator step, 1 rollout",
    "LeakGAN": "LeakGAN generator step, 1 rollout",
    "RelGAN": "RelGAN round, 1 + 5 steps",
}
# How often SeqGAN's published schedule does each job.
SCHEDULE = {"mle": 120, "samples": 1050, "discriminator": 3150, "rewards": 200}


def core_jobs(length: int, device: torch.device) -> dict[str, float]:
    seqgan, cot = Steps("seqgan", length, device), Steps("cot", length, device)
    for name in ("likelihood_step", "draw", "discriminator_step"):
        seqgan.steps[name]()
    cot.steps["iteration"]()
    return {
        "mle": seqgan.seconds("likelihood_step", 156, patience=5),
        "samples": seconds(lambda: seqgan.method.sample(10_000), device, patience=3),
        "discriminator": seqgan.seconds("discriminator_step", 312),
        # Ours also draws the batch and updates the generator, which the peer's figure leaves out.
        "rewards": seqgan.seconds("generator_step"),
        "CoT": cot.seconds("iteration", 20, patience=3) / 20,
    }


def rival_jobs(length: int, device: torch.device) -> dict[str, float]:
    """With one rollout on both sides, since the peer takes minutes over more."""
    rounds = {
        "MaliGAN": ({}, ["generator_step"]),
        "SentiGAN": ({"rollouts": 1}, ["generator_step"]),
        "LeakGAN": ({"rollouts": 1}, ["manager_and_worker_step'"]),
        "RelGAN": ({}, ["generator_step", "discriminator_step"]),
    }
    return {
        name: sum(map(Steps(name.lower(), length, device, **settings).seconds, steps))
        for name, (settings, steps) in rounds.items()
    }


def peer_jobs(checkout: Path, length: int, device: torch.device, jobs: list[str]) -> dict[str, float]:
    command = [
        sys.executable,
        "-m",
        "benchmarks.peer",
        str(checkout.resolve()),
        str(device),
        str(length),
        *jobs,
    ]
    search_path = [str(Path(__file__).resolve().parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(search_path)}
    with TemporaryDirectory() as scratch:  # it writes files where it is started
        output = subprocess.run(
            command, cwd=scratch, env=environment, stdout=subprocess.PIPE, check=True
        ).stdout
    return json.loads(output.splitlines()[-1])


def duration(value: float) -> str:
    for unit, size, below in (("ms", 1e-3, 1), ("s", 1, 120), ("min", 60, 7200)):
        if value < below:
            return f"{value / size:.3g} {unit}"
    return f"{value / 3600:.3g} h"


def machine(device: torch.device) -> str:
    chip = (
        torch.cuda.get_device_name(device)
        if device.type == "cuda"
        else f"{torch.get_num_threads()} CPU threads"
    )
    return f"{chip}, torch {torch.__version__}, Python {platform.python_version()}"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "--peer", type=Path, help="a checkout of TextGAN-PyTorch; without it, ours alone is timed"
    )
    parser.add_argument("--device")
    parser.add_argument("--length", type=int, default=20)
    parser.add_argument("--rivals", action="store_true", help="also the other methods that both tools have")
    options = parser.parse_args()
    device = choose_device(options.device)
    ours = core_jobs(options.length, device) | (rival_jobs(options.length, device) if options.rivals else {})
    theirs = peer_jobs(options.peer, options.length, device, list(ours)) if options.peer else {}
    for timings in filter(None, (ours, theirs)):
        timings["schedule"] = sum(count * timings[job] for job, count in SCHEDULE.items())

    print(f"{machine(device)}, length {options.length}\n")
    print("| Job | TextGAN-PyTorch | textgan-bench | Ratio |\n|---|--:|--:|--:|")
    for job in filter(ours.__contains__, TITLES):
        peer, ratio = (duration(theirs[job]), f"{theirs[job] / ours[job]:.1f}") if theirs else ("–", "–")
        print(f"| {TITLES[job]} | {peer} | {duration(ours[job])} | {ratio} |")


if __name__ == "__main__":
    main()
