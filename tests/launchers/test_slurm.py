"""The Slurm launcher on submitit's local executor. `.ci/slurm` checks it on a real Slurm."""

import os
import sys
from pathlib import Path

import pytest

from tests.workshop import ONCE_EACH, RUN, folder_of, numbers, run, steps
from textgan_bench.launchers import slurm
from textgan_bench.launchers.slurm_options import choose_cluster
from textgan_bench.results.store import read_record

submitit = pytest.importorskip("submitit")
pytestmark = [
    pytest.mark.usefixtures("workshop"),
    pytest.mark.skipif(sys.platform == "win32", reason="no Slurm"),
]


def test_runs_are_requeued_and_a_lost_one_is_recorded(cli, monkeypatch, undisturbed):
    arrays = []

    def executor(folder, cluster, at_once, more):
        arrays.append(more)
        local = submitit.LocalExecutor(folder)
        local.update_parameters(timeout_min=cluster.minutes, stderr_to_stdout=True)
        return local

    monkeypatch.setattr(slurm, "which", lambda name: name)
    monkeypatch.setattr(slurm, "_executor", executor)
    monkeypatch.setattr(slurm, "_queued", lambda tasks: {task.job_id for task in tasks if not task.done()})
    monkeypatch.setattr(slurm, "QUEUE_SECONDS", 0)
    Path("checkpoints").touch()
    Path("follower.3").write_text("warn once")
    Path("loner.3").write_text("die once")
    assert cli(*RUN, "--launcher", "slurm").code == 1
    assert arrays[0] == {} and arrays[1]["dependency"].startswith("afterany:")
    assert "ended without a result" in read_record(folder_of("loner")).error
    assert steps() == ONCE_EACH | {"follower": 7, "loner": 4}

    run()
    assert steps() == {"loner": 3}
    assert cli(*RUN, "--launcher", "slurm").code == 0
    assert len(arrays) == 2
    assert numbers() == undisturbed


@pytest.mark.parametrize(
    ("options", "device", "expected"),
    [
        ({}, None, ("cpu", 120, {"cpus_per_task": 2})),
        ({"time": "1-02:03:04", "cpus-per-task": 4}, None, ("cpu", 1564, {"cpus_per_task": 4})),
        ({"gres": "gpu:a100:1", "time": 30}, None, ("cuda", 30, {"cpus_per_task": 2, "gres": "gpu:a100:1"})),
        ({}, "cuda", ("cuda", 120, {"cpus_per_task": 2, "gpus_per_node": 1})),
        ({"gpus": 1, "cpus-per-gpu": 8}, None, ("cuda", 120, {"gpus": 1, "cpus_per_gpu": 8})),
    ],
)
def test_options(options, device, expected):
    cluster = choose_cluster(options, device)
    assert (cluster.device.type, cluster.minutes, cluster.options) == expected


def test_srun_is_told_the_cpus_and_each_command_has_a_private_folder(cli, monkeypatch):
    (programs := Path("bin").absolute()).mkdir()
    for name in ("sbatch", "srun"):
        (programs / name).write_text('#!/bin/sh\ncp "$1" script.sh; echo no such partition >&2; exit 1\n')
        (programs / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    for cpus in (2, 6):
        outcome = cli(*RUN, "--launcher", "slurm", "--slurm", f"cpus-per-task={cpus}")
        assert outcome.code == 2 and "no such partition" in outcome.err
        (srun,) = [line for line in Path("script.sh").read_text().splitlines() if line.startswith("srun")]
        assert f" --ntasks=1 --cpus-per-task={cpus} " in srun
    assert [folder.stat().st_mode & 0o777 for folder in Path("results/.slurm").iterdir()] == [0o700] * 2


def test_a_dry_run_for_gpus_needs_neither_slurm_nor_a_gpu(cli):
    outcome = cli("run", "tiny.yaml", "--launcher", "slurm", "--slurm", "gpus=1", "--dry-run")
    assert "on cuda at the paper budget" in outcome.err
    assert outcome.out.count("to train") == 9
