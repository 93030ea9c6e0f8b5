"""A run's curves as TensorBoard events."""

from pathlib import Path

from textgan_bench.core.errors import require_extra
from textgan_bench.results.record import Record

SUFFIX = ".textgan-bench"  # marks the event files that are ours to replace


def require_tensorboard() -> None:
    """Call it before training, so that a missing extra costs no time."""
    require_extra("TensorBoard logging", "tensorboard", ["tensorboard"])


def write_events(record: Record, folder: Path) -> None:
    """One series for each PHASE/VALUE, in place of any written here before.

    An event's time counts training seconds, so TensorBoard's relative axis compares methods at equal cost.
    """
    require_tensorboard()
    from torch.utils.tensorboard import SummaryWriter

    for earlier in folder.glob(f"events.out.tfevents.*{SUFFIX}"):
        earlier.unlink(missing_ok=True)
    if not record.training.curves:
        return
    began = record.requested.timestamp()
    phases: list[str] = []
    with SummaryWriter(str(folder), filename_suffix=SUFFIX) as writer:
        for curve in record.training.curves:
            phases.append(curve.phase)
            # Steps start again in each phase, so two phases of one name cannot share a series.
            count = phases.count(curve.phase)
            phase = curve.phase if count == 1 else f"{curve.phase}-{count}"
            for name, values in curve.values.items():
                for step, seconds, value in zip(curve.steps, curve.seconds, values, strict=True):
                    if value is not None:
                        writer.add_scalar(f"{phase}/{name}", value, step, walltime=began + seconds)
