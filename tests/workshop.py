"""A folder with a tiny suite and the methods of unigram.py, for the tests of whole runs."""

import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import textgan_bench
from textgan_bench.results.store import read_records

SUITE = """
extends: text
data: {train: corpus.txt, tokenizer: whitespace}
methods: [unigram.py]
metrics: [nll_test, distinct1]
"""
RUN = ("run", "tiny.yaml", "--budget", "smoke", "--device", "cpu")
LABELS = ("unigram", "follower", "loner")
ONCE_EACH = dict.fromkeys(LABELS, 6)  # steps


def furnish(folder):
    (folder / "corpus.txt").write_text("".join(f"a{n % 3} b{n % 5} c{n % 7}\n" for n in range(105)))
    (folder / "tiny.yaml").write_text(SUITE)
    shutil.copy(Path(__file__).with_name("unigram.py"), folder)


def run(**options):
    return textgan_bench.run("tiny.yaml", **{"budget": "smoke", "device": "cpu"} | options)


def start(*arguments):
    command = [sys.executable, "-m", "textgan_bench", *RUN, *arguments]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.02)
    raise TimeoutError


def steps():
    """How many steps each method has begun since the last call."""
    log = Path("steps.log")
    lines = log.read_text().splitlines() if log.exists() else []
    log.unlink(missing_ok=True)
    return dict(Counter(line.split()[0] for line in lines))


def folder_of(label, results="results"):
    (folder,) = Path(results).glob(f"tiny/smoke/{label}-seed0-*")
    return folder


def numbers(results="results"):
    """All that must repeat exactly, for each run that did not fail."""
    return {
        (record.label, record.seed): (
            record.scores,
            [(curve.steps, curve.values) for curve in record.training.curves],
            [path.read_bytes() for path in [folder / "samples.txt", *sorted(folder.glob("*.safetensors"))]],
        )
        for folder, record in read_records(Path(results)).items()
        if not record.error
    }


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))
