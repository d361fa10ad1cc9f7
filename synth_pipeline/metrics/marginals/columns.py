"""The distance between the source and the candidate in each column."""

import numpy as np

from synth_pipeline.comparison import Column, Comparison, shared
from synth_pipeline.metrics.base import Output, metric
from synth_pipeline.metrics.distributions.categories import compare_categories
from synth_pipeline.metrics.distributions.numbers import compare_numbers
from synth_pipeline.metrics.each import each
from synth_pipeline.noise import permutations


@shared
def column_distances(tables: Comparison, column: Column) -> np.ndarray:
    """KS or TV distances, real and permuted. With values on one side only, the real one is 1."""
    distances = permutations(tables).distance(column)
    if not column.continuous:
        source, synthetic = (tables.counts(column, role)[:-1] for role in ("source", "synthetic"))
        if source.any() != synthetic.any():
            # Where values are so rare that a permutation can lose them all, it scores 1 too.
            present = np.arange(column.cells) != column.null
            sides = permutations(tables).sides(permutations(tables).tally(column.codes, present))
            distances[(sides[0][:, 1] == 0) | (sides[1][:, 1] == 0)] = 1.0
    return distances


def _compare(tables: Comparison, column: Column) -> Output:
    distances, name = column_distances(tables, column), column.name
    if column.continuous:
        return compare_numbers(tables, distances, column, (name,), cause=True)
    codes, cells = column.codes, column.cells
    return compare_categories(tables, distances, codes, cells, column.label, name, (name,))


@metric("marginals", label="KS distance", tolerance=0.10, cause="the column was not learned")
def ks(tables: Comparison) -> Output:
    """Per continuous column, the Kolmogorov-Smirnov distance of its non-null values."""
    return each(tables, _compare, tables.continuous)


@metric(
    "marginals",
    label="total variation distance",
    tolerance=0.10,
    cause="categories were rebalanced, merged or spelled differently",
)
def tv(tables: Comparison) -> Output:
    """Per categorical column, the total variation distance, with null as a category."""
    return each(tables, _compare, tables.categorical)
