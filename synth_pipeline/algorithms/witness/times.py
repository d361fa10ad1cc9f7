"""When witnesses admit an edge or a triangle.

A witness offers a simplex at (its farthest vertex - the nearest landmark outside it). For a
triangle, only the witnesses whose nearest landmark is one of its corners are asked. Any other
witness offers, no later, the three faces that join the triangle to its nearest landmark, and
those close the same holes.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from synth_pipeline.algorithms import lanes
from synth_pipeline.algorithms.compiled import kernel
from synth_pipeline.algorithms.lanes import LANES

_NO_NAN = {"nnan", "nsz"}  # lets loops that take a minimum be vectorized


class Witnesses(NamedTuple):
    """Witnesses in groups, one for each landmark: those that have it as their nearest."""

    gaps: np.ndarray  # [landmark, witness]: how much farther it is than the nearest
    second: np.ndarray  # [witness]: the gap of its second nearest landmark
    third: np.ndarray  # [witness]: the gap of its third nearest
    starts: np.ndarray  # [group]: its first witness, and at group + 1 its end
    reaches: np.ndarray  # [landmark, block]: the bit set of witnesses with gap < third + alpha
    alpha: float  # the last time that matters


def pack_points(cloud: np.ndarray) -> np.ndarray:
    """The distinct points, as [block, axis, lane]. A repeat witnesses nothing new."""
    _, rows = np.unique(cloud.view(f"V{cloud[0].nbytes}"), return_index=True)
    rows = np.pad(rows, (0, -len(rows) % LANES), "edge")
    return np.ascontiguousarray(cloud[rows.reshape(-1, LANES)].transpose(0, 2, 1))


def group_witnesses(points: np.ndarray, landmarks: np.ndarray, gamma: float) -> Witnesses:
    """Measure packed points against three landmarks or more."""
    size, count = len(landmarks), len(points) * LANES
    distances, summary = np.empty((size, count)), np.empty((5, count))
    _measure(points.ravel(), landmarks, distances.ravel(), summary.ravel())
    first, second, third, nearest, largest = summary
    order = np.argsort(nearest.astype(np.min_scalar_type(size)), kind="stable")  # a radix sort
    witnesses = Witnesses(
        gaps=distances,
        second=(second - first)[order],
        third=(third - first)[order],
        starts=np.searchsorted(nearest[order], np.arange(size + 1)).view(np.uintp),
        reaches=np.empty((size, len(points)), np.int64),
        alpha=gamma * largest.max(),
    )
    _regroup(witnesses, order.view(np.uintp), first, np.empty(count))
    return witnesses


@kernel
def _measure(
    points: np.ndarray, landmarks: np.ndarray, distances: np.ndarray, summary: np.ndarray
) -> None:
    """Fill `distances`, and `summary` with the three least, the nearest landmark and the largest.

    Coordinates are subtracted directly, as a matrix product loses the digits of close points.
    """
    size, axes = landmarks.shape
    count = len(distances) // size
    for start in range(0, count, LANES):
        first = second = third = lanes.repeat(np.inf)
        nearest = largest = lanes.repeat(0.0)
        for j in range(size):
            squares = lanes.repeat(0.0)
            for axis in range(axes):
                values = lanes.load(points, start * axes + axis * LANES)
                squares = lanes.add_squared_gap(squares, lanes.repeat(landmarks[j, axis]), values)
            distance = lanes.sqrt(squares)
            lanes.store(distances, j * count + start, distance)
            nearest = lanes.where_below(distance, first, lanes.repeat(float(j)), nearest)
            third = lanes.minimum(third, lanes.maximum(second, distance))
            second = lanes.minimum(second, lanes.maximum(first, distance))
            first = lanes.minimum(first, distance)
            largest = lanes.maximum(largest, distance)
        for row, values in enumerate((first, second, third, nearest, largest)):
            lanes.store(summary, row * count + start, values)


@kernel
def _regroup(
    witnesses: Witnesses, order: np.ndarray, first: np.ndarray, scratch: np.ndarray
) -> None:
    """Turn the distances that `gaps` holds into gaps, put them in `order`, and fill `reaches`."""
    gaps, _, third, _, reaches, alpha = witnesses
    for j in range(len(gaps)):
        row = gaps[j]
        for w in range(len(row)):
            scratch[w] = row[w] - first[w]
        for w in range(len(row)):
            row[w] = scratch[order[w]]
        for block in range(reaches.shape[1]):
            limit = lanes.add(lanes.load(third, block * LANES), lanes.repeat(alpha))
            reaches[j, block] = lanes.below(lanes.load(row, block * LANES), limit)


@partial(kernel, fastmath=_NO_NAN)
def time_edges(
    witnesses: Witnesses, times: np.ndarray, groups: np.ndarray, floors: np.ndarray
) -> None:
    """For j below k, lower `times[j, k]` to when that edge enters, if it does by alpha.

    `groups[j, k]` becomes the group that offers it, unless that is j or k.
    """
    gaps, second, _, starts, _, alpha = witnesses
    size = len(gaps)
    for j in range(size):
        for group in range(size):
            floor = offer = np.inf
            for w in range(starts[group], starts[group + 1]):
                floor, offer = min(floor, gaps[j, w]), min(offer, gaps[j, w] - second[w])
            floors[group, j] = floor
            if j != group:
                a, b = min(j, group), max(j, group)
                times[a, b] = min(times[a, b], max(offer, 0.0))
    for group in range(size):
        for j in range(size):
            if floors[group, j] > alpha:
                continue
            for k in range(j + 1, size):
                if max(floors[group, j], floors[group, k]) < min(alpha, times[j, k]):
                    offer = np.inf
                    for w in range(starts[group], starts[group + 1]):
                        offer = min(offer, max(gaps[j, w], gaps[k, w]))
                    if offer < times[j, k]:
                        times[j, k], groups[j, k] = offer, group


@register_jitable(_nrt=False)
def time_triangle(witnesses: Witnesses, a: int, b: int, c: int, now: float) -> float:
    """When a triangle enters, or a time past alpha, given that its last edge enters `now`."""
    gaps, second, third, starts, reaches, _ = witnesses
    time = np.inf
    for _ in range(3):
        start, stop = np.int64(starts[a]), np.int64(starts[a + 1])
        for block in range(start // LANES, -(-stop // LANES)):
            both = reaches[b, block] & reaches[c, block]
            while both and time > now:
                w = block * LANES + lanes.lowest_bit(both)
                both &= both - 1
                if start <= w < stop:
                    near, far = min(gaps[b, w], gaps[c, w]), max(gaps[b, w], gaps[c, w])
                    time = min(time, far - (third[w] if near <= second[w] else second[w]))
        a, b, c = b, c, a
    return max(time, now)
