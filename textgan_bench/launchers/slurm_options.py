"""What to ask Slurm for, from the user's --slurm options."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil
from typing import Any

import torch

from textgan_bench.core.errors import InputError
from textgan_bench.nn.threads import CPU_THREADS

MINUTES = 120  # asked for at a time; a run that needs more is requeued and resumes
RESERVED = ("array", "dependency", "error", "output", "signal")  # the launcher sets these itself


@dataclass(frozen=True)
class Cluster:
    """What each Slurm job is given."""

    device: torch.device
    minutes: int
    options: dict[str, Any]  # for sbatch


def choose_cluster(options: Mapping[str, Any], device: str | None) -> Cluster:
    """Check the user's sbatch options. Runs use a GPU if either the options or `device` ask for one."""
    named = {key.lstrip("-").replace("-", "_"): value for key, value in options.items()}
    for key, value in named.items():
        if not re.fullmatch(r"[a-z_]+", key) or "\n" in str(value) or key in RESERVED:
            raise InputError(
                f"--slurm {key}: give one of sbatch's options, other than {', '.join(RESERVED)}."
            )
    has_gpu = any(key.startswith("gpus") for key in named) or "gpu" in str(named.get("gres"))
    kind = (device or ("cuda" if has_gpu else "cpu")).lower()
    if kind not in ("cpu", "cuda"):
        raise InputError(f"With --launcher slurm the device is cpu or cuda, not {device!r}.")
    if kind == "cuda" and not has_gpu:
        named["gpus_per_node"] = 1
    minutes = _minutes(str(named.pop("time", MINUTES)))
    if "cpus_per_gpu" not in named:  # sbatch refuses the two together
        named.setdefault("cpus_per_task", CPU_THREADS)
    return Cluster(torch.device(kind), minutes, named)


def _minutes(time: str) -> int:
    match = re.fullmatch(r"(\d+)|(?:(\d+)-)?(\d+):(\d\d):(\d\d)", time)
    parts = [int(part or 0) for part in match.groups()] if match else [0] * 5
    minutes = ceil(sum(part * size for part, size in zip(parts, (1, 1440, 60, 1, 1 / 60), strict=True)))
    if minutes < 3:  # the warning that has a job requeued comes 90 seconds before its end
        raise InputError(f"--slurm time={time}: write minutes or [DAYS-]HH:MM:SS, at least three minutes.")
    return minutes
