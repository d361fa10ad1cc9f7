"""The exact nearest record by Gower distance."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from synth_pipeline.algorithms import gower_lanes as lanes
from synth_pipeline.algorithms.gower_lanes import LANES
from synth_pipeline.algorithms.gower_tree import (
    BITS,
    HIGH,
    LOW,
    NULL,
    NULL_BIT,
    Tree,
    build_tree,
    category_bit,
    write_cells,
)
from synth_pipeline.parallel import thread_map

_BATCH = 256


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
        owners = np.array([] if owners is None else owners, np.int32)
        self._tree = build_tree(reference.numbers, reference.categories, owners, threads)

    def search(
        self, queries: Records, exclude: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each query's distance to its nearest row, and that row's index.

        Query i never matches a row of owner `exclude[i]`; -1 excludes none. A query with no
        row to match gets distance 1 and index -1. Ties depend on the query and reference alone.
        """
        count, columns = len(queries.numbers), sum(self._widths)
        if _widths(queries) != self._widths:
            raise ValueError("The queries must have the columns of the reference.")
        if exclude is not None and len(exclude) != count:
            raise ValueError("There must be one owner to exclude for each query.")
        excluded = np.full(count, -1, np.int32) if exclude is None else np.array(exclude, np.int32)
        sums = np.full(count, np.inf, np.float32)
        found = np.full(count, -1, np.int64)

        def search_batch(start: int) -> None:
            batch = slice(start, start + _BATCH)
            table = np.empty((len(sums[batch]), columns), np.float32)
            write_cells(queries.numbers[batch], queries.categories[batch], table)
            _search(self._tree, table, excluded[batch], sums[batch], found[batch])

        thread_map(search_batch, range(0, count, _BATCH), self._threads)
        return np.where(found < 0, 1, sums.astype(np.float64) / max(columns, 1)), found


def _widths(records: Records) -> tuple[int, int]:
    return records.numbers.shape[1], records.categories.shape[1]


@njit(cache=True, nogil=True)
def _search(
    tree: Tree, queries: np.ndarray, excluded: np.ndarray, best: np.ndarray, found: np.ndarray
) -> None:
    """Walk the tree depth first with a batch of queries, lowering `best` and setting `found`.

    At a node, each query joins the queue of every child that may hold a closer row. The queues
    of first choices run before the others, so that those meet a tight limit. A whole queue
    visits its child together, which keeps the child in cache even if nothing is pruned.
    """
    cells, rows, owners, cuts, children, sole_owners, boxes, number_columns, depth = tree
    count, columns = queries.shape
    queues = np.empty((depth, 2 * LANES, count), np.int32)
    lengths = np.zeros((depth, 2 * LANES), np.int32)
    bounds = np.empty(depth * count * LANES, np.float32)
    path = np.zeros(depth, np.int64)
    turns = np.zeros(depth, np.int64)
    sums = np.empty(LANES, np.float32)
    visitors = np.empty(count, np.int32)
    for query in range(count):
        visitors[query] = query

    level, node, visiting = -1, 0, count
    while True:
        if visiting:
            level += 1
            path[level], turns[level] = node, 0
            present = 0
            for child in range(LANES):
                present |= (cuts[node, child] < cuts[node, child + 1]) << child
            for query in visitors[:visiting]:
                total = lanes.repeat(0)
                for column in range(columns):
                    cell = queries[query, column]
                    value, box = lanes.repeat(cell), (node * columns + column) * 3 * LANES
                    bits = lanes.load(boxes, box + BITS * LANES)
                    low = lanes.load(boxes, box + LOW * LANES)
                    high = lanes.load(boxes, box + HIGH * LANES)
                    gap = lanes.gap(value, lanes.clip(value, low, high))
                    if column >= number_columns:
                        gap = lanes.where_bit(bits, category_bit(cell), gap)
                    elif cell == NULL:
                        gap = lanes.where_bit(bits, NULL_BIT, lanes.repeat(0))
                    total = lanes.add(total, gap)
                at = (level * count + query) * LANES
                lanes.store(bounds, at, total)
                open_ = present & lanes.below(total, lanes.repeat(best[query]))
                first, least, rest = -1, np.float32(np.inf), open_
                while rest:
                    child = lanes.first_lane(rest)
                    rest &= rest - 1
                    if sole_owners[node, child] == excluded[query]:
                        open_ ^= 1 << child
                    elif bounds[at + child] < least:
                        first, least = child, bounds[at + child]
                while open_:
                    child = lanes.first_lane(open_)
                    open_ &= open_ - 1
                    turn = child if child == first else LANES + child
                    queues[level, turn, lengths[level, turn]] = query
                    lengths[level, turn] += 1

        turn = turns[level]
        while turn < 2 * LANES and not lengths[level, turn]:
            turn += 1
        visiting = 0
        if turn == 2 * LANES:
            if not level:
                return
            level -= 1
            continue
        turns[level], child = turn, turn % LANES
        for place in range(lengths[level, turn]):
            query = queues[level, turn, place]
            visitors[visiting] = query
            visiting += bounds[(level * count + query) * LANES + child] < best[query]
        lengths[level, turn] = 0
        node = children[path[level], child]
        if node:
            continue

        start = cuts[path[level], child]
        size = cuts[path[level], child + 1] - start
        for query in visitors[:visiting]:
            total = lanes.repeat(0)
            for column in range(columns):
                values = lanes.load(cells, start * columns + column * size)
                total = lanes.add(total, lanes.gap(values, lanes.repeat(queries[query, column])))
            closer = lanes.below(total, lanes.repeat(best[query])) & ((1 << size) - 1)
            lanes.store(sums, 0, total)
            while closer:
                lane = lanes.first_lane(closer)
                closer &= closer - 1
                row = rows[start + lane]
                if sums[lane] < best[query] and not (
                    len(owners) and owners[row] == excluded[query]
                ):
                    best[query], found[query] = sums[lane], row
        visiting = 0
