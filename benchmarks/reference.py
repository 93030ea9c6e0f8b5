"""Makes the reference results that ship with the package. Stop it at any time; it goes on where it was.

python -m benchmarks.reference [--jobs N] [--device cpu] [--results DIR] [--copy-only]
"""

import logging
import shutil
from argparse import ArgumentParser
from pathlib import Path

import textgan_bench
from textgan_bench.core.settings import Budget
from textgan_bench.results.selection import REFERENCE, select
from textgan_bench.results.store import RECORD, read_records, suite_folder

# Suite, budget, seeds, and methods if not the suite's own.
PLAN: list[tuple[str, Budget, int, list[str]]] = [
    ("synthetic", "quick", 1, ["all"]),
    ("synthetic", "quick", 3, []),
    ("sstb", "quick", 3, []),
    ("coco", "quick", 3, []),
    ("synthetic", "paper", 1, ["mle"]),
]


def copy_records(results: Path, suite: str, budget: Budget) -> None:
    """Each label's latest records, in place of the shipped ones. Weights and samples stay behind."""
    selection = select(read_records(results, suite), budget)
    runs = {
        folder: run for one in (selection.series if selection else ()) for folder, run in one.runs.items()
    }
    if not runs:
        raise SystemExit(f"{results} has no runs of {suite} at the {budget} budget.")
    for folder, run in runs.items():
        if run.error or run.versions.get("commit", "dirty").endswith("dirty"):
            raise SystemExit(f"{folder} failed, or did not come from committed code.")
    target = suite_folder(REFERENCE, suite) / budget
    shutil.rmtree(target, ignore_errors=True)
    for folder in runs:
        (target / folder.name).mkdir(parents=True)
        shutil.copyfile(folder / RECORD, target / folder.name / RECORD)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--device")
    parser.add_argument("--results", type=Path, default="results/runs/reference", help="where to train")
    parser.add_argument("--copy-only", action="store_true", help="take the runs that are in --results")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    where = {"jobs": options.jobs, "device": options.device, "results": options.results}
    for suite, budget, seeds, methods in [] if options.copy_only else PLAN:
        textgan_bench.run(suite, methods, budget=budget, seeds=seeds, **where)
    for suite, budget in dict.fromkeys(part[:2] for part in PLAN):
        copy_records(options.results, suite, budget)


if __name__ == "__main__":
    main()
