"""64-bit hashes of rows and of runs of rows, and who else holds each."""

import numpy as np

from synth_pipeline.algorithms.counting import kernel

_ODD = np.uint64(0x9E3779B97F4A7C15)


@kernel
def _mix(value: np.uint64) -> np.uint64:
    """The finaliser of SplitMix64 (Steele, Lea and Flood, 2014)."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@kernel
def add_column(hashes: np.ndarray, codes: np.ndarray, column: int, sign: int) -> None:
    """Add a column to the rows' hashes. They are sums, so a sign of -1 takes it out again."""
    salt = np.uint64(column + 1) * _ODD
    for row in range(len(codes)):
        hashes[row] += _mix(np.uint64(codes[row]) + salt) * np.uint64(sign)


@kernel
def hash_runs(
    hashes: np.ndarray, order: np.ndarray, ends: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """The hash of each run of `sizes` rows that ends at `ends` in `order`. Ends must ascend."""
    ordered = np.empty(len(order), np.uint64)
    done = 0
    for run in range(len(ends)):  # gathered apart from the sums, so that its misses overlap
        for place in range(max(done, ends[run] - sizes[run] + 1), ends[run] + 1):
            ordered[place] = hashes[order[place]]
        done = ends[run] + 1
    runs = np.empty(len(ends), np.uint64)
    for run in range(len(ends)):
        value = np.uint64(0)
        for place in range(ends[run] - sizes[run] + 1, ends[run] + 1):
            value = value * _ODD + ordered[place]
        runs[run] = value
    return runs


@kernel
def possibly_among(hashes: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """True for every hash that is in `wanted`, and by chance for a few others."""
    bits = np.zeros(1 << 21, np.uint8)
    for value in wanted:
        bit = _mix(value) >> np.uint64(40)
        bits[bit >> np.uint64(3)] |= 1 << (bit & np.uint64(7))
    found = np.empty(len(hashes), np.bool_)
    for row in range(len(hashes)):
        bit = _mix(hashes[row]) >> np.uint64(40)
        found[row] = (bits[bit >> np.uint64(3)] >> (bit & np.uint64(7))) & 1
    return found


@kernel
def other_holders(hashes: np.ndarray, owners: np.ndarray, known: int) -> np.ndarray:
    """For each hash, how many other owners hold it among the first `known`: 0, 1, or 2 for more."""
    size = 2
    while size < 1.5 * known:
        size *= 2
    slots = np.full(size, -1, np.int32)  # open addressing; each slot names a hash's first row
    second = np.full(known, -1, np.int32)  # by first row: its second owner, or -2 after a third
    firsts = np.empty(len(hashes), np.int32)
    for row in range(len(hashes)):
        slot = np.int64(_mix(hashes[row]) & np.uint64(size - 1))
        while slots[slot] >= 0 and hashes[slots[slot]] != hashes[row]:
            slot = (slot + 1) & (size - 1)
        if row < known and slots[slot] < 0:
            slots[slot] = row
        first = firsts[row] = slots[slot]
        if row < known and owners[row] != owners[first] and owners[row] != second[first]:
            second[first] = owners[row] if second[first] == -1 else -2
    others = np.zeros(len(hashes), np.uint8)
    for row in range(len(hashes)):
        if firsts[row] >= 0:
            more = second[firsts[row]]
            others[row] = min(2, (1 if more == -1 else 2 if more >= 0 else 3) - (row < known))
    return others
