"""What a comparison knows about each of its columns."""

from textgan_bench.core.score import MetricInfo

FRONTIER_GAIN = "frontier_gain"
DISCRIMINATOR_AUC = "discriminator_auc"
CRITERIA = ("grammaticality", "topicality", "overall")
RATINGS = tuple(f"human_{criterion}" for criterion in CRITERIA)


class Columns(dict[str, MetricInfo]):
    """Each metric as records describe it or, where none does, as the installed metric of that name does."""

    def __missing__(self, name: str) -> MetricInfo:
        from textgan_bench.core.metric import Metric
        from textgan_bench.core.plugins.registry import registry

        if name in RATINGS:
            self[name] = MetricInfo(title=name.removeprefix("human_").capitalize(), better="higher")
        else:
            metric = registry(Metric).get(name)
            self[name] = metric.info() if metric else MetricInfo(title=name)
        return self[name]
