import pytest

from tests.results.records import frontier, store, store_seeds
from textgan_bench.core.score import Curve, Position, Training
from textgan_bench.results import selection

HOSTILE = [
    "<script>document.title='ran'</script>",
    "=SUM(A1)",
    "[red]alarm[/red]",
    "$x$ $\\nope$",
    "\\input{x} & 100% #_^~",
    "a|b \x1b[2J\n中文 é ð",
]


@pytest.fixture(autouse=True)
def reference(tmp_path, monkeypatch):
    """Reference runs start empty, whatever the package ships."""
    monkeypatch.setattr(selection, "REFERENCE", tmp_path / "reference")
    monkeypatch.setenv("COLUMNS", "80")
    return tmp_path / "reference"


@pytest.fixture
def results(tmp_path):
    return tmp_path / "results"


def training(seed=0, adversarial=False):
    def curve(phase, values, **fields):
        columns = {"nll_oracle": [value + seed / 10 for value in values]}
        return Curve(phase=phase, steps=[0, 10, 20], seconds=[0, 1, 2], values=columns, **fields)

    curves = [curve("mle", [11, 10, 9], epoch=10, pretraining=adversarial)]
    curves += [curve("adversarial", [9, 8.8, 8.6])] * adversarial
    return Training(
        curves=curves, selected_at=Position(phase=curves[-1].phase, step=0 if adversarial else 20)
    )


@pytest.fixture
def synthetic(results):
    """Three seeds: a method that gains, one that collapses and one that fails."""
    shared = {"metrics": ["nll_oracle", "nll_test", "nll_test_best", "frontier_gain"]}
    store(results, "oracle", 0, {"nll_oracle": 5.75, "nll_test": 5.75}, **shared)
    for seed, noise in enumerate([0, 0.01, 0.02]):
        for label, quality, coverage, gain in [
            ("mle", 9, 8, 0),
            ("seqgan", 5, 12, -1),
            ("cot", 8.5, 7.5, 0.5),
        ]:
            curve = frontier([10, 8], [7 - gain * (1 + noise), 9 - gain * (1 + noise)])
            values = {
                "nll_oracle": quality * (1 + noise),
                "nll_test": coverage * (1 + noise),
                "nll_test_best": 7.6,
            }
            store(
                results,
                label,
                seed,
                values,
                frontiers={"final": curve, "selected": curve},
                training=training(seed, adversarial=label == "seqgan"),
                likelihood="estimated" if label == "cot" else "exact",
                overrides={"rate": 0.01} if label == "cot" else {},
                **shared,
            )
    store(results, "mine", error="out of memory", position=3, **shared)
    return results


@pytest.fixture
def hostile(results):
    """Markup of every format, in names, errors, settings and samples."""
    for name in ["mle", *HOSTILE]:
        curve = frontier([10, 8], [7, 9])
        fields = {"overrides": {name: name}, "settings": {name: name}, "frontiers": {"final": curve}}
        for folder in store_seeds(
            results, name, {"nll_test": [1, 2], name: [3, 4]}, training=training(), **fields
        ):
            (folder / "samples.txt").write_text("\n".join(HOSTILE) + "\n", encoding="utf-8")
        store(results, name, 2, error=name, minute=-1)
    return results
