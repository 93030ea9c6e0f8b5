"""The training jobs of the synthetic test, through the methods' own code, beside TextGAN-PyTorch.

python -m benchmarks.speed --peer PATH/TO/TextGAN-PyTorch [--device cpu] [--length 51] [--rivals] [JOB]...
"""

import os
import sys
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from statistics import median
from subprocess import PIPE, Popen
from tempfile import TemporaryDirectory

import torch

from benchmarks.steps import Steps
from benchmarks.timing import duration, machine, seconds
from textgan_bench.nn.device import choose_device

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


Timer = Callable[[], float]  # does a job, and gives its seconds


def core_jobs(length: int, device: torch.device) -> dict[str, Timer]:
    seqgan, cot = Steps("seqgan", length, device), Steps("cot", length, device)
    for name in ("likelihood_step", "draw", "discriminator_step"):
        seqgan.steps[name]()
    cot.steps["iteration"]()
    return {
        "mle": lambda: seqgan.seconds("likelihood_step", 156),
        "samples": lambda: seconds(lambda: seqgan.method.sample(10_000), device),
        "discriminator": lambda: seqgan.seconds("discriminator_step", 312),
        # Ours also draws the batch and updates the generator, which the peer's figure leaves out.
        "rewards": lambda: seqgan.seconds("generator_step"),
        "CoT": lambda: cot.seconds("iteration", 10) / 10,
    }


def rival_jobs(length: int, device: torch.device) -> dict[str, Timer]:
    """With one rollout on both sides, since the peer takes minutes over more."""

    def timer(method: str, *names: str, **settings: int) -> Timer:
        steps = Steps(method, length, device, **settings)
        return lambda: sum(map(steps.seconds, names))

    return {
        "MaliGAN": timer("maligan", "generator_step"),
        "SentiGAN": timer("sentigan", "generator_step", rollouts=1),
        "LeakGAN": timer("leakgan", "manager_and_worker_step'", rollouts=1),
        "RelGAN": timer("relgan", "generator_step", "discriminator_step"),
    }


@contextmanager
def peer_timer(checkout: Path, length: int, device: torch.device) -> Iterator[Callable[[str], float]]:
    command = [sys.executable, "-m", "benchmarks.peer", str(checkout.resolve()), str(device), str(length)]
    search_path = [str(Path(__file__).resolve().parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(search_path)}
    with (
        TemporaryDirectory() as scratch,  # it writes files where it is started
        Popen(command, cwd=scratch, env=environment, stdin=PIPE, stdout=PIPE, text=True) as peer,
    ):

        def timed(job: str) -> float:
            assert peer.stdout
            print(job, file=peer.stdin, flush=True)
            return float(peer.stdout.readline() or sys.exit(f"The peer failed at the job {job!r}."))

        yield timed


def print_row(job: str, ours: list[float], theirs: list[float]) -> None:
    peer = ratio = "–"
    if theirs:
        ratios = [other / own for own, other in zip(ours, theirs, strict=True)]
        spread = f" ({min(ratios):.2f} to {max(ratios):.2f})" if len(ratios) > 1 else ""
        peer, ratio = duration(median(theirs)), f"{median(ratios):.2f}{spread}"
    print(f"| {TITLES[job]} | {peer} | {duration(median(ours))} | {ratio} |", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help="such as mle or rewards; all by default")
    parser.add_argument(
        "--peer", type=Path, help="a checkout of TextGAN-PyTorch; without it, ours alone is timed"
    )
    parser.add_argument("--device")
    parser.add_argument("--length", type=int, default=20)
    parser.add_argument("--rivals", action="store_true", help="also the other methods that both tools have")
    parser.add_argument("--turns", type=int, default=3, help="that each side takes at each job")
    options = parser.parse_args()
    length, device = options.length, choose_device(options.device)
    jobs = core_jobs(length, device) | (rival_jobs(length, device) if options.rivals else {})
    print(f"{machine(device)}, length {length}\n")
    print("| Job | TextGAN-PyTorch | textgan-bench | Ratio |\n|---|--:|--:|--:|")
    ours: dict[str, list[float]] = defaultdict(list)
    theirs: dict[str, list[float]] = defaultdict(list)
    with peer_timer(options.peer, length, device) if options.peer else nullcontext() as peer:
        for job in options.jobs or jobs:
            # In turns, so that a change in a shared machine's speed falls on both sides.
            for _ in range(options.turns):
                theirs[job] += [peer(job)] if peer else []
                ours[job].append(jobs[job]())
            print_row(job, ours[job], theirs[job])
    if SCHEDULE.keys() <= ours.keys():
        print_row("schedule", schedule(ours), schedule(theirs) if options.peer else [])


def schedule(timings: dict[str, list[float]]) -> list[float]:
    return [sum(count * median(timings[job]) for job, count in SCHEDULE.items())]


if __name__ == "__main__":
    main()
