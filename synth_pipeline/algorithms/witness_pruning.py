"""Shrink a filtered complex without changing when its one-dimensional holes open and close."""

import heapq

import numpy as np
from numba import njit

from synth_pipeline.algorithms.gower_lanes import first_lane
from synth_pipeline.algorithms.witness_complex import Simplices


def prune(vertices: int, edges: Simplices, triangles: Simplices) -> tuple[Simplices, Simplices]:
    """Drop the triangles that close nothing, then the edges that open nothing.

    The edges must be in order of time. A nearly full complex shrinks to a few hundred simplices.
    """
    edge_at = np.zeros((vertices, vertices), np.int32)
    a, b = edges.corners.T
    edge_at[a, b] = edge_at[b, a] = np.arange(len(a))
    filled = np.zeros((vertices, vertices, -(-vertices // 64)), np.int64)
    needed = np.array(_needed_triangles(edge_at, edges.times, *triangles, filled), np.intp)
    corners, times = triangles.corners[needed], triangles.times[needed]

    sides = np.ascontiguousarray(edge_at[corners, np.roll(corners, 1, axis=1)])
    uses = np.bincount(sides.ravel(), minlength=len(a))
    kept_edges, kept = np.ones(len(a), bool), np.ones(len(needed), bool)
    _collapse(sides, times, edges.times, uses, kept_edges, kept)
    return (
        Simplices(edges.corners[kept_edges], edges.times[kept_edges]),
        Simplices(corners[kept], times[kept]),
    )


@njit(cache=True, nogil=True)
def _needed_triangles(
    edge_at: np.ndarray,
    edge_times: np.ndarray,
    corners: np.ndarray,
    times: np.ndarray,
    filled: np.ndarray,
) -> list[int]:
    """In order of time, the triangles that are not already filled by earlier ones.

    Each waits for its last edge. By then most are filled, and only the rest have to be sorted.
    """
    first_waiting = np.empty(len(edge_times), np.int32)
    first_waiting[:] = -1
    next_waiting = np.empty(len(times), np.int32)
    for triangle in range(len(times)):
        a, b, c = corners[triangle, 0], corners[triangle, 1], corners[triangle, 2]
        last = max(edge_at[a, b], edge_at[a, c], edge_at[b, c])
        next_waiting[triangle], first_waiting[last] = first_waiting[last], triangle

    needed = [0][:0]
    due = [(0.0, 0)][:0]
    work = [(0, 0, 0)][:0]
    for edge in range(len(edge_times)):
        horizon = edge_times[edge + 1] if edge + 1 < len(edge_times) else np.inf
        waiting = first_waiting[edge]
        while waiting >= 0 or (len(due) and due[0][0] <= horizon):
            if waiting >= 0:
                triangle, now = np.int64(waiting), edge_times[edge]
                waiting = next_waiting[waiting]
            else:
                now, triangle = heapq.heappop(due)
            a, b, c = corners[triangle, 0], corners[triangle, 1], corners[triangle, 2]
            if filled[a, b, c >> 6] >> (c & 63) & 1:
                continue
            if times[triangle] > now:
                heapq.heappush(due, (times[triangle], triangle))
            else:
                needed.append(triangle)
                _fill(filled, np.int64(a), np.int64(b), np.int64(c), work)
    return needed


@njit
def _fill(filled: np.ndarray, a: int, b: int, c: int, work: list[tuple[int, int, int]]) -> None:
    """Mark a triangle, and then each that is the last open face of a tetrahedron.

    `filled[a, b]` is the bit set of the vertices that make a filled triangle with a and b.
    """
    work.append((a, b, c))
    _mark(filled, a, b, c)
    while len(work):
        a, b, c = work.pop()
        for _ in range(3):
            a, b, c = b, c, a
            for word in range(filled.shape[2]):
                implied = filled[a, b, word] & filled[a, c, word] & ~filled[b, c, word]
                while implied:
                    vertex = 64 * word + first_lane(implied)
                    implied &= implied - 1
                    _mark(filled, vertex, b, c)
                    work.append((vertex, b, c))


@njit(inline="always")
def _mark(filled: np.ndarray, a: int, b: int, c: int) -> None:
    for _ in range(3):
        a, b, c = b, c, a
        filled[a, b, c >> 6] = filled[b, a, c >> 6] = filled[a, b, c >> 6] | 1 << (c & 63)


@njit(cache=True, nogil=True)
def _collapse(
    sides: np.ndarray,
    times: np.ndarray,
    edge_times: np.ndarray,
    uses: np.ndarray,
    kept_edges: np.ndarray,
    kept_triangles: np.ndarray,
) -> None:
    """Latest first, drop each triangle together with a side that enters with it and has no other."""
    for triangle in range(len(times) - 1, -1, -1):
        for edge in sides[triangle]:
            if uses[edge] == 1 and edge_times[edge] == times[triangle]:
                kept_edges[edge] = kept_triangles[triangle] = False
                for side in sides[triangle]:
                    uses[side] -= 1
                break
