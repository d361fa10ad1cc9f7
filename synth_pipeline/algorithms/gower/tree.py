"""A wide tree of bounding boxes over the rows of a table.

Every cell is a float, so that min(1, |gap|) is the distance in any column: a null is a huge
number, and category codes are floats at least 1 apart.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from synth_pipeline.algorithms.compiled import kernel
from synth_pipeline.algorithms.gower.split import divide
from synth_pipeline.algorithms.lanes import LANES
from synth_pipeline.parallel import thread_map

NULL = np.finfo(np.float32).max
NULL_BIT = 1
LOW, HIGH, BITS = range(3)  # a box: the range of non-null cells, and a set of categories or null

_MIXED = -1
_LARGEST = np.nextafter(NULL, np.float32(0))
_CODE_ZERO = int(np.float32(2**24).view(np.int32))  # from here on, floats are 2 or more apart
_ROWS_PER_TASK = 1 << 16


class Tree(NamedTuple):
    """Node 0 is the root. A node has up to LANES children, and a leaf up to LANES rows."""

    cells: np.ndarray  # flat; the rows in tree order, each leaf stored column by column
    rows: np.ndarray  # each row's position in the original table
    owners: np.ndarray  # each row's owner; empty if they have none
    cuts: np.ndarray  # [node, child]: its first row, and at child + 1 its end
    children: np.ndarray  # [node, child]: its node, or 0 for a leaf
    sole_owners: np.ndarray  # [node, child]: the owner of all its rows, or else -1
    boxes: np.ndarray  # flat [node, column, LOW | HIGH | BITS, child]
    number_columns: int
    depth: int


def write_cells(numbers: np.ndarray, categories: np.ndarray, table: np.ndarray) -> None:
    """Fill `table` with the numbers and then the categories, all as floats."""
    left, right = np.hsplit(table, [numbers.shape[1]])
    np.minimum(numbers, _LARGEST, out=left)
    np.fmin(left, NULL, out=left)
    np.add(categories, _CODE_ZERO, out=right.view(np.int32))


@register_jitable
def category_bit(cell: np.float32) -> int:
    """The bit that stands for a category in a box. Categories may share one."""
    return 1 << (int(np.float32(cell).view(np.int32)) & 31)


def build_tree(
    numbers: np.ndarray, categories: np.ndarray, owners: np.ndarray | None, threads: int | None
) -> Tree:
    """Copy a table into a tree."""
    count, number_columns = numbers.shape
    columns = number_columns + categories.shape[1]
    cells = np.zeros(count * columns + LANES, np.float32)  # a load may run past the last leaf
    table = cells[:-LANES].reshape(count, columns)
    parts = [slice(start, start + _ROWS_PER_TASK) for start in range(0, count, _ROWS_PER_TASK)]
    thread_map(lambda at: write_cells(numbers[at], categories[at], table[at]), parts, threads)

    rows = np.arange(count, dtype=np.int32)
    levels = _divide_levels(table, rows, number_columns, threads)
    cuts = np.concatenate(levels)
    owners = np.empty(0, np.int32) if owners is None else np.asarray(owners, np.int32)[rows]

    boxes = np.zeros((len(cuts), columns, 3, LANES), np.float32)
    boxes[:, :, LOW], boxes[:, :, HIGH] = NULL, -NULL
    bit_sets = boxes.view(np.uint32)
    sole_owners = np.full((len(cuts), LANES), _MIXED, np.int32)

    def finish(nodes: slice) -> None:
        _finish_leaves(
            cells,
            owners,
            number_columns,
            cuts[nodes],
            boxes[nodes],
            bit_sets[nodes],
            sole_owners[nodes],
        )

    thread_map(finish, _runs(np.minimum(np.diff(cuts), LANES).sum(axis=1)), threads)

    # Nodes are numbered level by level, so the inner children in order are nodes 1, 2, 3...
    parents, places = np.nonzero(np.diff(cuts) > LANES)
    children = np.zeros((len(cuts), LANES), np.int32)
    children[parents, places] = np.arange(1, len(cuts))
    for first, last in reversed(list(pairwise(np.cumsum([len(level) for level in levels])))):
        nodes = slice(first, last)
        parent, place = parents[first - 1 : last - 1], places[first - 1 : last - 1]
        boxes[parent, :, LOW, place] = boxes[nodes, :, LOW].min(axis=2)
        boxes[parent, :, HIGH, place] = boxes[nodes, :, HIGH].max(axis=2)
        bit_sets[parent, :, BITS, place] = np.bitwise_or.reduce(bit_sets[nodes, :, BITS], axis=2)
        agree = (sole_owners[nodes] == sole_owners[nodes, :1]) | (np.diff(cuts[nodes]) == 0)
        sole_owners[parent, place] = np.where(agree.all(axis=1), sole_owners[nodes, 0], _MIXED)
    return Tree(
        cells, rows, owners, cuts, children, sole_owners, boxes.ravel(), number_columns, len(levels)
    )


def _divide_levels(
    table: np.ndarray, rows: np.ndarray, number_columns: int, threads: int | None
) -> list[np.ndarray]:
    """Put `table` and `rows` in tree order, and give the cuts of the nodes on each level."""
    levels = []
    spans = np.array([[0, len(table)]], np.int32)
    while len(spans):
        cuts = spans.repeat([1, LANES], axis=1)
        tasks = [cuts[run] for run in _runs(np.diff(spans))]
        thread_map(lambda task: divide(table, rows, number_columns, task), tasks, threads)
        levels.append(cuts)
        inner = np.diff(cuts) > LANES
        spans = np.column_stack([cuts[:, :-1][inner], cuts[:, 1:][inner]])
    return levels


def _runs(sizes: np.ndarray) -> list[slice]:
    """Group nodes into runs that hold about the same number of rows."""
    breaks = np.flatnonzero(np.diff(np.cumsum(sizes) // _ROWS_PER_TASK)) + 1
    return [slice(*ends) for ends in pairwise([0, *breaks, len(sizes)])]


@kernel
def _finish_leaves(
    cells: np.ndarray,
    owners: np.ndarray,
    number_columns: int,
    cuts: np.ndarray,
    boxes: np.ndarray,
    bit_sets: np.ndarray,
    sole_owners: np.ndarray,
) -> None:
    """Store each leaf of these nodes column by column, and find its box and sole owner."""
    columns = boxes.shape[1]
    by_row = np.empty(LANES * columns, np.float32)
    for node in range(len(cuts)):
        for child in range(LANES):
            start, size = cuts[node, child], cuts[node, child + 1] - cuts[node, child]
            if not 0 < size <= LANES:
                continue
            leaf = cells[start * columns :]
            for at in range(size * columns):
                by_row[at] = leaf[at]
            for column in range(columns):
                low, high, bits = NULL, -NULL, 0
                for row in range(size):
                    leaf[column * size + row] = cell = by_row[row * columns + column]
                    if cell == NULL:
                        bits |= NULL_BIT
                    else:
                        low, high = min(low, cell), max(high, cell)
                        bits |= category_bit(cell) if column >= number_columns else 0
                boxes[node, column, LOW, child], boxes[node, column, HIGH, child] = low, high
                bit_sets[node, column, BITS, child] = bits
            if len(owners):
                sole_owners[node, child] = owners[start]
                for row in range(start, start + size):
                    if owners[row] != owners[start]:
                        sole_owners[node, child] = _MIXED
