"""Kills, crashes, full disks and damaged files lose nothing else."""

import errno
import os
import signal
import sys
from itertools import pairwise
from pathlib import Path
from threading import Event

import pytest

from tests.workshop import ONCE_EACH, RUN, folder_of, numbers, run, start, steps, wait_until
from textgan_bench.evaluation import checkpoints as scoring
from textgan_bench.results.store import read_record
from textgan_bench.training import phases
from textgan_bench.training.locks import locked

pytestmark = pytest.mark.usefixtures("workshop")


def without(label, found):
    return {key: value for key, value in found.items() if key[0] != label}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(
    ("name", "label"), [("SIGINT", "unigram"), ("SIGTERM", "follower"), ("SIGKILL", "loner")]
)
def test_a_killed_run_resumes_to_the_same_numbers(name, label, undisturbed):
    Path("checkpoints").touch()
    Path(f"{label}.3").write_text("wait")
    with start() as process:
        wait_until(Path("waiting").exists)
        process.send_signal(signal.Signals[name])
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    Path(f"{label}.3").unlink()
    (half_written := folder_of(label) / ".checkpoint.safetensors.0.partial").touch()
    run()
    assert steps() == ONCE_EACH | {label: 7}
    assert numbers() == undisturbed
    assert not half_written.exists()


def test_checkpoints_come_at_least_once_a_minute_and_not_at_every_step(monkeypatch):
    """On a clock where each step takes five seconds."""
    saved, log = [0], Path("steps.log")

    def clock():
        return 5 * len(log.read_text().splitlines()) if log.exists() else 0

    monkeypatch.setattr(phases, "monotonic", clock)
    monkeypatch.setattr(phases.TrainingRun, "_write", lambda *_: saved.append(clock()))
    run(settings={"unigram.steps": 40, "follower.steps": 0, "loner.steps": 0})
    gaps = [after - before for before, after in pairwise(saved)]
    assert len(gaps) >= 3 and all(30 <= gap <= 60 for gap in gaps)


def test_a_large_checkpoint_holds_the_state_from_before_training_went_on(monkeypatch, undisturbed):
    write, went_on, written = phases.Snapshot.write, Event(), Event()

    def late(snapshot, path):
        assert went_on.wait(60)
        write(snapshot, path)
        written.set()

    def due(run):
        if run.levels[-1].step == 2:
            run.save_checkpoint()
        if run.levels[-1].step == 5:
            went_on.set()
            assert written.wait(60)
            raise KeyboardInterrupt

    monkeypatch.setattr(phases, "BACKGROUND_BYTES", 0)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(phases.Snapshot, "write", late)
        patch.setattr(phases.TrainingRun, "_checkpoint_if_due", due)
        run()
    run()
    assert steps() == ONCE_EACH | {"unigram": 9}
    assert numbers() == undisturbed


def test_scoring_goes_on_from_where_it_was_stopped(monkeypatch, undisturbed):
    measured, compute = [], scoring.compute

    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(scoring, "DRAFT_SECONDS", 0)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("textgan_bench.launchers.job._store", stop)
        run()
    monkeypatch.setattr(
        scoring, "compute", lambda ids, evidence: measured.extend(ids) or compute(ids, evidence)
    )
    run(shard="1/3")
    assert measured == []
    run()
    assert numbers() == undisturbed


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [
        ("crash", "ValueError: out of luck"),
        ("exit", "SystemExit: 3"),
        ("memory", "OutOfMemoryError"),
        ("nan", "NaN"),
    ],
)
def test_a_failure_is_recorded_and_the_others_go_on(mishap, cause, cli, undisturbed):
    Path("checkpoints").touch()
    Path("follower.3").write_text(f"{mishap} once")
    outcome = cli(*RUN)
    assert outcome.code == 1 and cause in outcome.err and "Traceback" not in outcome.err
    assert cause in read_record(folder_of("follower")).error
    assert "Traceback" in (folder_of("follower") / "traceback.txt").read_text()
    assert numbers() == without("follower", undisturbed)
    assert cli(*RUN).code == 0
    assert numbers() == undisturbed


@pytest.fixture
def full_disk(monkeypatch):
    """Call it with a pattern: files whose paths match then cannot be written."""

    def fill(pattern):
        replace = Path.replace

        def refuse(source, target):
            if target.match(pattern):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return replace(source, target)

        patch.setattr(Path, "replace", refuse)
        return patch.undo

    with monkeypatch.context() as patch:
        yield fill


@pytest.mark.parametrize("file", ["final.safetensors", "training.json", "samples.txt", "record.json", "*"])
def test_a_full_disk_names_the_file_and_harms_no_other_run(file, cli, full_disk, undisturbed):
    make_room = full_disk(f"follower-*/{file}")
    outcome = cli(*RUN)
    named = folder_of("follower") / file.replace("*", "final.safetensors")
    assert outcome.code == 1 and repr(str(named.absolute())) in outcome.err
    assert numbers() == without("follower", undisturbed)
    assert not list(Path().rglob("*.partial"))
    make_room()
    assert cli(*RUN).code == 0
    assert numbers() == undisturbed


def test_a_full_disk_spoils_no_finished_run(cli, full_disk, undisturbed):
    run()
    full_disk("follower-*/*")
    assert cli(*RUN).code == 1
    assert numbers() == undisturbed


def test_training_outlives_a_checkpoint_that_cannot_be_written(cli, full_disk, undisturbed):
    Path("checkpoints").touch()
    full_disk("checkpoint.safetensors")
    outcome = cli(*RUN)
    assert outcome.code == 0 and "checkpoint.safetensors" in outcome.err
    assert numbers() == undisturbed


def cut(content):
    return content[: len(content) // 2]


def flip(content):
    return content[:-1] + bytes([content[-1] ^ 1])


@pytest.mark.parametrize(
    ("file", "damage", "trained"),
    [
        ("record.json", cut, {}),
        ("training.json", cut, {"unigram": 6}),
        ("final.safetensors", cut, {"unigram": 6}),
        ("selected.safetensors", flip, {"unigram": 6}),
    ],
)
def test_a_damaged_file_is_named_and_made_again(file, damage, trained, cli, undisturbed):
    run(), steps()
    path = folder_of("unigram") / file
    path.write_bytes(damage(path.read_bytes()))
    assert "Follower" in cli("table", "--suite", "tiny").out
    outcome = cli(*RUN)
    assert outcome.code == 0 and outcome.err.count(str(path)) == 1
    assert steps() == trained
    assert numbers() == undisturbed


@pytest.mark.parametrize("damage", [cut, flip])
def test_a_damaged_checkpoint_is_named_and_not_used(damage, cli, undisturbed):
    Path("checkpoints").touch()
    Path("loner.3").write_text("interrupt once")
    cli(*RUN), steps()
    path = folder_of("loner") / "checkpoint.safetensors"
    path.write_bytes(damage(path.read_bytes()))
    assert str(path) in cli(*RUN).err
    assert steps() == {"loner": 6}
    assert numbers() == undisturbed


def test_two_processes_never_train_the_same_run(monkeypatch, undisturbed):
    hold = Path("unigram.3")
    hold.write_text("wait")

    def locked_after_a_while(folder):
        if folder.name.startswith("unigram"):
            hold.unlink(missing_ok=True)  # the other process is in the middle of this very run
        return locked(folder)

    monkeypatch.setattr("textgan_bench.launchers.job.locked", locked_after_a_while)
    with start() as process:
        wait_until(Path("waiting").exists)
        run()
        process.communicate()
    assert process.returncode == 0
    assert steps() == ONCE_EACH
    assert numbers() == undisturbed
