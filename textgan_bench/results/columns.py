"""What a comparison needs to know about each metric, stored or worked out from records."""

from textgan_bench.metrics.registry import METRICS, OUTPUT_RATES, SAMPLE_VARIETY

FRONTIER_GAIN = "frontier_gain"
CRITERIA = ("grammaticality", "topicality", "overall")
RATINGS = tuple(f"human_{criterion}" for criterion in CRITERIA)

QUALITY = ("nll_oracle", "bleu2", "bleu3", "bleu4", "bleu5", "fluency")
LIKELIHOODS = ("nll_test", "nll_test_best", "nll_test_padded", "nll_sum_best", "jsd", "jsd_token")
TIMES = ("seconds_per_epoch", "train_seconds")
COSTS = ("parameters", *TIMES)
# These move with the number of samples, and not only with their distribution.
SIZE_DEPENDENT = (*SAMPLE_VARIETY, "repeat_rate", "reverse_ppl", "ms_jaccard")


def title(metric: str) -> str:
    if metric in RATINGS:
        return metric.removeprefix("human_").capitalize()
    return METRICS[metric].title if metric in METRICS else metric


def direction(metric: str) -> int:
    """1 where higher is better, -1 where lower is, and 0 where neither is."""
    if metric in RATINGS:
        return 1
    return {"higher": 1, "lower": -1, None: 0}[METRICS[metric].better if metric in METRICS else None]


def is_ranked(metric: str) -> bool:
    """Costs and the rates of faulty output describe a row. No method wins on them."""
    return direction(metric) != 0 and metric not in COSTS + OUTPUT_RATES
