"""Sums from which Pearson's r follows: n, Σx, Σy, Σx², Σy² and Σxy, on the last axis."""

import numpy as np

from synth_pipeline.algorithms.compiled import kernel
from synth_pipeline.parallel import thread_map

_CHUNK_VALUES = 1 << 21
_SHARES = 4  # fixed, so that the order of additions does not depend on the threads


def pearson(sums: np.ndarray) -> np.ndarray:
    """Pearson's r, or NaN where a side is constant or there are no pairs."""
    n, x, y, xx, yy, xy = np.moveaxis(sums, -1, 0)
    with np.errstate(all="ignore"):
        x_spread, y_spread = xx - x * x / n, yy - y * y / n
        varies = (n > 1.5) & (x_spread > 1e-10 * xx) & (y_spread > 1e-10 * yy)
        r = (xy - x * y / n) / np.sqrt(x_spread) / np.sqrt(y_spread)
    return np.where(varies, np.clip(r, -1, 1), np.nan)


@kernel
def series_moments(
    first: np.ndarray, second: np.ndarray, groups: np.ndarray, group_count: int
) -> np.ndarray:
    """Per group, the sums over the pairs of values that have no NaN."""
    sums = np.zeros((group_count, 6), np.float64)
    for row in range(len(first)):
        x, y, group = np.float64(first[row]), np.float64(second[row]), groups[row]
        if x == x and y == y:
            sums[group, 0] += 1
            sums[group, 1] += x
            sums[group, 2] += y
            sums[group, 3] += x * x
            sums[group, 4] += y * y
            sums[group, 5] += x * y
    return sums


@kernel
def _gather(
    codes: np.ndarray, levels: np.ndarray, places: np.ndarray, out: np.ndarray, holes: np.ndarray
) -> None:
    for row in range(len(codes)):
        value = out[places[row]] = levels[codes[row]]
        if value != value:
            holes[places[row]] = True


def _add_block(sums: np.ndarray, block: np.ndarray, holes: np.ndarray, pairs: np.ndarray) -> None:
    """Add `block[column, row]`: all rows in one product, less whatever meets a NaN."""
    first, second = pairs.T
    partial = block[:, holes]
    absent = np.isnan(partial)
    partial[absent] = 0
    block[:, holes] = partial
    products, totals, absent = block @ block.T, block.sum(axis=1), absent.astype(np.float64)
    both, lost, lost_squares = absent @ absent.T, partial @ absent.T, partial**2 @ absent.T
    sums[:, 0] += block.shape[1] - both[first, first] - both[second, second] + both[first, second]
    for place, (own, other) in enumerate(((first, second), (second, first))):
        sums[:, 1 + place] += totals[own] - lost[own, other]
        sums[:, 3 + place] += products[own, own] - lost_squares[own, other]
    sums[:, 5] += products[first, second]


def pair_moments(
    codes: list[np.ndarray],
    levels: list[np.ndarray],
    pairs: np.ndarray,
    groups: np.ndarray,
    group_count: int,
    threads: int | None = None,
) -> np.ndarray:
    """Sums as [group, pair, 6] over complete pairs, where column c is `levels[c][codes[c]]`."""
    size = max(_CHUNK_VALUES // len(codes), 1 << 15)

    def add_up(starts: np.ndarray) -> np.ndarray:
        sums = np.zeros((group_count, len(pairs), 6))
        for start in starts:
            own = groups[start : start + size]
            places = np.empty(len(own), np.int32)
            places[np.argsort(own, kind="stable")] = np.arange(len(own), dtype=np.int32)
            values, holes = np.empty((len(codes), len(own))), np.zeros(len(own), bool)
            for column, row in enumerate(values):
                _gather(codes[column][start : start + size], levels[column], places, row, holes)
            ends = np.r_[0, np.cumsum(np.bincount(own))]
            for group in np.flatnonzero(np.diff(ends)):
                rows = slice(ends[group], ends[group + 1])
                _add_block(sums[group], values[:, rows], holes[rows], pairs)
        return sums

    starts = np.arange(0, len(groups), size)
    shares = np.array_split(starts, min(len(starts), _SHARES if len(pairs) < 5_000 else 1))
    return np.sum(thread_map(add_up, shares, threads), axis=0)
