"""Time and peak memory of loading a corpus of WMT News's size, and of ten times that.

Run with `python -m benchmarks.data`. Each load has a process of its own, and its time includes imports.
"""

import argparse
import sys
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.corpus import WMT_SENTENCES, WMT_VOCABULARY, generated_sentences
from textgan_bench.core.suite import load_suite
from textgan_bench.text.corpus import load_dataset


def write_corpus(path: Path, n: int, vocabulary_size: int = WMT_VOCABULARY) -> None:
    """Raw text: capitals, and punctuation that touches its word."""
    words = [f"w{number}" for number in range(vocabulary_size)]
    words[2] = ","
    with path.open("w", encoding="utf-8") as file:
        for sentence in generated_sentences(n, 0, vocabulary_size):
            text = " ".join(map(words.__getitem__, sentence))
            file.write(f"{text.replace(' ,', ',').capitalize()}.\n")


def peak_megabytes() -> float:
    """The process's peak resident memory, or on Windows the peak of its traced allocations."""
    if sys.platform == "win32":
        return tracemalloc.get_traced_memory()[1] / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1024
    )


def measure(path: Path, tokenizer: str) -> tuple[float, float]:
    if sys.platform == "win32":
        tracemalloc.start()
    start = perf_counter()
    load_dataset(load_suite(path, tokenizer=tokenizer))
    return perf_counter() - start, peak_megabytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, nargs="+", default=[WMT_SENTENCES, 10 * WMT_SENTENCES])
    sizes = parser.parse_args().sentences
    print("| Sentences | File (MB) | Tokenizer | Seconds | Peak memory (MB) |\n|--:|--:|---|--:|--:|")
    # Writing has a process of its own too: on Linux a child inherits its parent's peak.
    pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with TemporaryDirectory() as folder, pool:
        path = Path(folder) / "generated.txt"
        for n in sizes:
            pool.submit(write_corpus, path, n).result()
            for tokenizer in ("whitespace", "nltk"):
                seconds, peak = pool.submit(measure, path, tokenizer).result()
                size = path.stat().st_size / 1e6
                print(f"| {n:,} | {size:,.0f} | {tokenizer} | {seconds:.1f} | {peak:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
