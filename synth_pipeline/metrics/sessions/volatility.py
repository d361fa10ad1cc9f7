"""Whether large moves come in clusters, as they do in financial series."""

import numpy as np

from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.comparison.entities import BLOCKS
from synth_pipeline.metrics.base import Measurement, Output, metric, skipped, worst_first
from synth_pipeline.metrics.each import each
from synth_pipeline.metrics.sessions.series import Series, series

# Rows before each one. One row shows short bursts. Twenty, a month of trading days, show the long
# calm and stormy spells that are faint at every single lag.
_WINDOWS = (1, 20)


def recent_mean(values: np.ndarray, steps: np.ndarray, window: int) -> np.ndarray:
    """The mean of the values in up to so many rows before each one, within its session."""
    rows, present = np.arange(len(values)), ~np.isnan(values)
    sums = np.r_[0, np.cumsum(np.where(present, values, 0), dtype=np.float64)]
    counts, first = np.r_[0, np.cumsum(present)], rows - np.minimum(steps, window)
    with np.errstate(invalid="ignore"):
        return ((sums[rows] - sums[first]) / (counts[rows] - counts[first])).astype(np.float32)


def _sizes(own: Series, column: Column) -> dict[str, np.ndarray]:
    """A return is a move in itself, and a price moves from row to row."""
    return {
        "its distance from the median": np.abs(own.values(column)),
        "the size of its change": np.abs(own.ranks(own.changes(column))),
    }


def _compare(tables: Comparison, column: Column) -> Output:
    own, found = series(tables), []
    # A window that spans blocks ties them together, and the permutations would understate noise.
    longest = max(tables.rows["source"] // BLOCKS, 1) if tables.in_blocks else max(_WINDOWS)
    for words, sizes in _sizes(own, column).items():
        for window in sorted({min(window, longest) for window in _WINDOWS}):
            if compared := own.compare(recent_mean(sizes, own.steps, window), sizes):
                estimate, made, real = compared
                before = "the row before" if window == 1 else f"the {window} rows before"
                detail = (
                    f"The correlation of {words} with the same in {before} is {made:z.2f}, "
                    f"against {real:z.2f} in the source."
                )
                found.append(Measurement(*estimate, subject=(column.name,), detail=detail))
    yield from list(worst_first(found)) or [
        skipped("too few of its values follow each other and vary in the source", column.name)
    ]
    yield own.sampling


@metric(
    "sessions",
    label="difference in the clustering of volatility",
    # Daily returns of the euro have a correlation of about 0.25, so the loss of all of it shows.
    tolerance=0.15,
    worst=2.0,
    applies=lambda settings: settings.sessions,
    cause="the generator draws each move with the same variance",
)
def volatility(tables: Comparison) -> Output:
    """Per continuous column, the difference in how well the size of its recent moves predicts the
    size of the next, as a correlation of ranks."""
    return each(tables, _compare, tables.continuous)
