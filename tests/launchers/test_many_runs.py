"""Workers, shards and GPUs divide the work, and change no number."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock, call

import pytest
from filelock import FileLock

from tests.workshop import ONCE_EACH, RUN, edit, folder_of, numbers, run, start, steps, wait_until
from textgan_bench.core import progress
from textgan_bench.core.errors import InputError
from textgan_bench.core.suite import load_suite
from textgan_bench.launchers import pool
from textgan_bench.launchers.worker import Worker
from textgan_bench.planning.plan import plan
from textgan_bench.planning.schedule import Batch, gpu_batches
from textgan_bench.results.store import read_record

pytestmark = pytest.mark.usefixtures("workshop")
needs_signals = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def test_workers_give_the_same_numbers_and_one_that_dies_takes_no_other_run_along(cli, undisturbed):
    Path("loner.3").write_text("die")
    outcome = cli(*RUN, "--jobs", 2)
    assert outcome.code == 1 and "follower, seed 0: done" in outcome.err
    assert "ended with the code 70" in read_record(folder_of("loner")).error
    assert steps() == ONCE_EACH | {"loner": 8}
    assert read_record(folder_of("follower")).training.shared_by == 2
    assert numbers() == {key: value for key, value in undisturbed.items() if key[0] != "loner"}


@needs_signals
def test_workers_end_with_a_killed_parent():
    Path("unigram.3").write_text("wait")
    with start("--jobs", "2") as process:
        wait_until(Path("waiting").exists)
        process.kill()
    assert Path("waiting").read_text() != str(process.pid)
    with FileLock(folder_of("unigram") / ".lock", timeout=60):
        assert not (folder_of("unigram") / "training.json").exists()


@needs_signals
def test_ctrl_c_stops_all_workers_without_a_traceback():
    Path("unigram.3").write_text("wait")
    command = [sys.executable, "-m", "textgan_bench", *RUN, "--jobs", "2"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        wait_until(Path("waiting").exists)
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        notes = process.communicate(timeout=120)[1]  # the pipe stays open while any worker lives
    assert process.returncode == 130
    assert "Traceback" not in notes and "Warning" not in notes and "trying again" not in notes


SCRIPT = """
import textgan_bench

print("started")
records = textgan_bench.run("tiny.yaml", budget="smoke", device="cpu", jobs=2)
print(*[record.label for record in records if not record.error])
"""


def test_a_script_needs_no_main_guard_and_keeps_its_standard_output():
    Path("script.py").write_text(SCRIPT)
    edit("unigram.py", "weights = self.table.weight", "weights = self.table.weight; print('fitting')")
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert done.stdout == "started\nreal unigram follower loner\n"
    assert done.stderr.count("fitting") == 3 and "started" not in done.stderr


@needs_signals
def test_a_workers_progress_is_shown_and_cleared_when_it_dies(monkeypatch):
    def show_and_die():
        from textgan_bench.core import progress

        with progress.progress("training", 10) as report:
            report(3)
            os.kill(os.getpid(), signal.SIGKILL)

    monkeypatch.setattr(progress, "display", display := Mock())
    with closing(Worker()) as worker:
        error = worker.submit(show_and_die).exception()
    assert display.mock_calls == [call.show("training", 3, 10), call.hide("training")]
    assert pool._cause(error).endswith("the code -9, as it does when the system runs out of memory")


def test_wrong_input_that_a_worker_finds_stops_the_command():
    refusal = "from textgan_bench.core.errors import InputError; raise InputError('no such thing')"
    edit("unigram.py", 'raise ValueError("out of luck")', refusal)
    Path("loner.3").write_text("crash")
    with pytest.raises(InputError, match="no such thing"):
        run(jobs=2)


def test_a_run_that_lacks_memory_in_company_is_tried_alone(monkeypatch, undisturbed):
    monkeypatch.setattr(pool, "cpu_batches", lambda jobs, workers: [Batch(jobs, 3)])  # as on a GPU
    Path("loner.3").write_text("memory once")
    records = run()
    assert [record.training.shared_by for record in records[1:]] == [3, 3, 1]
    assert steps() == ONCE_EACH | {"loner": 10}
    assert numbers() == undisturbed


def test_shards_merge_by_copying_and_train_a_stage_once(undisturbed):
    for number in (1, 2):
        run(shard=f"{number}/2", results=f"part{number}")
        shutil.copytree(f"part{number}", "results", dirs_exist_ok=True)
    assert steps() == ONCE_EACH
    assert numbers() == undisturbed
    run()
    assert steps() == {}


@pytest.mark.parametrize("count", [1, 2, 3, 4, 6, 7])
def test_shards_hold_each_run_once_and_none_is_idle_without_need(count):
    shards = [run(seeds=2, shard=f"{number + 1}/{count}", dry_run=True) for number in range(count)]
    assert sorted(one for shard in shards for one in shard) == sorted(run(seeds=2, dry_run=True))
    assert sum(map(bool, shards)) == min(count, 6)


def jobs(*methods, seeds=3):
    return plan(load_suite("synthetic"), "smoke", methods, seeds)


def test_stages_are_found_without_training():
    found = {job.label: [stage.label for stage in job.stages()] for job in jobs("all", seeds=1)}
    expected = {
        "mle": [],
        "cot": [],
        "seqgan": ["mle"],
        "delibgan-2": ["delibmle"],
        "relgan": ["relgan-pretraining"],
    }
    assert {label: found[label] for label in expected} == expected


@pytest.mark.parametrize(
    ("workers", "gpus", "expected"),
    [
        (1, 1, [("mle0 mle1 mle2", 5), ("seqgan0 seqgan1 seqgan2", 5)]),
        (3, 4, [("mle0", 5), ("mle1 mle2", 5), ("seqgan0 seqgan1 seqgan2", 5)]),
        (4, 1, [("mle0 mle1 mle2 seqgan0 seqgan1 seqgan2", 4)]),
        (3, 2, [("mle0 mle2 seqgan0 seqgan2", 2), ("mle1 seqgan1", 1)]),
    ],
)
def test_each_gpu_has_one_process_at_a_time(workers, gpus, expected):
    batches = gpu_batches(jobs("seqgan", "mle"), workers, gpus)
    assert [
        (" ".join(f"{job.label}{job.seed}" for job in one.jobs), one.at_once) for one in batches
    ] == expected


def test_several_bars_share_one_display(monkeypatch, capsys, caplog):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    caplog.set_level("INFO", "textgan_bench")
    stream = sys.stderr
    with progress.progress("first", 10) as first:
        first(3)
        with progress.progress("second", 20) as second:
            second(5)
            last_frame = capsys.readouterr().err.rpartition("first")[2]
    assert "3/10" in last_frame and "5/20" in last_frame
    assert sys.stderr is stream
