"""Outside samples, pretrained metrics, subwords and the Python functions, in seconds of CPU time.

python -m benchmarks.outside [JOB]... [--suite coco] [--texts 2000] [--language-model NAME] [--encoder NAME]

Each job runs at the usual size and at ten times: as a command in a new process, then through Python with the
package already imported. The job `loop` sets gen_ppl against the usual loop over batches in file order.
Linux only.
"""

import json
import os
import random
import resource
import shutil
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import chdir
from math import exp
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

import torch
from torch.nn.functional import cross_entropy

import textgan_bench as bench
from textgan_bench.core.hub import locate
from textgan_bench.core.spelling import written_texts
from textgan_bench.core.suite import load_suite
from textgan_bench.core.task import open_task
from textgan_bench.metrics.pretrained.networks import network

type Case = tuple[str, str, Callable[[], object]]  # its size, the command, and the same call in Python


def write(name: str, n: int, real: list[str]) -> str:
    """Different sentences of the corpus's lengths: each is half of one real sentence and half of another."""
    chance = random.Random(name)
    pairs = ((chance.choice(real).split(), chance.choice(real).split()) for _ in range(n))
    Path(name).write_text(
        "".join(" ".join(a[: len(a) // 2] + b[len(b) // 2 :]) + "\n" for a, b in pairs), "utf-8"
    )
    return name


def row(scale: int, real: list[str], options: Namespace) -> Case:
    sizes = {"samples": 2000 * scale, "frontier_samples": 500 * scale}
    Path("mine.yaml").write_text(
        json.dumps({"extends": options.suite, "budgets": {"quick": {"evaluation": sizes}}})
    )
    files = {
        heat: write(f"{heat}.txt", scale * (2000 if heat == 1 else 500), real) for heat in (0.6, 0.8, 1.0)
    }
    named = " ".join(f"{heat}={file}" for heat, file in files.items())
    return (
        f"{3000 * scale:,} samples",
        f"score --suite mine.yaml --as model --budget quick {named}",
        lambda: bench.score_as("mine.yaml", "model", files, budget="quick", results="second"),
    )


def metrics(*ids: str) -> Callable[[int, list[str], Namespace], Case]:
    def case(scale: int, real: list[str], options: Namespace) -> Case:
        samples, test = (write(name, options.texts * scale, real) for name in ("samples.txt", "test.txt"))
        models = {"language_model": options.language_model, "encoder": options.encoder}
        flags = [f"--metric {id}" for id in ids] + [f"--{k.replace('_', '-')} {v}" for k, v in models.items()]
        return (
            f"{options.texts * scale:,} a side",
            f"score {samples} --test {test} {' '.join(flags)}",
            lambda: bench.score(samples, test=test, metrics=ids, **models),
        )

    return case


def bpe(scale: int, real: list[str], options: Namespace) -> Case:
    corpus = write("corpus.txt", 10_000 * scale, real)
    return (
        f"{10_000 * scale:,} sentences",
        f"data show {corpus} --tokenizer bpe",
        lambda: open_task(load_suite(corpus, tokenizer="bpe")).dataset,
    )


def sample(scale: int, real: list[str], options: Namespace) -> Case:
    bench.run(corpus := write("corpus.txt", 1000, real), "mle", budget="smoke")
    n = 1000 * scale
    return (
        f"{n:,} samples",
        f"sample --suite {corpus} --method mle -n {n}",
        lambda: bench.sample(corpus, "mle", n),
    )


def tune(scale: int, real: list[str], options: Namespace) -> Case:
    corpus = write("corpus.txt", 1000, real)
    return (
        f"{scale} smoke trial{'s' * (scale > 1)}",
        f"tune {corpus} --method mle --budget smoke --trials {scale}",
        lambda: bench.tune(corpus, scale, "mle", budget="smoke", results="second"),
    )


def reading(command: str, call: Callable[[], object]) -> Callable[[int, list[str], Namespace], Case]:
    def case(scale: int, real: list[str], options: Namespace) -> Case:
        files = {heat: write(f"{heat}.txt", 100, real) for heat in (0.6, 0.8, 1.0)}
        first = bench.score_as(write("corpus.txt", 1000, real), "mle", files, budget="smoke")
        (folder,) = Path("results/runs").glob("*/smoke/mle-*")
        for number in range(1, 24 * scale):  # copies, as eight rows' seeds
            copy = first.model_copy(update={"label": f"row{number % 8}", "seed": number // 8})
            place = shutil.copytree(folder, folder.with_name(f"copy{number}"))
            (place / "record.json").write_text(copy.model_dump_json())
        return f"{24 * scale} records", f"{command} --suite corpus.txt", call

    return case


JOBS = {
    "row": row,
    "gen_ppl": metrics("gen_ppl", "entropy", "precision", "recall", "mauve"),
    "fbd": metrics("fbd"),
    "bpe": bpe,
    "sample": sample,
    "tune": tune,
    "plot": reading(
        "plot --kind frontier -o a.png", lambda: bench.plot("corpus.txt", "b.png", kind="frontier")
    ),
    "report": reading("report -o a.html", lambda: bench.report("corpus.txt", "b.html")),
    "table": reading("table --format latex", lambda: bench.table("corpus.txt").latex()),
}


def seconds(call: Callable[[], object]) -> float:
    began = process_time()
    call()
    return process_time() - began


def command_seconds(command: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run([sys.executable, "-m", "textgan_bench", *command.split()], capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode())
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def usual_loop(model: Any, tokenizer: Any, texts: list[str], size: int) -> float:
    """Padded batches in file order, with the same tokens scored as in gen_ppl."""
    total = count = 0.0
    for start in range(0, len(texts), size):
        framed = [tokenizer.eos_token + text + tokenizer.eos_token for text in texts[start : start + size]]
        batch = tokenizer(framed, padding=True, add_special_tokens=False, return_tensors="pt")
        with torch.no_grad():
            logits = model(**batch).logits[:, :-1]
        losses = cross_entropy(logits.transpose(1, 2), batch.input_ids[:, 1:], reduction="none")
        total += float((losses * batch.attention_mask[:, 1:]).sum())
        count += float(batch.attention_mask[:, 1:].sum())
    return exp(total / count)


def loop(options: Namespace) -> None:
    """In turns, on equal parts of the test split, so that a change in the machine's load hits both."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    source, data = locate(options.language_model), open_task(load_suite(options.suite)).dataset
    model = AutoModelForCausalLM.from_pretrained(source.folder, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(source.folder)
    tokenizer.pad_token = tokenizer.eos_token
    ours, texts = network(source, None, "cpu"), written_texts(data.test[: options.texts], data)
    ours(texts[:2]), usual_loop(model, tokenizer, texts[:2], 2)
    for part in (texts[: len(texts) // 2], texts[len(texts) // 2 :]):
        began = process_time()
        outputs, middle = ours(part), process_time()
        theirs, end = usual_loop(model, tokenizer, part, options.batch), process_time()
        value = exp(sum(one.nll for one in outputs) / sum(one.tokens for one in outputs))
        print(
            f"{len(part)} texts: gen_ppl {middle - began:.1f} s, the loop {end - middle:.1f} s, "
            f"{(end - middle) / (middle - began):.2f} times as fast; values {value:.3f} and {theirs:.3f}",
            flush=True,
        )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", choices=[*JOBS, "loop"])
    parser.add_argument("--suite", default="coco")
    parser.add_argument("--texts", type=int, default=2000, help="On each side of a pretrained metric.")
    parser.add_argument("--batch", type=int, default=16, help="Texts in a batch of the usual loop.")
    parser.add_argument("--language-model", default="distilbert/distilgpt2")
    parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
    options = parser.parse_args()
    data = open_task(load_suite(options.suite)).dataset
    os.environ.pop("TEXTGAN_BENCH_RESULTS", None)  # each job has a folder of its own
    real = data.decode(data.train)
    for name in bench.__all__:
        getattr(bench, name)
    print("| Job | Size | Command (s) | Python (s) |\n|---|---|--:|--:|")
    for job in options.jobs or [*JOBS, "loop"]:
        if job == "loop":
            loop(options)
            continue
        for scale in (1, 10):
            with TemporaryDirectory() as folder, chdir(folder):
                size, command, call = JOBS[job](scale, real, options)
                print(
                    f"| {job} | {size} | {command_seconds(command):.1f} | {seconds(call):.1f} |", flush=True
                )


if __name__ == "__main__":
    main()
