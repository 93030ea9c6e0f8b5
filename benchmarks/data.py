"""Time and peak memory of loading a corpus of WMT News's size and of ten times that, and of refusing one
with too many different words.

Run with `python -m benchmarks.data`. Each load has a process of its own.
"""

import argparse
import sys
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

from benchmarks.corpus import WMT_SENTENCES, WMT_VOCABULARY, generated_sentences
from textgan_bench.core.errors import InputError
from textgan_bench.core.suite import load_suite
from textgan_bench.text.corpus import load_dataset
from textgan_bench.text.limits import DISTINCT_WORDS


def write_corpus(path: Path, n: int, vocabulary_size: int = WMT_VOCABULARY) -> None:
    """Raw text: capitals, and punctuation that touches its word."""
    words = [f"w{number}" for number in range(vocabulary_size)]
    words[2] = ","
    with path.open("w", encoding="utf-8") as file:
        for sentence in generated_sentences(n, 0, vocabulary_size):
            text = " ".join(map(words.__getitem__, sentence))
            file.write(f"{text.replace(' ,', ',').capitalize()}.\n")


def write_different_words(path: Path) -> None:
    """A tenth more words than the limit, none of them twice."""
    with path.open("w", encoding="utf-8") as file:
        for first in range(0, DISTINCT_WORDS * 11 // 10, 10):
            file.write(" ".join(f"w{number}" for number in range(first, first + 10)) + ".\n")


def peak_megabytes() -> float:
    """The process's peak resident memory, or on Windows the peak of its traced allocations."""
    if sys.platform == "win32":
        return tracemalloc.get_traced_memory()[1] / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1024
    )


def measure(path: Path, tokenizer: str) -> str:
    """The cells of a row, from the file's size on."""
    if sys.platform == "win32":
        tracemalloc.start()
    start, start_on_core = perf_counter(), process_time()
    try:
        load_dataset(load_suite(path, tokenizer=tokenizer))
        outcome = "loaded"
    except InputError:
        outcome = "refused"
    seconds = f"{perf_counter() - start:.1f} | {process_time() - start_on_core:.1f}"
    return f"{path.stat().st_size / 1e6:,.0f} | {tokenizer} | {outcome} | {seconds} | {peak_megabytes():,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, nargs="+", default=[WMT_SENTENCES, 10 * WMT_SENTENCES])
    sizes = parser.parse_args().sentences
    print("| Corpus | File (MB) | Tokenizer | Outcome | Seconds | CPU seconds | Peak memory (MB) |")
    print("|---|--:|---|---|--:|--:|--:|")
    # Writing has a process of its own too: on Linux a child inherits its parent's peak.
    pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with TemporaryDirectory() as folder, pool:
        path = Path(folder) / "generated.txt"
        for n in sizes:
            pool.submit(write_corpus, path, n).result()
            for tokenizer in ("whitespace", "words", "nltk"):
                print(f"| {n:,} sentences | {pool.submit(measure, path, tokenizer).result()} |", flush=True)
        pool.submit(write_different_words, path).result()
        print(f"| Too many words | {pool.submit(measure, path, 'words').result()} |")


if __name__ == "__main__":
    main()
