"""The relaxed witness complex, less the simplices that cannot change its one-dimensional holes."""

import heapq
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from synth_pipeline.algorithms.compiled import kernel
from synth_pipeline.algorithms.lanes import lowest_bit
from synth_pipeline.algorithms.witness.times import (
    Witnesses,
    group_witnesses,
    time_edges,
    time_triangle,
)


class Simplices(NamedTuple):
    corners: np.ndarray  # [simplices, 2 or 3]: landmarks
    times: np.ndarray  # when each enters, in order


def witness_complex(
    points: np.ndarray, landmarks: np.ndarray, gamma: float
) -> tuple[float, Simplices, Simplices]:
    """Alpha, and the edges and triangles before it. `points` come from `pack_points`."""
    size = len(landmarks)
    witnesses = group_witnesses(points, landmarks, gamma)
    times, groups = np.full((size, size), np.inf), np.indices((size, size))[0]
    time_edges(witnesses, times, groups, np.empty((size, size)))
    pairs = np.flatnonzero(times < witnesses.alpha)
    pairs = pairs[np.argsort(times.take(pairs), kind="stable")]
    edges = Simplices(np.column_stack(np.divmod(pairs, size)), times.take(pairs))

    joined = np.zeros((size, -(-size // 64)), np.int64)
    filled = np.zeros((size, *joined.shape), np.int64)
    listed = _needed_triangles(witnesses, edges, groups, joined, filled)
    triangles = Simplices(listed[:, 1:].astype(np.intp), listed[:, 0].copy())
    return witnesses.alpha, *_collapse(size, edges, triangles)


@kernel
def _needed_triangles(
    witnesses: Witnesses,
    edges: Simplices,
    groups: np.ndarray,
    joined: np.ndarray,
    filled: np.ndarray,
) -> np.ndarray:
    """The time and corners of each triangle that earlier ones have not filled, in order.

    A triangle is timed only if it is still open when its last edge enters, which few are.
    `joined[a]` is the bit set of a's neighbours, and `filled[a, b]` that of the vertices that
    make a filled triangle with a and b.
    """
    corners, times = edges
    needed = [(0.0, 0, 0, 0) for _ in range(0)]
    due = [(0.0, 0, 0, 0) for _ in range(0)]
    work = [(0, 0, 0) for _ in range(0)]
    for edge in range(len(times)):
        j, k, now = corners[edge, 0], corners[edge, 1], times[edge]
        joined[j, k >> 6] |= 1 << (k & 63)
        joined[k, j >> 6] |= 1 << (j & 63)
        # The witness that offers an edge offers the triangle with its own landmark no later.
        apex = groups[j, k]
        if (joined[j, apex >> 6] & joined[k, apex >> 6]) >> (apex & 63) & 1:
            needed.append((now, apex, j, k))
            _fill(filled, apex, j, k, work)
        for word in range(joined.shape[1]):
            apexes = joined[j, word] & joined[k, word] & ~filled[j, k, word]
            while apexes:
                apex = 64 * word + lowest_bit(apexes)
                time = time_triangle(witnesses, apex, j, k, now)
                if time == now:
                    needed.append((time, apex, j, k))
                    _fill(filled, apex, j, k, work)
                elif time < witnesses.alpha:
                    heapq.heappush(due, (time, apex, j, k))
                apexes &= (apexes - 1) & ~filled[j, k, word]
        while len(due) and (edge + 1 == len(times) or due[0][0] <= times[edge + 1]):
            time, a, b, c = heapq.heappop(due)
            if not filled[a, b, c >> 6] >> (c & 63) & 1:
                needed.append((time, a, b, c))
                _fill(filled, a, b, c, work)
    listed = np.empty((len(needed), 4))
    for row in range(len(needed)):
        listed[row, 0], listed[row, 1], listed[row, 2], listed[row, 3] = needed[row]
    return listed


@register_jitable
def _fill(filled: np.ndarray, a: int, b: int, c: int, work: list[tuple[int, int, int]]) -> None:
    """Mark a triangle, and then each that is the last open face of a tetrahedron."""
    work.append((a, b, c))
    _mark(filled, a, b, c)
    while len(work):
        a, b, c = work.pop()
        for _ in range(3):
            a, b, c = b, c, a
            for word in range(filled.shape[2]):
                implied = filled[a, b, word] & filled[a, c, word] & ~filled[b, c, word]
                while implied:
                    vertex = 64 * word + lowest_bit(implied)
                    implied &= implied - 1
                    _mark(filled, vertex, b, c)
                    work.append((vertex, b, c))


@register_jitable(_nrt=False)
def _mark(filled: np.ndarray, a: int, b: int, c: int) -> None:
    for _ in range(3):
        a, b, c = b, c, a
        filled[a, b, c >> 6] = filled[b, a, c >> 6] = filled[a, b, c >> 6] | 1 << (c & 63)


def _collapse(size: int, edges: Simplices, triangles: Simplices) -> tuple[Simplices, Simplices]:
    """Drop each triangle together with a side that enters with it and is in no other."""
    count = len(edges.times)
    edge_at = np.zeros((size, size), np.intp)
    a, b = edges.corners.T
    edge_at[a, b] = edge_at[b, a] = np.arange(count)
    sides = np.ascontiguousarray(edge_at[triangles.corners, triangles.corners[:, [1, 2, 0]]])
    uses = np.bincount(sides.ravel(), minlength=count)
    kept_edges, kept = np.ones(count, bool), np.ones(len(sides), bool)
    _drop_free_sides(sides, triangles.times, edges.times, uses, kept_edges, kept)
    return (
        Simplices(edges.corners[kept_edges], edges.times[kept_edges]),
        Simplices(triangles.corners[kept], triangles.times[kept]),
    )


@kernel
def _drop_free_sides(
    sides: np.ndarray,
    times: np.ndarray,
    edge_times: np.ndarray,
    uses: np.ndarray,
    kept_edges: np.ndarray,
    kept_triangles: np.ndarray,
) -> None:
    """Go latest first, as dropping a triangle may free the sides of earlier ones."""
    for triangle in range(len(times) - 1, -1, -1):
        for edge in sides[triangle]:
            if uses[edge] == 1 and edge_times[edge] == times[triangle]:
                kept_edges[edge] = kept_triangles[triangle] = False
                for side in sides[triangle]:
                    uses[side] -= 1
                break
