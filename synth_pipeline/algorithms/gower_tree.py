"""A wide tree of bounding boxes over the rows of a table.

Every cell is a float, so that min(1, |gap|) is the distance in any column: a null is a huge
number, and category codes are floats at least 1 apart.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from synth_pipeline.algorithms.gower_lanes import LANES
from synth_pipeline.parallel import thread_map

NULL = np.finfo(np.float32).max
NULL_BIT = 1
MIXED = -2
LOW, HIGH, BITS = range(3)

_LARGEST = np.nextafter(NULL, np.float32(0))
_CODE_ZERO = int(np.float32(2**24).view(np.int32))  # from here on, floats are 2 or more apart
_TYPICAL_CHILDREN = 20
_SAMPLE = 64
_ROWS_PER_TASK = 1 << 16


class Tree(NamedTuple):
    """Node 0 is the root. A node has up to LANES children, and a leaf up to LANES rows."""

    cells: np.ndarray  # flat; the rows in tree order, each leaf stored column by column
    rows: np.ndarray  # each row's position in the original table
    owners: np.ndarray  # by original position; empty if rows have none
    cuts: np.ndarray  # [node, child]: its first row, and at child + 1 its end
    children: np.ndarray  # [node, child]: its node, or 0 for a leaf
    sole_owners: np.ndarray  # [node, child]: the owner of all its rows, or MIXED
    boxes: np.ndarray  # flat [node, column, LOW | HIGH | BITS, child]
    number_columns: int
    depth: int


def write_cells(numbers: np.ndarray, categories: np.ndarray, table: np.ndarray) -> None:
    """Fill `table` with the numbers and then the categories, all as floats."""
    left, right = np.hsplit(table, [numbers.shape[1]])
    np.minimum(numbers, _LARGEST, out=left)
    np.fmin(left, NULL, out=left)
    np.add(categories, _CODE_ZERO, out=right.view(np.int32))


@njit(inline="always")
def category_bit(cell: np.float32) -> int:
    """The bit that stands for a category in a box. Categories may share one."""
    return 1 << (np.float32(cell).view(np.int32) & 31)


def build_tree(
    numbers: np.ndarray, categories: np.ndarray, owners: np.ndarray, threads: int | None
) -> Tree:
    """Copy a table that has rows and columns into a tree, one level at a time."""
    count, number_columns = numbers.shape
    columns = number_columns + categories.shape[1]
    cells = np.zeros(count * columns + LANES, np.float32)  # a load may run past the last leaf
    table = cells[:-LANES].reshape(count, columns)
    rows = np.arange(count, dtype=np.int32)

    def copy(start: int) -> None:
        part = slice(start, start + _ROWS_PER_TASK)
        write_cells(numbers[part], categories[part], table[part])

    def divide(spans: np.ndarray) -> np.ndarray:
        cuts = np.empty((len(spans), LANES + 1), np.int32)
        _divide(table, rows, number_columns, spans, cuts)
        return cuts

    thread_map(copy, range(0, count, _ROWS_PER_TASK), threads)
    levels = []
    spans = np.array([[0, count]], np.int32)
    while len(spans):
        level = np.concatenate(thread_map(divide, [spans[t] for t in _tasks(spans)], threads))
        levels.append(level)
        inner = np.diff(level) > LANES
        spans = np.column_stack([level[:, :-1][inner], level[:, 1:][inner]])

    cuts = np.concatenate(levels)
    inner = np.diff(cuts) > LANES
    children = np.zeros(inner.shape, np.int32)
    children[inner] = np.arange(1, len(cuts))
    sole_owners = np.full(inner.shape, MIXED, np.int32)
    boxes = np.zeros((len(cuts), columns, 3, LANES), np.float32)

    def describe(nodes: np.ndarray) -> None:
        _describe(table, rows, owners, number_columns, nodes, cuts, sole_owners, boxes)

    # A leaf is transposed once it is described, so its ancestors go first.
    first = 0
    for level in levels:
        thread_map(describe, [first + task for task in _tasks(level)], threads)
        first += len(level)
    return Tree(
        cells, rows, owners, cuts, children, sole_owners, boxes.ravel(), number_columns, len(levels)
    )


def _tasks(cuts: np.ndarray) -> list[np.ndarray]:
    """Group the nodes of a level into runs that hold about the same number of rows."""
    task = np.cumsum(cuts[:, -1] - cuts[:, 0]) // _ROWS_PER_TASK
    return np.split(np.arange(len(cuts)), np.flatnonzero(np.diff(task)) + 1)


@njit(cache=True, nogil=True)
def _divide(
    table: np.ndarray, rows: np.ndarray, number_columns: int, spans: np.ndarray, cuts: np.ndarray
) -> None:
    """Cut each span of rows into children, by splitting the largest part again and again."""
    spread = np.empty(table.shape[1], np.float32)
    sample = np.empty(_SAMPLE, np.float32)
    for node in range(len(spans)):
        cut = cuts[node]
        cut[:] = spans[node, 1]
        cut[0] = spans[node, 0]
        # Stopping at this size leaves the root short of children rather than the many low nodes.
        enough = LANES
        while enough * _TYPICAL_CHILDREN < cut[1] - cut[0]:
            enough *= _TYPICAL_CHILDREN
        for parts in range(1, LANES):
            largest = 0
            for part in range(parts):
                if cut[part + 1] - cut[part] > cut[largest + 1] - cut[largest]:
                    largest = part
            start, stop = cut[largest], cut[largest + 1]
            if stop - start <= enough:
                break
            span = table[start:stop]
            column = _best_column(span, number_columns, spread)
            left = _partition(span, rows[start:stop], column, _threshold(span, column, sample))
            for part in range(parts, largest, -1):
                cut[part + 1] = cut[part]
            cut[largest + 1] = start + (left if 0 < left < len(span) else len(span) // 2)


@njit(inline="always")
def _sampled(draw: int, count: int) -> int:
    """A row below `count`. Successive draws are spread evenly, far apart and with no period."""
    return (((draw * 0x9E3779B9) & 0xFFFFFFFF) * count) >> 32


@njit
def _best_column(span: np.ndarray, number_columns: int, spread: np.ndarray) -> int:
    """The column in which a split removes the most distance between sampled pairs of rows."""
    pairs = min(len(span), _SAMPLE)
    spread[:] = 0
    for draw in range(pairs):
        a, b = _sampled(draw, len(span)), _sampled(draw * draw + pairs, len(span))
        for column in range(len(spread)):
            spread[column] += min(abs(span[a, column] - span[b, column]), np.float32(1))
    best, best_gain = 0, 0.0
    for column in range(len(spread)):
        mean = spread[column] / pairs
        # A split halves a number's spread. A category needs one for each bit of its entropy.
        splits = 2.0 if column < number_columns else max(1.0, -np.log2(1 - mean + 1e-9))
        if mean / splits > best_gain:
            best, best_gain = column, mean / splits
    return best


@njit
def _threshold(span: np.ndarray, column: int, sample: np.ndarray) -> float:
    """The top of the lower part: near the median of a sample, at a wide gap if there is one."""
    size = min(len(span), _SAMPLE // 2)
    for draw in range(size):
        value, at = span[_sampled(draw, len(span)), column], draw
        while at and sample[at - 1] > value:
            sample[at] = sample[at - 1]
            at -= 1
        sample[at] = value
    best, best_score = sample[0], 0.0
    for left in range(1, size):
        step = min(sample[left] - sample[left - 1], 1.0)
        score = (left * (size - left)) ** 2 * np.sqrt(np.sqrt(step))
        if score > best_score:
            best, best_score = sample[left - 1], score
    return best


@njit
def _partition(span: np.ndarray, rows: np.ndarray, column: int, threshold: float) -> int:
    """Move the rows that are at most `threshold` to the front, and count them."""
    left, right = 0, len(span) - 1
    while True:
        while left <= right and span[left, column] <= threshold:
            left += 1
        while left <= right and span[right, column] > threshold:
            right -= 1
        if left >= right:
            return left
        rows[left], rows[right] = rows[right], rows[left]
        for other in range(span.shape[1]):
            span[left, other], span[right, other] = span[right, other], span[left, other]


@njit(cache=True, nogil=True)
def _describe(
    table: np.ndarray,
    rows: np.ndarray,
    owners: np.ndarray,
    number_columns: int,
    nodes: np.ndarray,
    cuts: np.ndarray,
    sole_owners: np.ndarray,
    boxes: np.ndarray,
) -> None:
    """Find the box and sole owner of each child of `nodes`, and transpose those that are leaves."""
    columns = table.shape[1]
    cells, bit_sets = table.reshape(-1), boxes.view(np.uint32)
    leaf = np.empty(LANES * columns, np.float32)
    for node in nodes:
        for child in range(LANES):
            start, stop = cuts[node, child], cuts[node, child + 1]
            if start == stop:
                break
            for column in range(columns):
                low, high, bits = NULL, -NULL, 0
                for row in range(start, stop):
                    cell = table[row, column]
                    if cell == NULL:
                        bits |= NULL_BIT
                    else:
                        low, high = min(low, cell), max(high, cell)
                        if column >= number_columns:
                            bits |= category_bit(cell)
                boxes[node, column, LOW, child] = low
                boxes[node, column, HIGH, child] = high if low <= high else NULL
                bit_sets[node, column, BITS, child] = bits
            if len(owners):
                row = start
                while row < stop and owners[rows[row]] == owners[rows[start]]:
                    row += 1
                if row == stop:
                    sole_owners[node, child] = owners[rows[start]]
            size = stop - start
            if size <= LANES:
                for row in range(size):
                    for column in range(columns):
                        leaf[column * size + row] = table[start + row, column]
                for at in range(size * columns):
                    cells[start * columns + at] = leaf[at]
