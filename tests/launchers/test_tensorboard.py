import sys

import pytest

from tests.results.records import store
from textgan_bench import InputError
from textgan_bench.core.score import Curve, Training
from textgan_bench.launchers.tensorboard import write_events
from textgan_bench.results.store import read_record

CURVES = [
    Curve(phase="pretrain", steps=[0, 10], seconds=[0, 2], values={"nll": [8, 7.5], "loss": [None, 0.25]}),
    Curve(phase="adversarial", steps=[0, 4], seconds=[2, 5], values={"nll": [7.5, 7.75]}),
    Curve(phase="pretrain", steps=[0], seconds=[6], values={"nll": [1]}),
]


@pytest.fixture
def record(tmp_path):
    return read_record(store(tmp_path / "results", "seqgan", training=Training(curves=CURVES)))


def test_events_read_back_and_are_replaced_rather_than_doubled(record, tmp_path):
    reading = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    folder = tmp_path / "events"
    write_events(record, folder)
    (folder / "notes.txt").write_text("mine")
    write_events(record, folder)

    events = reading.EventAccumulator(str(folder)).Reload()
    began = record.requested.timestamp()
    assert {
        tag: [(event.step, event.wall_time - began, event.value) for event in events.Scalars(tag)]
        for tag in events.Tags()["scalars"]
    } == {
        "pretrain/nll": [(0, 0, 8), (10, 2, 7.5)],
        "pretrain/loss": [(10, 2, 0.25)],
        "adversarial/nll": [(0, 2, 7.5), (4, 5, 7.75)],
        "pretrain-2/nll": [(0, 6, 1)],
    }
    assert (folder / "notes.txt").read_text() == "mine"


def test_a_missing_extra_says_how_to_install_it(record, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorboard", None)
    with pytest.raises(InputError, match=r"pip install .*\[tensorboard\]"):
        write_events(record, tmp_path / "events")
