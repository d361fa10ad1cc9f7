"""Linear correlation between continuous columns."""

import numpy as np

from synth_pipeline.algorithms.moments import pair_moments, pearson
from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.base import Output, metric, skipped
from synth_pipeline.metrics.dependence.joint import pairs_of_kind
from synth_pipeline.metrics.dependence.matrix import compare_matrices
from synth_pipeline.noise import permutations


def _standard_levels(tables: Comparison, column: Column) -> np.ndarray:
    """The value of each code, moved and scaled so that sums of squares keep their digits."""
    levels = np.append(column.levels, np.nan)
    levels[np.isinf(levels)] = np.nan
    some = levels[column.codes[: min(1_000, tables.rows["source"])]]
    some = some[~np.isnan(some)]
    if len(some):
        levels -= np.median(some)
        levels /= np.ptp(some) or 1.0
    return np.clip(levels, -1e100, 1e100, out=levels)


@metric(
    "dependence",
    label="correlation score",
    tolerance=0.3,
    worst=0.0,
    higher_is_better=True,
    blocks=False,
    cause="numbers are generated without regard to each other",
)
def correlation(tables: Comparison) -> Output:
    """exp(-√Σ(a-b)²) over pairs of continuous columns, of Pearson's r on complete pairs."""
    pairs = pairs_of_kind(tables, continuous=True)
    if not len(pairs):
        yield skipped("the source has fewer than two continuous columns")
        return
    deal = permutations(tables)
    used, local = np.unique(pairs, return_inverse=True)
    columns = [tables.features[place] for place in used]
    sums = pair_moments(
        [column.codes for column in columns],
        [_standard_levels(tables, column) for column in columns],
        local.reshape(pairs.shape),
        deal.groups,
        deal.group_count,
        tables.threads,
    )
    coefficients = np.stack([pearson(side) for side in deal.sides(sums)])
    yield from compare_matrices(tables, pairs, coefficients, "Pearson correlation", "signed")
