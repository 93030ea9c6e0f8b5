"""What a record says about the machine and the code that made it."""

import platform
import subprocess
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

import torch

from textgan_bench.planning.experiment import Experiment


def device_name(experiment: Experiment) -> str:
    device = experiment.device
    return f"cuda ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else "cpu"


@cache
def code_versions() -> dict[str, str]:
    versions = {name: version(name) for name in ("textgan-bench", "torch", "numpy")}
    versions["python"] = platform.python_version()
    if ((checkout := Path(__file__).parents[2]) / ".git").exists():
        command = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--abbrev=12"]
        with suppress(OSError):  # a cluster's nodes may have no git
            versions["commit"] = subprocess.run(command, capture_output=True, text=True).stdout.strip()
    return versions
