"""Columns as series of ranks in session order, and how closely one series follows another."""

from dataclasses import dataclass

import numpy as np

from synth_pipeline.algorithms.moments import pearson, series_moments
from synth_pipeline.comparison import Column, Comparison, shared
from synth_pipeline.metrics.base import Sampling
from synth_pipeline.metrics.values import source_ranks
from synth_pipeline.noise import Estimate, permutations

# Of each table: enough to measure a correlation to within 0.01. Wide tables get fewer.
_MOST_ROWS, _MOST_CELLS, _FEWEST_ROWS = 100_000, 2_000_000, 5_000
_FEWEST_PAIRS = 30  # of source values, below which a correlation is far from normal


@dataclass(frozen=True)
class Series:
    """Rows of the source and then of the candidate, in session order."""

    tables: Comparison
    positions: np.ndarray
    steps: np.ndarray  # how many rows of its session come directly before each row
    real: int  # rows of the source

    def ranks(self, values: np.ndarray) -> np.ndarray:
        """Each value's middle rank among the source's, from -0.5 to 0.5, so no outlier decides."""
        known = np.sort(values[: self.real])
        known = known[~np.isnan(known)]
        distinct, place = np.unique(values, return_inverse=True)
        ranks = sum(np.searchsorted(known, distinct, side) for side in ("left", "right"))
        ranks = np.where(np.isnan(distinct), np.nan, ranks / max(2 * len(known), 1) - 0.5)
        return ranks.astype(np.float32)[place]

    def values(self, column: Column) -> np.ndarray:
        """The ranks of a column."""
        ranks = source_ranks(self.tables, column, null=np.nan) - 0.5
        return ranks.astype(np.float32)[column.codes[self.positions]]

    def changes(self, column: Column) -> np.ndarray:
        """A number's change since the row before."""
        values = column.numbers(self.positions)
        with np.errstate(over="ignore"):
            return column.tidy(values - self.earlier(values, 1))

    def earlier(self, values: np.ndarray, lag: int) -> np.ndarray:
        """The value so many rows before, in the same session."""
        return np.where(self.steps >= lag, np.roll(values, lag), np.nan)

    def compare(
        self, first: np.ndarray, second: np.ndarray
    ) -> tuple[Estimate, float, float] | None:
        """The difference in the correlation of two series, then the candidate's and the source's.

        It is None if the source has too few values for one. The difference is about normal, so the
        spread of its permuted values is its standard error.
        """
        deal = permutations(self.tables)
        sums = series_moments(first, second, deal.groups[self.positions], deal.group_count)
        sides = deal.sides(sums)
        (source, synthetic), pairs = map(pearson, sides), sides[0][0, 0]
        if np.isnan(source[0]) or pairs < _FEWEST_PAIRS:
            return None
        gaps = np.abs(np.nan_to_num(source) - np.nan_to_num(synthetic))
        noise = float(np.sqrt(np.square(gaps[1:]).mean()))
        # Permutations of a sparse column may agree by luck. Independent rows set the least noise.
        expected = pairs * max(len(self.positions) - self.real, 1) / self.real
        noise = max(noise, (1 - source[0] ** 2) * float(np.sqrt(1 / pairs + 1 / expected)))
        estimate = Estimate(float(gaps[0]), float(gaps[1:].mean()), noise)
        return estimate, float(np.nan_to_num(synthetic[0])), float(source[0])

    @property
    def sampling(self) -> Sampling:
        total = self.tables.part(self.tables.order, "synthetic").stop
        return Sampling("rows read as series", len(self.positions), total)


@shared
def series(tables: Comparison) -> Series:
    """Whole entities of each table, and all of them unless it is large."""
    most = int(np.clip(_MOST_CELLS // len(tables.columns), _FEWEST_ROWS, _MOST_ROWS))
    parts = [tables.part(tables.order, role) for role in tables.roles[:2]]
    real, made = (
        part.start + tables.sample_entities(tables.order[part], most, "series") for part in parts
    )
    places = np.r_[real, made]
    first = (tables.steps[places] == 0) | (np.diff(places, prepend=-2) != 1)
    rows = np.arange(len(places))
    steps = rows - np.maximum.accumulate(np.where(first, rows, 0))
    return Series(tables, tables.order[places], steps, len(real))
