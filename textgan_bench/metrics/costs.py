"""What a model cost to train, from the record of its run."""

from textgan_bench.core.metric import Metric, MetricInputs, UndefinedError


class _Cost(Metric):
    measures, needs = "cost", ("run",)

    def measure(self, inputs: MetricInputs) -> float:
        if (value := getattr(inputs.training, self.name)) is None:
            raise UndefinedError("no steps")
        return value


class Parameters(_Cost):
    """The learned numbers that sampling depends on."""

    name, unit = "parameters", "count"


class SecondsPerEpoch(_Cost):
    """Seconds for one epoch of the last phase. Epochs differ between methods."""

    name, title, unit = "seconds_per_epoch", "s/epoch", "seconds"


class TrainSeconds(_Cost):
    """Seconds of training, pre-training included."""

    name, title, better, unit = "train_seconds", "Train s", "lower", "seconds"
