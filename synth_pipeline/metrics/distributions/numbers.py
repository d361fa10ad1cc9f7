"""A distribution of numbers, in words and as a histogram."""

import numpy as np

from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.base import Chart, Measurement, Output
from synth_pipeline.metrics.distributions.crowd import CROWD
from synth_pipeline.metrics.wording import percent, rough_value
from synth_pipeline.noise.estimate import from_draws
from synth_pipeline.settings import Role

_BINS = 30
_LARGEST_LOOK = 200_000  # levels that a description or a histogram's range is read from


def compare_numbers(
    tables: Comparison,
    distances: np.ndarray,
    column: Column,
    subject: tuple[str, ...],
    positions: np.ndarray | None = None,
    log: bool = False,
    unit: str = "",
    cause: bool = False,
) -> Output:
    """A measurement of these distances that says how the numbers moved, and a histogram.

    With `cause`, the shape of the difference also gives the likely cause.
    """
    stride = column.null // _LARGEST_LOOK + 1
    ends = np.arange(column.null - 1, -1, -stride)[::-1]
    levels = column.levels[ends]
    below = {
        role: np.cumsum(tables.counts(column, role, positions)[:-1], dtype=np.int32)[ends]
        for role in tables.roles
    }
    found = Measurement(*from_draws(distances), subject=subject)
    usual = _usual_range(tables, column, positions, levels, below["source"])
    if len(ends) and below["source"][-1] and not below["synthetic"][-1]:
        found.detail = "The synthetic data has no values here."
    elif usual:
        found.detail, shape = _describe(column, levels, below, usual, unit)
        found.cause = shape if cause else ""
    yield found
    if usual:
        yield _histogram(column, levels, below, usual, subject, log, unit)


def _quantile(levels: np.ndarray, below: np.ndarray, share: float) -> float:
    return float(levels[np.searchsorted(below, max(share * below[-1], 1))])


def _usual_range(
    tables: Comparison,
    column: Column,
    positions: np.ndarray | None,
    levels: np.ndarray,
    below: np.ndarray,
) -> tuple[float, float] | None:
    """The source's range without its extremes, which might belong to one entity alone."""
    rows = tables.part(positions, "source")
    owners = tables.entities.of_row[rows if positions is None else positions[rows]]
    codes = column.codes[rows]
    stride = len(codes) // _LARGEST_LOOK + 1
    present = codes[::stride] != column.null
    codes, owners = codes[::stride][present], owners[::stride][present]
    if not len(codes):
        return None
    extremes = []
    for sign in (1, -1):
        best = np.full(int(owners.max()) + 1, column.null, np.int32)
        np.minimum.at(best, owners, sign * codes)
        if np.count_nonzero(best != column.null) < 2 * CROWD:
            return None
        extremes.append(column.levels[sign * np.partition(best, CROWD - 1)[CROWD - 1]])
    low = max(extremes[0], _quantile(levels, below, 0.005))
    high = min(extremes[1], _quantile(levels, below, 0.995))
    return (float(low), float(high)) if np.isfinite([low, high]).all() and low <= high else None


def _describe(
    column: Column,
    levels: np.ndarray,
    below: dict[Role, np.ndarray],
    usual: tuple[float, float],
    unit: str,
) -> tuple[str, str]:
    source, synthetic = below["source"], below["synthetic"]
    gaps = synthetic / synthetic[-1] - source / source[-1]
    inside = (levels >= usual[0]) & (levels <= usual[1])
    if not inside.any():
        return "", ""
    at = int(np.where(inside, np.abs(gaps), -1).argmax())
    detail = (
        f"{percent(synthetic[at] / synthetic[-1])} of synthetic values are at most "
        f"{rough_value(column, levels[at])}{unit and ' ' + unit}, "
        f"against {percent(source[at] / source[-1])} in the source."
    )
    real, made = (
        [_quantile(levels, own, share) for share in (0.1, 0.9)] for own in (source, synthetic)
    )
    commonest = [np.diff(own, prepend=0).max() / own[-1] for own in (source, synthetic)]
    if commonest[1] == 1 > commonest[0]:
        return detail, "the generator gives one value only"
    if commonest[0] - commonest[1] > abs(gaps[at]) / 2:
        return detail, "a very common value, such as zero, is smoothed away"
    if made[1] - made[0] < (real[1] - real[0]) / 2:
        return detail, "the generator has collapsed onto a narrow range"
    if made[1] - made[0] > (real[1] - real[0]) * 2:
        return detail, "the values are spread too widely, as by noise or another unit"
    return detail, f"the values are shifted {'down' if gaps[at] > 0 else 'up'}"


def _histogram(
    column: Column,
    levels: np.ndarray,
    below: dict[Role, np.ndarray],
    usual: tuple[float, float],
    subject: tuple[str, ...],
    log: bool,
    unit: str,
) -> Chart:
    """Shares in round bins over the usual range, widened for a shift. End bins hold the tails."""
    low, high = usual
    reach = (high - low) or abs(high) or 1.0
    if below["synthetic"][-1]:
        low = min(low, max(_quantile(levels, below["synthetic"], 0.1), low - reach))
        high = max(high, min(_quantile(levels, below["synthetic"], 0.9), high + reach))
    least = levels[levels > 0][:1]
    log = bool(log and len(least) and high > 100 * max(low, least[0]))
    if log:
        first = np.floor(np.log10(max(low, least[0], high / 1e8)))
        edges = 10 ** np.arange(first, np.log10(high) + 0.25, 0.25)
    else:
        raw = ((high - low) or reach) / _BINS
        power = 10 ** np.floor(np.log10(raw))
        step = power * min(size for size in (1, 2, 5, 10) if size * power >= raw * 0.999)
        whole = bool((levels == np.rint(levels)).all())
        step = max(step, 1) if whole else step
        edges = np.arange(np.floor(low / step), np.floor(high / step) + 2) * step
        edges -= 0.5 * (whole and step == 1)
    cuts = np.r_[0, np.searchsorted(levels, edges[1:-1]), len(levels)]
    series = {
        str(role): (np.diff(np.r_[0, own][cuts]) / max(own[-1], 1)).tolist()
        for role, own in below.items()
    }
    chart = Chart("histogram", column.name, edges.tolist(), series, subject, x_label=unit)
    chart.scale = "log" if log else "time" if column.facts.type == "time" else "linear"
    return chart
