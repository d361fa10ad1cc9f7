"""The relaxed witness complex, less the simplices that cannot change its one-dimensional holes."""

from typing import NamedTuple

import numpy as np
from numba import njit

_BLOCK = 256


class Simplices(NamedTuple):
    corners: np.ndarray  # [simplices, 2 or 3] landmarks
    times: np.ndarray  # when each enters


def witness_complex(
    witnesses: np.ndarray, landmarks: np.ndarray, gamma: float
) -> tuple[float, Simplices, Simplices]:
    """Alpha, and the edges and triangles up to it. Witnesses are columns and landmarks rows."""
    count = len(landmarks)
    distances = np.zeros((witnesses.shape[1], count))
    _measure(witnesses, landmarks, distances)
    alpha = gamma * distances.max()
    edges = np.full((count, count), np.inf)
    triangles = np.full((count, count, count), np.inf)
    if count > 3 and alpha > 0:
        _witness(distances, alpha, edges, triangles)
    edges = np.minimum(edges, edges.T)
    a, b = np.nonzero(np.triu(edges <= alpha, 1))
    i, j, k = np.nonzero(triangles <= alpha)
    times = np.max([triangles[i, j, k], edges[i, j], edges[i, k], edges[j, k]], axis=0)
    keep = (times <= alpha) & (i != j) & (i != k) & (j != k)
    return alpha, Simplices(np.c_[a, b], edges[a, b]), Simplices(np.c_[i, j, k][keep], times[keep])


@njit(cache=True, nogil=True)
def _measure(witnesses: np.ndarray, landmarks: np.ndarray, distances: np.ndarray) -> None:
    for w in range(len(distances)):
        for j in range(len(landmarks)):
            total = 0.0
            for axis in range(len(witnesses)):
                total += (witnesses[axis, w] - landmarks[j, axis]) ** 2
            distances[w, j] = np.sqrt(total)


@njit(cache=True, nogil=True)
def _witness(distances: np.ndarray, alpha: float, edges: np.ndarray, triangles: np.ndarray) -> None:
    count = len(edges)
    for d in distances:
        a = b = 0
        d0 = d1 = d2 = np.inf
        for j in range(count):
            if d[j] < d0:
                a, b, d0, d1, d2 = j, a, d[j], d0, d1
            elif d[j] < d1:
                b, d1, d2 = j, d[j], d1
            elif d[j] < d2:
                d2 = d[j]
        for j in range(count):
            edges[a, j] = min(edges[a, j], max(d[j] - d1, 0.0))
            triangles[a, b, j] = min(triangles[a, b, j], max(d[j] - d2, 0.0))
            if d[j] - d1 <= alpha:
                for k in range(j):
                    far = max(d[j], d[k])
                    edges[j, k] = min(edges[j, k], far - d0)
                    triangles[a, j, k] = min(triangles[a, j, k], max(far - d1, 0.0))
