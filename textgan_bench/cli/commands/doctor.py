"""textgan-bench doctor"""

import typer

from textgan_bench.cli.options import DeviceOption


def doctor(device: DeviceOption = None) -> None:
    """Check the installation and the device, and compare each fast operation with plain torch."""
    import platform
    from importlib.metadata import version

    import torch

    from textgan_bench.nn.device import choose_device, hardware_name, is_plain, running_on
    from textgan_bench.nn.fast.comparison import compare_all, library_versions, speed_up
    from textgan_bench.nn.fast.operation import OPERATIONS
    from textgan_bench.nn.threads import fixed_threads

    facts = {"textgan-bench": version("textgan-bench"), **library_versions(), "system": platform.platform()}
    for name, fact in facts.items():
        print(f"{name:<14} {fact}", flush=True)
    chosen = choose_device(device)
    print(f"{'GPUs seen':<14} {torch.cuda.device_count()}")
    print(f"{'device':<14} {chosen}, {hardware_name(chosen)}")
    if chosen.type == "cuda":
        gpu = torch.cuda.get_device_properties(chosen)
        print(f"{'':<14} compute capability {gpu.major}.{gpu.minor}, {gpu.total_memory / 1e9:.0f} GB")
    if is_plain():
        print("TEXTGAN_BENCH_PLAIN is set, so runs use none of the fast operations.")

    print(f"\n{'Operation':<26} {'Speed-up':>8}  Fast version, beside plain torch", flush=True)
    with running_on(chosen), fixed_threads():
        faults = compare_all(chosen)
        for name, operation in sorted(OPERATIONS.items()):
            fault = faults.get(name)
            gain = f"{speed_up(operation, chosen):.1f}x" if fault == "" else "-"
            outcome = (
                f"FAILED: it {fault}" if fault else "none for this device" if fault is None else "agrees"
            )
            print(f"{name:<26} {gain:>8}  {outcome}", flush=True)
    if any(faults.values()):
        print("\nRuns use plain torch in place of those that failed. Please put this output in a bug report.")
        raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    app.command()(doctor)
