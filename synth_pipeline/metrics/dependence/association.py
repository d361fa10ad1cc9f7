"""Association between categorical columns."""

import numpy as np

from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.base import Output, metric, skipped
from synth_pipeline.metrics.dependence.bins import WIDTH
from synth_pipeline.metrics.dependence.joint import binned, pairs_of_kind
from synth_pipeline.metrics.dependence.matrix import compare_matrices
from synth_pipeline.noise import permutations
from synth_pipeline.parallel import thread_map
from synth_pipeline.tables.encode import encode_numbers

_PERMUTED_CELLS = 10_000


def cramers_v(counts: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
    """Uncorrected V of `counts[..., cell]`, given each cell's row and column. NaN if constant."""
    from scipy.sparse import csr_array

    flat = counts.reshape(-1, len(down))
    ratios, used = np.square(flat), []
    for side in (down, across):
        totals = flat @ csr_array((np.ones(len(side)), (np.arange(len(side)), side)))
        used.append(np.count_nonzero(totals, axis=1))
        ratios /= np.maximum(totals, 1)[:, side]
    freedom = np.minimum(*used) - 1.0
    freedom[freedom < 1] = np.nan
    return np.sqrt(np.maximum(ratios.sum(axis=1) - 1, 0) / freedom).reshape(counts.shape[:-1])


def _of_many_categories(tables: Comparison, first: Column, second: Column) -> np.ndarray:
    """V as [side, way], on the cells that occur."""
    deal = permutations(tables)
    if first.cells * second.cells <= _PERMUTED_CELLS:
        codes = first.codes * np.int32(second.cells) + second.codes
        cells = np.arange(first.cells * second.cells)
    else:
        codes, cells = encode_numbers(first.codes.astype(np.int64) * second.cells + second.codes)
    down, across = np.divmod(cells, second.cells)
    if len(cells) <= _PERMUTED_CELLS:
        return cramers_v(
            np.stack(deal.sides(deal.tally(codes, np.arange(len(cells))))), down, across
        )
    # Too sparse to permute cheaply: its difference counts in the value and the reference alike.
    counts = [np.bincount(codes[tables.span(role)], minlength=len(cells)) for role in tables.roles]
    return np.repeat(
        cramers_v(np.array(counts[:2], float), down, across)[:, None], len(deal.left), 1
    )


@metric(
    "dependence",
    label="association score",
    tolerance=0.3,
    worst=0.0,
    higher_is_better=True,
    blocks=False,
    cause="categories are generated without regard to each other",
)
def association(tables: Comparison) -> Output:
    """exp(-√Σ(a-b)²) over pairs of categorical columns, of uncorrected Cramér's V."""
    pairs = pairs_of_kind(tables, continuous=False)
    if not len(pairs):
        yield skipped("the source has fewer than two categorical columns")
        return
    deal, joint = permutations(tables), binned(tables)
    exact = np.array([bins.exact for bins in joint.bins])[pairs].all(axis=1)
    coefficients = np.empty((2, len(deal.left), len(pairs)))

    def of_few(counts: np.ndarray, cells: np.ndarray) -> np.ndarray:
        return cramers_v(np.stack(deal.sides(counts)), *np.divmod(cells, WIDTH))

    def of_many(at: int) -> None:
        first, second = (tables.features[place] for place in pairs[at])
        coefficients[..., at] = _of_many_categories(tables, first, second)

    if exact.any():
        coefficients[..., exact] = joint.over(pairs[exact], of_few)
    thread_map(of_many, np.flatnonzero(~exact).tolist(), tables.threads)
    yield from compare_matrices(tables, pairs, coefficients, "Cramér's V", "linear")
