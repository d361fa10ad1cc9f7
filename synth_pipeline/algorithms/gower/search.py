"""Search a tree for the rows nearest to a batch of queries.

Bounds and distances add the same columns in the same order, so rounding never lifts a box's
bound above the distance of a row inside it.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from synth_pipeline.algorithms import lanes
from synth_pipeline.algorithms.compiled import kernel
from synth_pipeline.algorithms.gower.tree import (
    BITS,
    HIGH,
    LOW,
    NULL,
    NULL_BIT,
    Tree,
    category_bit,
)
from synth_pipeline.algorithms.lanes import LANES


class Hunt(NamedTuple):
    """Where the search stands for each query. Distances are sums of gaps."""

    excluded: np.ndarray  # an owner whose rows do not count
    nearest: np.ndarray  # the distance to the nearest row so far
    rows: np.ndarray  # that row
    holders: np.ndarray  # its owner, with `two`
    limits: np.ndarray  # `nearest` or, with `two`, the distance to the nearest of another owner
    two: bool


@kernel
def walk(tree: Tree, queries: np.ndarray, hunt: Hunt) -> None:
    """Walk depth first, visiting whatever may lie within a query's limit.

    At a node, each query joins the queue of every child that may hold a closer row. The queues
    of first choices run before the others, so that those meet a tight limit. A whole queue
    visits its child together, which keeps the child in cache even if nothing is pruned.
    """
    count = len(queries)
    queues = np.empty((tree.depth, 2 * LANES, count), np.int32)
    lengths = np.zeros((tree.depth, 2 * LANES), np.int32)
    bounds = np.empty((tree.depth, count * LANES), np.float32)
    path = np.zeros((tree.depth, 2), np.int32)  # the node on each level, and its next queue
    sums = np.empty(LANES, np.float32)
    visitors = np.empty(count, np.int32)
    for query in range(count):
        visitors[query] = query

    _bound_children(tree, np.int64(0), queries, visitors, bounds[0])
    _enqueue(tree.sole_owners[0], visitors, hunt, bounds[0], queues[0], lengths[0])
    level = 0
    while level >= 0:
        node, turn = path[level, 0], path[level, 1]
        if turn == 2 * LANES:
            level -= 1
            continue
        path[level, 1] += 1
        child, size = turn % LANES, 0
        for place in range(lengths[level, turn]):
            visitors[size] = query = queues[level, turn, place]
            size += bounds[level, query * LANES + child] < hunt.limits[query]
        lengths[level, turn] = 0
        if not size:
            continue
        group, inner = visitors[:size], np.int64(tree.children[node, child])
        if inner:
            level += 1
            path[level, 0], path[level, 1] = inner, 0
            _bound_children(tree, inner, queries, group, bounds[level])
            owners = tree.sole_owners[inner]
            _enqueue(owners, group, hunt, bounds[level], queues[level], lengths[level])
        else:
            start, stop = tree.cuts[node, child], tree.cuts[node, child + 1]
            _scan_leaf(tree, start, stop - start, queries, group, hunt, sums)


@register_jitable(_nrt=False)
def _bound_children(
    tree: Tree, node: int, queries: np.ndarray, visitors: np.ndarray, bounds: np.ndarray
) -> None:
    """Store each visitor's least possible sum of gaps to a row of each child."""
    boxes, columns, zero = tree.boxes, queries.shape[1], lanes.repeat(np.float32(0))
    for query in visitors:
        total = zero
        for column in range(columns):
            cell, box = queries[query, column], (node * columns + column) * 3 * LANES
            value, bits = lanes.repeat(cell), lanes.load(boxes, box + BITS * LANES)
            closest = lanes.maximum(value, lanes.load(boxes, box + LOW * LANES))
            closest = lanes.minimum(closest, lanes.load(boxes, box + HIGH * LANES))
            gap = lanes.capped_gap(value, closest)
            if column >= tree.number_columns:
                gap = lanes.where_bit(bits, category_bit(cell), gap)
            elif cell == NULL:
                gap = lanes.where_bit(bits, NULL_BIT, zero)
            total = lanes.add(total, gap)
        lanes.store(bounds, query * LANES, total)


@register_jitable(_nrt=False)
def _enqueue(
    sole_owners: np.ndarray,
    visitors: np.ndarray,
    hunt: Hunt,
    bounds: np.ndarray,
    queues: np.ndarray,
    lengths: np.ndarray,
) -> None:
    """Queue each visitor at `child` for its first choice, and at LANES + `child` for the others."""
    for query in visitors:
        hopeful = rest = lanes.below(
            lanes.load(bounds, query * LANES), lanes.repeat(hunt.limits[query])
        )
        first, least = -1, np.float32(np.inf)
        while rest:
            child = lanes.lowest_bit(rest)
            rest &= rest - 1
            bound = bounds[query * LANES + child]
            if _is_useless(hunt, query, sole_owners[child], bound):
                hopeful ^= 1 << child
            elif bound < least:
                first, least = child, bound
        while hopeful:
            child = lanes.lowest_bit(hopeful)
            hopeful &= hopeful - 1
            turn = child if child == first else LANES + child
            queues[turn, lengths[turn]] = query
            lengths[turn] += 1


@register_jitable(_nrt=False)
def _scan_leaf(
    tree: Tree,
    start: int,
    size: int,
    queries: np.ndarray,
    visitors: np.ndarray,
    hunt: Hunt,
    sums: np.ndarray,
) -> None:
    """Compare each visitor with all the rows of a leaf at once."""
    cells, owners, columns = tree.cells, tree.owners, queries.shape[1]
    for query in visitors:
        total, limit = lanes.repeat(np.float32(0)), lanes.repeat(hunt.limits[query])
        for column in range(columns):
            values = lanes.load(cells, start * columns + column * size)
            total = lanes.add(total, lanes.capped_gap(lanes.repeat(queries[query, column]), values))
        closer = lanes.below(total, limit) & ((1 << size) - 1)
        lanes.store(sums, 0, total)
        while closer:
            lane = lanes.lowest_bit(closer)
            closer &= closer - 1
            distance, owner = sums[lane], owners[start + lane] if len(owners) else -1
            if distance >= hunt.limits[query] or _is_useless(hunt, query, owner, distance):
                continue
            if not hunt.two:
                hunt.limits[query] = distance
            elif owner != hunt.holders[query]:
                hunt.limits[query] = max(distance, hunt.nearest[query])
            if distance < hunt.nearest[query]:
                hunt.nearest[query], hunt.rows[query] = distance, tree.rows[start + lane]
                if hunt.two:
                    hunt.holders[query] = owner


@register_jitable(_nrt=False, inline="always")
def _is_useless(hunt: Hunt, query: int, owner: int, distance: float) -> bool:
    """Whether an owner's rows at this distance or more can change nothing."""
    beaten = (owner == hunt.holders[query]) & (distance >= hunt.nearest[query])
    return beaten | (owner == hunt.excluded[query])
