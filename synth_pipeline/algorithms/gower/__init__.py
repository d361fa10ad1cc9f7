"""The exact nearest record by Gower distance."""

from dataclasses import dataclass

import numpy as np

from synth_pipeline.algorithms.gower.search import Hunt, walk
from synth_pipeline.algorithms.gower.tree import build_tree, write_cells
from synth_pipeline.parallel import thread_count, thread_map

_NOBODY = np.iinfo(np.int32).min


@dataclass(frozen=True)
class Records:
    """Rows to compare. Either array may have no columns."""

    numbers: np.ndarray  # float32 [rows, p], scaled so that the source's range is 1; NaN is null
    categories: np.ndarray  # int32 [rows, q], codes from 0 that all tables share; null is a code


class GowerIndex:
    """A copy of `reference`, arranged for search. `owners` gives each row's entity, from 0.

    The distance is the mean over columns of min(1, |gap|) for numbers and of 0 or 1 for
    categories. Two nulls match, and one null is 1. Sums are in single precision.
    """

    def __init__(
        self, reference: Records, owners: np.ndarray | None = None, threads: int | None = None
    ) -> None:
        rows = len(reference.numbers)
        if owners is not None and len(owners) != rows:
            raise ValueError("There must be one owner for each row.")
        self._threads = threads
        self._widths = _widths(reference)
        self._tree = build_tree(reference.numbers, reference.categories, owners, threads)

    def search(
        self, queries: Records, exclude: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each query's distance to its nearest row, and that row's index.

        Query i never matches a row of the owner `exclude[i]`; -1 excludes none. A query with no
        row to match gets distance 1 and index -1. Ties depend on the query and reference alone.
        """
        hunt = self._hunt(queries, exclude, two=False)
        return self._mean(hunt.nearest), hunt.rows

    def search_two(
        self, queries: Records, exclude: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """As `search`, with each query's distance to the second nearest owner as a third array."""
        hunt = self._hunt(queries, exclude, two=True)
        return self._mean(hunt.nearest), hunt.rows, self._mean(hunt.limits)

    def _mean(self, sums: np.ndarray) -> np.ndarray:
        return np.where(np.isinf(sums), 1, sums.astype(np.float64) / max(sum(self._widths), 1))

    def _hunt(self, queries: Records, exclude: np.ndarray | None, two: bool) -> Hunt:
        count, columns = len(queries.numbers), sum(self._widths)
        if _widths(queries) != self._widths:
            raise ValueError("The queries must have the columns of the reference.")
        if exclude is not None and len(exclude) != count:
            raise ValueError("There must be one owner to exclude for each query.")
        excluded, holders = np.full((2, count), _NOBODY, np.int32)
        if exclude is not None:
            np.copyto(excluded, exclude, where=exclude >= 0)
        nearest, limits = np.full((2, count), np.inf, np.float32)
        arrays = excluded, nearest, np.full(count, -1, np.int64), holders, limits
        # Large batches share more work and small ones balance the threads. Results are the same.
        step = min(max(count // (4 * thread_count(self._threads)), 64), 1024)

        def search_batch(start: int) -> None:
            batch = slice(start, start + step)
            table = np.empty((len(nearest[batch]), columns), np.float32)
            write_cells(queries.numbers[batch], queries.categories[batch], table)
            walk(self._tree, table, Hunt._make([*(array[batch] for array in arrays), two]))

        thread_map(search_batch, range(0, count, step), self._threads)
        return Hunt(*arrays, two)


def _widths(records: Records) -> tuple[int, int]:
    return records.numbers.shape[1], records.categories.shape[1]
