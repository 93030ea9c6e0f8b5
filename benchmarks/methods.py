"""Every method's steps at the paper budget: the time of each, of the whole schedule, and the GPU's memory.

python -m benchmarks.methods [--device cpu] [--length 51] [--width 512] [--size 50000] [--profile] [METHOD]...
"""

import gc
from argparse import ArgumentParser

import torch

from benchmarks.steps import VOCABULARY_SIZE, Steps
from benchmarks.timing import duration, machine
from textgan_bench.nn.device import choose_device
from textgan_bench.planning.plan import every_method


def print_profile(steps: Steps, name: str) -> None:
    with torch.profiler.profile() as profile:
        steps.seconds(name, patience=1e-9)
    on_gpu = steps.device.type == "cuda"
    costs = [
        (one.self_device_time_total if on_gpu else one.self_cpu_time_total, one)
        for one in profile.key_averages()
    ]
    print(f"\n{name}: {sum(one.count for cost, one in costs if cost)} calls")
    for cost, one in sorted(costs, key=lambda pair: -pair[0])[:30]:
        if cost:
            print(f"{cost:10.1f} µs {one.count:5} × {one.key[:150]}")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=every_method())
    parser.add_argument("--device")
    parser.add_argument("--length", type=int, default=20)
    parser.add_argument("--width", type=int, default=32)
    parser.add_argument("--size", type=int, default=VOCABULARY_SIZE, help="of the vocabulary")
    parser.add_argument("--profile", action="store_true", help="also list each step's costliest operations")
    options = parser.parse_args()
    device = choose_device(options.device)
    on_gpu = device.type == "cuda"
    print(f"{machine(device)}, length {options.length}, width {options.width}, vocabulary {options.size}\n")
    print("| Method | Schedule, summed | GPU memory | Steps |\n|---|--:|--:|---|")
    for method in options.methods:
        if on_gpu:
            gc.collect()
            torch.cuda.empty_cache()
            torch.cuda.reset_peak_memory_stats(device)
        steps = Steps(method, options.length, device, options.size, width=options.width)
        in_a_row = {name: 20 if on_gpu and calls > 10_000 else 1 for name, calls in steps.calls.items()}
        each = {name: steps.seconds(name, n, patience=0.2) / n for name, n in in_a_row.items()}
        total = sum(steps.calls[name] * each[name] for name in each)
        memory = f"{torch.cuda.max_memory_reserved(device) / 1e9:.1f} GB" if on_gpu else "–"
        listed = "; ".join(f"{steps.calls[name]:,} × {name} {duration(each[name])}" for name in each)
        print(f"| {method} | {duration(total)} | {memory} | {listed} |", flush=True)
        for name in each if options.profile else ():
            print_profile(steps, name)
        steps.release()
        del steps


if __name__ == "__main__":
    main()
