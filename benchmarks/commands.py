"""Whole commands in new processes: start-up, evaluation and saving included. Linux only.

python -m benchmarks.commands [--budget smoke] [--device cpu] [--scale] [SUITE]...

`--scale` runs generated corpora instead: WMT News's size, then with 50,000 words, then ten times as long.
"""

import os
import subprocess
import sys
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from time import perf_counter

from benchmarks.corpus import WMT_SENTENCES, WMT_VOCABULARY
from benchmarks.data import write_corpus
from textgan_bench.results.store import SAMPLES, results_folder
from textgan_bench.results.suites import StoredSuite

SCALES = [(WMT_SENTENCES, WMT_VOCABULARY), (WMT_SENTENCES, 50_000), (10 * WMT_SENTENCES, WMT_VOCABULARY)]


def timed(title: str, *arguments: str) -> None:
    began = perf_counter()
    with TemporaryFile("w+") as errors:
        process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            sys.exit(f"{title} failed:\n{errors.read()}")
    print(f"| {title} | {perf_counter() - began:.1f} | {usage.ru_maxrss * 1024 / 1e9:.2f} |", flush=True)


def command(title: str, *arguments: str) -> None:
    timed(title, "-m", "textgan_bench", *arguments)


def after_a_run(suite: str, budget: str, device: str, folder: Path) -> None:
    chosen = ["--suite", suite]
    samples = str(next(StoredSuite.named(suite, results_folder()).folder.glob(f"*/mle-*/{SAMPLES}")))
    command("`run` again", "run", suite, "--budget", budget, "--device", device)
    command("`table`", "table", *chosen)
    command("`plot`", "plot", *chosen, "--kind", "frontier", "-o", str(folder / "plot.png"))
    command("`report`", "report", *chosen, "-o", str(folder / "report.html"))
    command("`sample`", "sample", *chosen, "--method", "mle")
    command("`score`", "score", samples, *chosen)
    call = "import sys, textgan_bench as t; t.{}"
    timed(
        "`run()` again",
        "-c",
        call.format("run(sys.argv[1], budget=sys.argv[2], device=sys.argv[3])"),
        suite,
        budget,
        device,
    )
    timed("`load_results()`", "-c", call.format("load_results(sys.argv[1])"), suite)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=["synthetic", "sstb", "coco"])
    parser.add_argument("--budget", default="smoke")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--scale", action="store_true")
    options = parser.parse_args()
    choices = ["--budget", options.budget, "--device", options.device]
    print("| Command | Seconds | Peak memory (GB) |\n|---|--:|--:|")
    with TemporaryDirectory() as scratch:
        os.environ["TEXTGAN_BENCH_RESULTS"] = str(Path(scratch, "runs"))
        if options.scale:
            for sentences, words in SCALES:
                path = Path(scratch, f"{sentences}-{words}.txt")
                with ProcessPoolExecutor(1) as pool:  # a child would inherit this process's peak memory
                    pool.submit(write_corpus, path, sentences, words).result()
                suite = path.with_suffix(".yaml")
                suite.write_text(f"extends: text\ndata: {{train: {path.name}, max_vocabulary: {words}}}\n")
                command(f"`run`, {sentences:,} sentences of {words:,} words", "run", str(suite), *choices)
            return
        for suite in options.suites:
            command(f"`run {suite}`", "run", suite, *choices)
        after_a_run(options.suites[-1], options.budget, options.device, Path(scratch))


if __name__ == "__main__":
    main()
