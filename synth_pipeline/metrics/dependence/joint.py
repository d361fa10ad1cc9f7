"""Joint tables of pairs of columns, counted once for every metric that needs them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from synth_pipeline.algorithms.counting import count_pairs, sort_into_groups
from synth_pipeline.comparison import Comparison, shared
from synth_pipeline.metrics.base import Output, Sampling
from synth_pipeline.metrics.dependence.bins import WIDTH, Bins, bin_column
from synth_pipeline.noise import permutations
from synth_pipeline.parallel import thread_count, thread_map

MOST_PAIRS = 50_000
_CHOSEN_BY = 5_000  # source rows
_BATCH = 16


@dataclass(frozen=True)
class Binned:
    """The features as one byte a value, with rows in the order of their permutation groups."""

    bins: list[Bins]
    rows: np.ndarray  # [feature, row]
    starts: np.ndarray  # where each group starts
    threads: int | None

    def over(
        self, pairs: np.ndarray, statistic: Callable[[np.ndarray, np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """`statistic(counts[group, pair, cell], cells)` of these pairs, joined on its last axis."""
        batches = max(len(pairs) // _BATCH, min(len(pairs), 2 * thread_count(self.threads)))

        def of_batch(batch: np.ndarray) -> np.ndarray:
            counts = count_pairs(self.rows, np.ascontiguousarray(batch), self.starts, WIDTH)
            cells = np.flatnonzero(counts.sum(axis=0).any(axis=0))
            return statistic(counts.take(cells, axis=2), cells)

        parts = thread_map(of_batch, np.array_split(pairs, batches), self.threads)
        return np.concatenate(parts, axis=-1)


@shared
def binned(tables: Comparison) -> Binned:
    deal = permutations(tables)
    starts = np.r_[0, np.cumsum(np.bincount(deal.groups, minlength=deal.group_count))]
    rows = np.empty((len(tables.features), tables.total_rows), np.uint8)

    def fill(place: int) -> Bins:
        bins = bin_column(tables, tables.features[place])
        sort_into_groups(bins.column.codes, bins.of_code, deal.groups, starts, rows[place])
        return bins

    return Binned(thread_map(fill, range(len(rows)), tables.threads), rows, starts, tables.threads)


@shared
def feature_pairs(tables: Comparison) -> np.ndarray:
    """Every pair of places in `features` or, in a very wide table, the source's most related."""
    pairs = np.column_stack(np.triu_indices(len(tables.features), 1))
    if len(pairs) <= MOST_PAIRS:
        return pairs
    rows = tables.sample(tables.positions("source"), _CHOSEN_BY, "pairs")
    coarse = [bins.of_code[bins.column.codes[rows]] for bins in binned(tables).bins]
    with np.errstate(invalid="ignore", divide="ignore"):
        strength = np.nan_to_num(np.abs(np.corrcoef(coarse)))[pairs[:, 0], pairs[:, 1]]
    return pairs[np.sort(np.argsort(-strength.round(9), kind="stable")[:MOST_PAIRS])]


def pairs_of_kind(tables: Comparison, continuous: bool) -> np.ndarray:
    """The pairs whose columns are both continuous, or both categorical."""
    wanted = np.array([column.continuous == continuous for column in tables.features], bool)
    return feature_pairs(tables)[wanted[feature_pairs(tables)].all(axis=1)]


def pair_sampling(tables: Comparison) -> Output:
    width = len(tables.features)
    if (pairs := width * (width - 1) // 2) > MOST_PAIRS:
        yield Sampling("pairs of columns", MOST_PAIRS, pairs)
        yield Sampling("source rows that chose the pairs", _CHOSEN_BY, tables.rows["source"])
