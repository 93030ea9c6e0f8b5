from xml.etree import ElementTree

import matplotlib
import pytest

from tests.report.conftest import HOSTILE, training
from tests.results.records import store
from textgan_bench.report.plots.curves import trace
from textgan_bench.report.plots.figures import line_styles
from textgan_bench.results.selection import find_runs
from textgan_bench.results.store import read_record
from textgan_bench.results.suites import StoredSuite


def texts(cli, path, *options):
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        assert cli("plot", "--suite", "synthetic", "-o", path, *options).code == 0
    return {element.text for element in ElementTree.parse(path).findall(".//{*}text")}


@pytest.mark.parametrize(
    ("kind", "name", "start"), [("curves", "a.PNG", b"\x89PNG"), ("frontier", "new/a.pdf", b"%PDF")]
)
def test_the_files_ending_gives_its_format(synthetic, cli, tmp_path, kind, name, start):
    assert cli("plot", "--suite", "synthetic", "--kind", kind, "-o", tmp_path / name).code == 0
    assert (tmp_path / name).read_bytes().startswith(start)


def test_curves_show_the_chosen_methods_the_oracle_and_the_end_of_pretraining(synthetic, cli, tmp_path):
    shown = texts(cli, tmp_path / "a.svg", "--method", "seqgan")
    assert {"SeqGAN", "Oracle", "End of pre-training"} <= shown
    assert "CoT" not in shown


def test_seeds_that_stop_early_still_line_up(results):
    early, late = training(0, adversarial=True), training(1, adversarial=True)
    for column in (early.curves[0].steps, early.curves[0].seconds, early.curves[0].values["nll_oracle"]):
        column.pop()
    records = [
        read_record(store(results, "seqgan", seed, training=one)) for seed, one in enumerate([early, late])
    ]
    line = trace(records, "nll_oracle", "epochs")
    assert line.x == [0, 1, 2, 2, 12, 22]
    assert line.values[2:4] == [[9.1], [9, 9.1]]
    assert line.pretraining_end == 2
    assert trace(records, "nll_oracle", "steps").x == [0, 10, 20, 20, 30, 40]


def test_a_label_keeps_its_look_in_other_company(synthetic):
    (selection,) = find_runs(StoredSuite(synthetic, "synthetic"))
    styles = line_styles(selection.series)
    assert [line_styles([series])[0] for series in selection.series] == styles
    assert len({style["color"] for style in styles[:4]}) == 4


@pytest.mark.parametrize("kind", ["curves", "frontier"])
def test_names_stay_text(hostile, cli, tmp_path, kind):
    assert set(HOSTILE[1:5]) <= texts(cli, tmp_path / "a.svg", "--kind", kind)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "a.jpg"], ".png, .svg or .pdf"),
        (["-o", "a.png", "--metric", "bleu4"], "logged: nll_oracle"),
        (["-o", "a.png", "--method", "seqgn"], "Did you mean 'seqgan'"),
        (["-o", "a.png", "--method", "mine", "--kind", "frontier"], "temperature curve"),
    ],
)
def test_wrong_input_names_its_cause(synthetic, cli, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    outcome = cli("plot", "--suite", "synthetic", *options)
    assert outcome.code == 2
    assert cause in outcome.err
    assert not list(tmp_path.glob("a.*"))
