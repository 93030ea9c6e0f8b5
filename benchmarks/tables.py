"""The time of the whole `table` command, over a usual set of stored runs, 1,000 and 10,000.

Run with `python -m benchmarks.tables`. The records are made up, with the size of real ones at the paper
budget. Each time is the median of five new processes, imports included.
"""

import argparse
import random
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from textgan_bench.core.score import Curve, Frontier, Score, Training
from textgan_bench.core.settings import Evaluation
from textgan_bench.core.suite import load_suite
from textgan_bench.results.record import Record
from textgan_bench.results.store import run_folder, write_record

SUITE = load_suite("synthetic")
SIZES = ((8, 3), (100, 10), (1000, 10))  # labels and seeds


def made_up_record(position: int, seed: int) -> Record:
    chance, evaluation = random.Random(f"{position} {seed}"), Evaluation()
    steps = list(range(evaluation.curve_points + 1))
    logged = ("nll_validation", "nll_test", "nll_oracle", "generator", "discriminator")
    curves = [
        Curve(
            phase=phase,
            steps=steps,
            seconds=[float(step) for step in steps],
            values={name: [chance.gauss(8, 1) for _ in steps] for name in logged},
        )
        for phase in ("pretraining", "adversarial")
    ]
    scores = {
        metric: Score(value=chance.gauss(8, 0.1), signature=f"{metric}|n:10000|temp:1.0|data:000000|v:1")
        for metric in SUITE.metrics
        if metric != "frontier_gain"
    }
    frontier = Frontier(
        quality_metric="nll_oracle",
        coverage_metric="nll_test",
        signature="frontier|v:1",
        temperatures=list(evaluation.temperatures),
        quality=[chance.gauss(5 + 4 * temperature, 0.02) for temperature in evaluation.temperatures],
        coverage=[
            chance.gauss(7.7 + (1 / temperature - 1) ** 2, 0.02) for temperature in evaluation.temperatures
        ],
    )
    label = f"method-{position}"
    return Record(
        suite=SUITE.name,
        suite_version=SUITE.version,
        budget="paper",
        label=label,
        method=label,
        title=label,
        seed=seed,
        recipe="0" * 12,
        data="0" * 64,
        requested=datetime.now(UTC),
        position=position,
        baseline_label="method-0",
        settings={f"setting_{number}": number for number in range(25)},
        metrics=list(SUITE.metrics),
        training=Training(curves=curves),
        scores={"final": scores, "selected": scores},
        frontiers={"final": frontier, "selected": frontier},
    )


def seconds(results: Path, form: str) -> float:
    command = [sys.executable, "-m", "textgan_bench", "table", "--suite", SUITE.name, "--format", form]
    start = perf_counter()
    subprocess.run([*command, "--results", str(results)], check=True, capture_output=True)
    return perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--most", type=int, default=10_000, help="leave out sizes above this many runs")
    most = parser.parse_args().most
    print(f"{'runs':>6} {'rich, s':>8} {'json, s':>8}")
    for labels, seeds in SIZES:
        if labels * seeds > most:
            break
        with TemporaryDirectory() as folder:
            results = Path(folder)
            for record in (made_up_record(place, seed) for place in range(labels) for seed in range(seeds)):
                write_record(
                    run_folder(results / SUITE.name, "paper", record.label, record.seed, record.recipe),
                    record,
                )
            times = [median(seconds(results, form) for _ in range(5)) for form in ("rich", "json")]
        print(f"{labels * seeds:>6} {times[0]:>8.2f} {times[1]:>8.2f}")


if __name__ == "__main__":
    main()
