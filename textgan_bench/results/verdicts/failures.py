"""Signs that a row's samples are broken, beside those of the oracle or real text. One seed is enough."""

from math import hypot

from textgan_bench.core.score import MetricInfo, Score
from textgan_bench.core.wording import counted
from textgan_bench.results.cells import Cell
from textgan_bench.results.columns import Columns
from textgan_bench.results.rows import Fault, Row

NOISE = 3  # standard errors that are allowed on top of a tolerance
COLLAPSE_SPREADS = 5  # two draws of real text differ by about two of one's spreads
ORACLE_SLACK = 0.03  # of the oracle's quality: a faithful model beats it by this little through chance
# Where real text itself often shows a sign, as in a small language, sound models differ more in it.
STRICT_FACTOR = 1.25


def find_faults(row: Row, anchor: Row, columns: Columns) -> None:
    """Fill in the row's `faults` and `collapsed`."""
    whose = "the oracle" if anchor.series.has_likelihood else "real text"
    graded = []
    for metric, cell in row.cells.items():
        sign, real = columns[metric].failure, _first(anchor.cells.get(metric))
        if sign is None or sign.tolerance is None or real is None:
            continue
        if over := [_level(one) for one in cell.scores.values() if _excess(one, real) > sign.tolerance]:
            level, seeds = sum(over) / len(over), len(cell.scores)
            found = sign.wording.format(level)
            found += f" on {len(over)} of {counted(seeds, 'seed')}" * (len(over) < seeds)
            fault = Fault(found, f"{found}, against {_level(real):z.0%} for {whose}")
            graded.append((level - _level(real) - sign.tolerance, fault))
    row.faults = [fault for _, fault in sorted(graded, key=lambda pair: -pair[0])]
    row.collapsed = _collapsed(row, anchor, columns)
    if row.collapsed:
        found = f"collapsed: it beats {whose} on quality, with less variety"
        row.faults.append(Fault(found, found))


def suspicion(row: Row, anchor: Row | None, baseline: Row, columns: Columns) -> str | None:
    """A sign too slight to call the row broken, but enough to have earned it a gain."""
    for metric, theirs in baseline.cells.items():
        sign = columns[metric].failure
        if sign is None or sign.strict_tolerance is None or not theirs.scores:
            continue
        if metric not in row.cells:
            return f"it has no score for {columns[metric].title}; run it again to add that"
        ours = row.cells[metric]
        cells = [theirs, anchor.cells.get(metric, Cell()) if anchor else Cell()]
        usual = max((_pooled(cell) for cell in cells if cell.scores), key=_level)
        allowed = sign.strict_tolerance + (STRICT_FACTOR - 1) * _level(usual)
        if ours.scores and _excess(_pooled(ours), usual) > allowed:
            found = sign.wording.format(_level(_pooled(ours)))
            return (
                f"its gain is in doubt: {found}, against {_level(_pooled(theirs)):z.0%} for {baseline.name}"
            )
    return None


def _first(cell: Cell | None) -> Score | None:
    return next(iter(cell.scores.values()), None) if cell else None


def _pooled(cell: Cell) -> Score:
    spread = cell.details.get("spread", 0) / len(cell.scores) ** 0.5
    return Score(value=cell.mean, signature=cell.signature, details=cell.details | {"spread": spread})


def _level(score: Score) -> float:
    """The value, on as many samples as real text has where that number matters."""
    return score.details.get("at_real_size", score.value or 0.0)


def _excess(score: Score, usual: Score) -> float:
    """By how much it lies above the usual score, less what the draw of samples could explain."""
    noise = hypot(score.details.get("spread", 0), usual.details.get("spread", 0))
    return _level(score) - _level(usual) - NOISE * noise


def _collapsed(row: Row, anchor: Row, columns: Columns) -> bool:
    pairs: list[tuple[MetricInfo, Score, Score]] = [
        (columns[metric], _pooled(cell), real)
        for metric, cell in row.cells.items()
        if cell.scores and (real := _first(anchor.cells.get(metric)))
    ]

    def lead(info: MetricInfo, ours: Score, real: Score) -> float:
        return info.direction * (_level(ours) - _level(real))

    quality = [
        (info, lead(info, ours, real), real) for info, ours, real in pairs if info.measures == "quality"
    ]
    # NLL_oracle is at least a model's entropy, so to beat the oracle's is proof enough of less variety.
    if any("oracle" in info.needs and by > ORACLE_SLACK * abs(_level(real)) for info, by, real in quality):
        return True
    return any(by > 0 and "oracle" not in info.needs for info, by, _ in quality) and any(
        info.is_variety and -lead(info, ours, real) > COLLAPSE_SPREADS * real.details.get("spread", 0)
        for info, ours, real in pairs
    )
