"""Counting loops over integer codes."""

import numpy as np

from synth_pipeline.algorithms.compiled import kernel


@kernel
def count(codes: np.ndarray, cells: int) -> np.ndarray:
    """How often each code occurs. Unlike `np.bincount`, it makes no 64-bit copy."""
    counts = np.zeros(cells, np.int32)
    for code in codes:
        counts[code] += 1
    return counts


@kernel
def count_by_group(
    codes: np.ndarray, cell_of: np.ndarray, cells: int, groups: np.ndarray, group_count: int
) -> np.ndarray:
    """Rows by group and cell, where `cell_of` gives each code's cell."""
    counts = np.zeros((group_count, cells), np.float64)
    for row in range(len(codes)):
        counts[groups[row], cell_of[codes[row]]] += 1
    return counts


@kernel
def count_pairs(bins: np.ndarray, pairs: np.ndarray, starts: np.ndarray, width: int) -> np.ndarray:
    """Joint tables as [group, pair, cell], of `bins[column, row]` whose rows lie in group order."""
    counts = np.zeros((len(starts) - 1, len(pairs), width * width), np.float64)
    lanes = np.zeros((2, width * width), np.int32)  # two, so that equal neighbours do not stall
    for group in range(len(starts) - 1):
        for pair in range(len(pairs)):
            first = bins[pairs[pair, 0], starts[group] : starts[group + 1]]
            second = bins[pairs[pair, 1], starts[group] : starts[group + 1]]
            for row in range(len(first)):
                lanes[row & 1, np.uint64(first[row] * width + second[row])] += 1
            for cell in range(width * width):
                counts[group, pair, cell] = lanes[0, cell] + lanes[1, cell]
                lanes[0, cell] = lanes[1, cell] = 0
    return counts


@kernel
def count_holders(codes: np.ndarray, cells: int, owners: np.ndarray) -> np.ndarray:
    """How many different owners hold each code. An owner's rows must lie together."""
    holders = np.zeros(cells, np.int32)
    last = np.full(cells, -1, np.int32)
    for row in range(len(codes)):
        if last[codes[row]] != owners[row]:
            last[codes[row]] = owners[row]
            holders[codes[row]] += 1
    return holders


@kernel
def widest_gap(first: np.ndarray, second: np.ndarray) -> float:
    """The largest difference between two cumulative distributions, given as non-empty counts."""
    first_total, second_total = first.sum(), second.sum()
    gap = widest = 0
    for cell in range(len(first)):
        gap += first[cell] * second_total - second[cell] * first_total
        widest = max(widest, abs(gap))
    return widest / (first_total * second_total)


@kernel
def sort_into_groups(
    codes: np.ndarray, bin_of: np.ndarray, groups: np.ndarray, starts: np.ndarray, out: np.ndarray
) -> None:
    """Write each row's bin to `out`, group after group."""
    places = starts.copy()
    for row in range(len(codes)):
        out[places[groups[row]]] = bin_of[codes[row]]
        places[groups[row]] += 1


@kernel
def mark_offsets(values: np.ndarray, least: float, seen: np.ndarray, out: np.ndarray) -> bool:
    """Write and mark each value's offset from `least`, with NaN last. False at a fraction."""
    for row in range(len(values)):
        offset = values[row] - least if values[row] == values[row] else len(seen) - 1.0
        place = out[row] = np.int32(offset)
        if values[row] == values[row] and place + least != values[row]:
            return False
        seen[place] = True
    return True
