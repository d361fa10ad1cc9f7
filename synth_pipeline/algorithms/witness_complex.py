"""When each edge and triangle enters the relaxed witness complex.

A witness offers a simplex at (its farthest vertex - the nearest landmark outside it). Only the
triangles that hold the witness's nearest landmark are listed. Any other one forms a tetrahedron
with that landmark whose other three faces enter no later, so it closes no hole.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

_BLOCK = 256  # witnesses that are measured together, in cache
_STRIDE = 16  # rows are padded to a multiple of this, so that vector loops have no remainder


class Simplices(NamedTuple):
    corners: np.ndarray  # int32 [simplices, 2 or 3]: landmarks
    times: np.ndarray  # float64: when each enters


def witness_complex(
    witnesses: np.ndarray, landmarks: np.ndarray, gamma: float
) -> tuple[float, Simplices, Simplices]:
    """Alpha, and the edges and triangles up to it. Witnesses are columns and landmarks are rows.

    Edges are in order of time. A triangle may be listed more than once; the earliest counts.
    """
    count, size = witnesses.shape[1], len(landmarks)
    distances = np.empty((count, size))
    least = np.full((3, count), np.inf)
    nearest = np.zeros(count, np.int32)
    _measure(witnesses, landmarks, distances, least, nearest)
    alpha = gamma * distances.max()

    width = size + -size % _STRIDE
    scratch, gaps = np.full((size, width), np.inf), np.full(width, np.inf)
    _time_edges(distances, least, nearest, alpha, scratch, gaps)
    edge_times = np.minimum(scratch[:, :size], scratch[:, :size].T)
    np.fill_diagonal(edge_times, np.inf)
    joined = edge_times <= alpha
    ends = np.argwhere(np.triu(joined))
    times = edge_times[ends[:, 0], ends[:, 1]]
    order = np.argsort(times, kind="stable")
    edges = Simplices(ends[order].astype(np.int32), times[order])

    degrees = joined.sum(axis=1)
    room = (degrees * (degrees - 1) // 2).sum()
    corners, times = np.empty((room, 3), np.int32), np.empty(room)
    order = np.argsort(nearest)
    listed = _time_triangles(
        distances, least, nearest, order, edge_times, alpha, scratch, gaps, corners, times
    )
    return alpha, edges, Simplices(corners[:listed], times[:listed])


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz", "contract"})
def _measure(
    witnesses: np.ndarray,
    landmarks: np.ndarray,
    distances: np.ndarray,
    least: np.ndarray,
    nearest: np.ndarray,
) -> None:
    """Fill `distances`, and find each witness's three least and its nearest landmark.

    Coordinates are subtracted directly, as a matrix product would lose the digits of close points.
    """
    axes, count = witnesses.shape
    squares = np.empty(_BLOCK)
    for start in range(0, count, _BLOCK):
        stop = min(start + _BLOCK, count)
        block = range(stop - start)
        first, second, third = least[0, start:], least[1, start:], least[2, start:]
        closest, out = nearest[start:], distances[start:]
        for landmark in range(len(landmarks)):
            at = landmarks[landmark]
            squares[:] = 0
            for axis in range(0, axes - 3, 4):
                a, b = witnesses[axis, start:], witnesses[axis + 1, start:]
                c, d = witnesses[axis + 2, start:], witnesses[axis + 3, start:]
                p, q, r, s = at[axis], at[axis + 1], at[axis + 2], at[axis + 3]
                for w in block:
                    squares[w] += (
                        (a[w] - p) ** 2 + (b[w] - q) ** 2 + (c[w] - r) ** 2 + (d[w] - s) ** 2
                    )
            for axis in range(axes - axes % 4, axes):
                a, p = witnesses[axis, start:], at[axis]
                for w in block:
                    squares[w] += (a[w] - p) ** 2
            for w in block:
                squares[w] = distance = np.sqrt(squares[w])
                closest[w] = landmark if distance < first[w] else closest[w]
                third[w] = min(third[w], max(second[w], distance))
                second[w] = min(second[w], max(first[w], distance))
                first[w] = min(first[w], distance)
            for w in block:
                out[w, landmark] = squares[w]


@njit(inline="always")
def _offer_pairs(times: np.ndarray, gaps: np.ndarray, size: int, alpha: float) -> None:
    """Lower `times[j, k]`, for k below j, to the larger of the two gaps if that is within alpha."""
    for j in range(size):
        gap = gaps[j]
        if gap <= alpha:
            for k in range(j + -j % _STRIDE):
                times[j, k] = min(times[j, k], max(gap, gaps[k]))


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz"})
def _time_edges(
    distances: np.ndarray,
    least: np.ndarray,
    nearest: np.ndarray,
    alpha: float,
    times: np.ndarray,
    gaps: np.ndarray,
) -> None:
    """Lower `times[j, k]` or `times[k, j]` to the earliest offer of that edge."""
    count, size = distances.shape
    for w in range(count):
        apex, first, second = nearest[w], least[0, w], least[1, w]
        for j in range(size):
            gaps[j] = distances[w, j] - first
            times[apex, j] = min(times[apex, j], max(distances[w, j] - second, 0.0))
        _offer_pairs(times, gaps, size, alpha)


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz"})
def _time_triangles(
    distances: np.ndarray,
    least: np.ndarray,
    nearest: np.ndarray,
    order: np.ndarray,
    edge_times: np.ndarray,
    alpha: float,
    offers: np.ndarray,
    gaps: np.ndarray,
    corners: np.ndarray,
    times: np.ndarray,
) -> int:
    """List the triangles and count them. `order` groups the witnesses by nearest landmark."""
    count, size = distances.shape
    neighbours = np.empty(size, np.uint32)
    place = listed = 0
    for apex in range(size):
        degree = 0
        for j in range(size):
            neighbours[degree] = j
            degree += edge_times[apex, j] <= alpha
        offers[:degree] = np.inf
        while place < count and nearest[order[place]] == apex:
            w = order[place]
            place += 1
            second, third, runner_up = least[1, w], least[2, w], 0
            for j in range(degree):
                gaps[j] = distances[w, neighbours[j]] - second
                runner_up = j if gaps[j] == 0 else runner_up
            _offer_pairs(offers, gaps, degree, alpha)
            for j in range(degree):
                offer = max(distances[w, neighbours[j]] - third, 0.0)
                offers[runner_up, j] = min(offers[runner_up, j], offer)
        for j in range(degree):
            for k in range(j):
                b, c = neighbours[j], neighbours[k]
                faces = max(edge_times[apex, b], edge_times[apex, c], edge_times[b, c])
                time = max(min(offers[j, k], offers[k, j]), faces)
                if time <= alpha:
                    corners[listed, 0], corners[listed, 1], corners[listed, 2] = apex, b, c
                    times[listed] = time
                    listed += 1
    return listed
