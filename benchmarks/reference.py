"""Makes the reference results that ship with the package. Stop it at any time; it goes on where it was.

python -m benchmarks.reference [--jobs N] [--device cpu] [--results DIR] [SUITE/BUDGET]...
"""

import logging
import shutil
from argparse import ArgumentParser
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import textgan_bench
from textgan_bench.core.settings import Budget
from textgan_bench.nn.device import choose_device
from textgan_bench.results.selection import REFERENCE, select
from textgan_bench.results.store import RECORD
from textgan_bench.results.suites import StoredSuite


class Part(NamedTuple):
    suite: str
    budget: Budget
    seeds: int
    methods: tuple[str, ...] = ()  # if not the suite's own
    settings: Mapping[str, int] = {}


CONTROLS = (
    *("mle", "seqgan", "seqgan-shuffled", "seqgan-constant", "sentigan-shifted-token"),
    *("delibmle", "delibgan-1", "delibgan-1-baseline-1", "delibgan-1-constant-minus-1"),
)
QUICK = [
    Part("synthetic", "quick", 3),
    Part("synthetic", "quick", 1, ("all",)),
    Part("ablations", "quick", 1, CONTROLS),
    Part("grammar", "quick", 3),
    Part("grammar", "quick", 5, ("mle", "seqgan", "seqgan-shuffled")),
    Part("coco", "quick", 3),
    Part("sstb", "quick", 3),
]
# Every update of the generator, with a quarter of the rollouts and a tenth of the discriminator's steps.
SHORTENED = {"all.rollouts": 4, "all.discriminator_sentences": 1000, "all.likelihood_sketches": 4}
PAPER = {
    "cpu": [
        Part("synthetic", "paper", 1, ("mle", "delibmle", "delibgan-1", "delibgan-2"), SHORTENED),
        Part("ablations", "paper", 1, ("mle", "delibmle", "delibgan-1-baseline-1"), SHORTENED),
    ],
    "cuda": [
        Part("synthetic", "paper", 3),
        Part("sstb", "paper", 3),
        Part("ablations", "paper", 1, CONTROLS),
    ],
}


def copy_records(results: Path, suite: str, budget: Budget) -> None:
    """Each label's latest records, in place of the shipped ones. Weights and samples stay behind."""
    selection = select(StoredSuite(results, suite).records(), budget)
    runs = {
        folder: run for one in (selection.series if selection else ()) for folder, run in one.runs.items()
    }
    if not runs:
        raise SystemExit(f"{results} has no runs of {suite} at the {budget} budget.")
    for folder, run in runs.items():
        if run.error or run.versions.get("commit", "dirty").endswith("dirty"):
            raise SystemExit(f"{folder} failed, or did not come from committed code.")
    target = StoredSuite(REFERENCE, suite).folder / budget
    shutil.rmtree(target, ignore_errors=True)
    for folder in runs:
        (target / folder.name).mkdir(parents=True)
        shutil.copyfile(folder / RECORD, target / folder.name / RECORD)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", help="such as synthetic/paper; all by default")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--device")
    parser.add_argument("--results", type=Path, default="results/runs/reference", help="where to train")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    folders: dict[str, list[Part]] = {}
    for part in [*PAPER[choose_device(options.device).type], *QUICK]:
        folders.setdefault(f"{part.suite}/{part.budget}", []).append(part)
    if not set(options.folders) <= folders.keys():
        parser.error(f"choose from {', '.join(folders)}")
    chosen = [folders[name] for name in options.folders or folders]
    where = {"jobs": options.jobs, "device": options.device, "results": options.results}
    for part in chain(*chosen):
        textgan_bench.run(**part._asdict(), **where)
    # Only now, since a copy changes the checkout, and a later record would say so.
    for first, *_ in chosen:
        copy_records(options.results, first.suite, first.budget)


if __name__ == "__main__":
    main()
