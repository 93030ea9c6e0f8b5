"""Time and peak memory of each metric at its usual size and at ten times that, and BLEU beside fast-bleu.

Run with `python -m benchmarks.metrics`. Each measurement has a process of its own, so nothing is cached. Its
time includes the libraries that the metric loads, and its memory includes the corpus.
"""

import argparse
import sys
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter

import numpy as np

from benchmarks.corpus import WMT_SENTENCES, WMT_VOCABULARY, generated_sentences
from benchmarks.data import peak_megabytes
from textgan_bench import score
from textgan_bench.core.metric import MetricInputs, Sampler
from textgan_bench.core.sentences import Dataset, Vocabulary
from textgan_bench.core.settings import Evaluation
from textgan_bench.core.suite import load_suite
from textgan_bench.core.task import find_metrics, open_task
from textgan_bench.evaluation.scores import compute

BLEU_ORDERS = (2, 3, 4, 5)
USUAL = Evaluation()
CRITIC_STEPS = 200  # the quick budget's; time grows with the steps, not with the text
ALONE = "novelty diversity fluency reverse_ppl ms_jaccard copy_rate wmd ewmd_test ewmd_train"
ON_TEXT = {
    "bleu": [f"bleu{n}" for n in BLEU_ORDERS],
    "self_bleu": [f"self_bleu{n}" for n in BLEU_ORDERS],
    "distinct": ["distinct1", "distinct2", "distinct3"],
    "rates": ["empty_rate", "repeat_rate", "unknown_rate", "cut_rate"],
    **{id: [id] for id in ALONE.split()},
}
ON_ORACLE = {
    "nll_oracle": ["nll_oracle"],
    "nll_test": ["nll_test", "nll_test_padded"],
    "jsd": ["jsd", "jsd_token"],
}
JOBS = ON_TEXT | ON_ORACLE


def text_inputs(scale: int, evaluation: Evaluation) -> MetricInputs:
    vocabulary = Vocabulary.of_words((f"w{number}" for number in range(2, WMT_VOCABULARY)), max_length=51)
    train = generated_sentences(scale * WMT_SENTENCES, seed=0)
    test, samples = (generated_sentences(evaluation.samples, seed) for seed in (1, 2))
    dataset = Dataset(vocabulary, vocabulary.tokens, train, test, test, "generated")
    return MetricInputs(Sampler(lambda n, _: samples[:n]), dataset, evaluation)


def oracle_inputs(evaluation: Evaluation) -> MetricInputs:
    """The oracle stands in for a model of its size. Sampling and likelihoods are nearly all of the cost."""
    import torch

    from textgan_bench.training.samplers import oracle_sampler

    oracle = oracle_sampler(open_task(load_suite("synthetic")).oracle(), torch.device("cpu"))
    assert oracle
    vocabulary = Vocabulary.of_numbers(5000, 20)
    test = vocabulary.trimmed(np.random.default_rng(0).integers(5000, size=(evaluation.samples, 20)))
    return MetricInputs(
        oracle, Dataset(vocabulary, vocabulary.tokens, test, test, test, "drawn"), evaluation, oracle
    )


def measure(job: str, scale: int) -> tuple[float, float]:
    if sys.platform == "win32":
        tracemalloc.start()
    n = scale * USUAL.samples
    evaluation = Evaluation(
        samples=n,
        jaccard_samples=n,
        likelihood_sentences=n,
        jsd_samples=scale * USUAL.jsd_samples,
        critic_steps=CRITIC_STEPS,
    )
    inputs = text_inputs(scale, evaluation) if job in ON_TEXT else oracle_inputs(evaluation)
    start = perf_counter()
    for id, result in compute(find_metrics(JOBS[job]), inputs).items():
        if result.value is None:
            raise RuntimeError(f"{id} was not measured: {result.reason}")
    return perf_counter() - start, peak_megabytes()


def beside_fast_bleu(name: str, samples: list[str], references: list[str]) -> None:
    """We start from the lines and give all four orders. fast-bleu is handed lines that are already split."""
    from fast_bleu import BLEU, SelfBLEU

    score(samples[:2], test=samples[:2], metrics=["bleu2"], tokenizer="whitespace")  # imports, as above
    weights = {n: (1 / n,) * n for n in BLEU_ORDERS}
    split_samples, split_references = (
        [line.lower().split() for line in side] for side in (samples, references)
    )
    peers = {
        "bleu": lambda: BLEU(split_references, weights).get_score(split_samples),
        "self_bleu": lambda: SelfBLEU(split_samples, weights).get_score(),
    }
    for job in peers if references else ["self_bleu"]:
        start = perf_counter()
        theirs = peers[job]()
        middle = perf_counter()
        test = references if job == "bleu" else samples[:1]  # Self-BLEU reads none
        ours = score(samples, test=test, metrics=JOBS[job], tokenizer="whitespace")
        our_seconds, their_seconds = perf_counter() - middle, middle - start
        gap = max(abs(ours[f"{job}{n}"] - np.mean(theirs[n])) for n in BLEU_ORDERS)
        times = f"{their_seconds:.2f} | {our_seconds:.3f} | {their_seconds / our_seconds:.0f}"
        print(f"| {name} | {job} | {times} | {gap:.0e} |", flush=True)


def corpora(folder: Path | None) -> dict[str, list[list[str]]]:
    if folder is None:
        sides = (generated_sentences(USUAL.samples, seed) for seed in (1, 2))
        return {"generated": [[" ".join(map(str, ids)) for ids in side] for side in sides]}
    train, test, news = (
        (folder / file).read_text(encoding="utf-8").splitlines()
        for file in ("coco/image_coco.txt", "coco/test_coco.txt", "wmt_news/test_emnlp.txt")
    )
    return {"COCO": [train, test], "WMT News": [news, []]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="*", choices=JOBS, default=list(JOBS))
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--data-dir", type=Path, help="COCO and WMT News, for the comparison with fast-bleu.")
    options = parser.parse_args()
    print("| Metric | Scale | Seconds | Peak memory (MB) |\n|---|--:|--:|--:|")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for job in options.jobs:
            for scale in options.scales:
                seconds, peak = pool.submit(measure, job, scale).result()
                print(f"| {job} | {scale} | {seconds:.2f} | {peak:,.0f} |", flush=True)
    if not find_spec("fast_bleu"):
        print("\nInstall fast-bleu to time it too.")
        return
    print(
        "\n| Text | Job | fast-bleu (s) | Ours (s) | Ratio | Largest difference |\n|---|---|--:|--:|--:|--:|"
    )
    for name, (samples, references) in corpora(options.data_dir).items():
        beside_fast_bleu(name, samples, references)


if __name__ == "__main__":
    main()
