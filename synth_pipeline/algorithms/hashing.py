"""64-bit hashes of rows and of runs of rows, and who else holds each."""

import numpy as np

from synth_pipeline.algorithms.compiled import kernel

ODD = np.uint64(0x9E3779B97F4A7C15)


@kernel
def mix(value: np.uint64) -> np.uint64:
    """The finaliser of SplitMix64 (Steele, Lea and Flood, 2014)."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@kernel
def add_column(hashes: np.ndarray, codes: np.ndarray, column: int, sign: int) -> None:
    """Add a column to the rows' hashes. They are sums, so a sign of -1 takes it out again."""
    salt = np.uint64(column + 1) * ODD
    for row in range(len(codes)):
        hashes[row] += mix(np.uint64(codes[row]) + salt) * np.uint64(sign)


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
            value = value * ODD + ordered[place]
        runs[run] = value
    return runs


@kernel
def count_other_holders(
    known: np.ndarray, known_owners: np.ndarray, asked: np.ndarray, asked_owners: np.ndarray
) -> np.ndarray:
    """For each asked hash, how many owners but its own hold it in `known`: 0, 1, or 2 for more."""
    size = 2
    while size < 1.5 * len(known) + 1:
        size *= 2
    slots = np.full(size, -1, np.int32)  # open addressing; each slot names a hash's first row
    second = np.full(len(known), -1, np.int32)  # by first row: its second owner, -2 after a third
    for row in range(len(known)):
        slot = _slot(slots, known, known[row])
        if slots[slot] < 0:
            slots[slot] = row
        first, owner = slots[slot], known_owners[row]
        if owner != known_owners[first] and owner != second[first]:
            second[first] = owner if second[first] == -1 else -2
    others = np.zeros(len(asked), np.uint8)
    for row in range(len(asked)):
        first, owner = slots[_slot(slots, known, asked[row])], asked_owners[row]
        if first >= 0:
            more = second[first]
            besides = 2 if more == -2 else 0 if more == -1 or more == owner else 1
            others[row] = min(2, besides + (known_owners[first] != owner))
    return others


@kernel
def _slot(slots: np.ndarray, known: np.ndarray, value: np.uint64) -> np.int64:
    """The slot that holds this hash, or the free one where it belongs."""
    slot = np.int64(mix(value) & np.uint64(len(slots) - 1))
    while slots[slot] >= 0 and known[slots[slot]] != value:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


def other_holders(hashes: np.ndarray, owners: np.ndarray, known: int) -> np.ndarray:
    """`count_other_holders` of every hash, among the first `known` of them."""
    return count_other_holders(hashes[:known], owners[:known], hashes, owners)


def among(hashes: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Which hashes are in `wanted`."""
    owners = np.zeros(len(wanted), np.int32), np.ones(len(hashes), np.int32)
    return count_other_holders(wanted, owners[0], hashes, owners[1]) > 0


@kernel
def sample_by_value(hashes: np.ndarray, share: float) -> np.ndarray:
    """The places of about this share of the distinct hashes, the same ones in any table."""
    kept, bar = np.empty(len(hashes), np.bool_), np.uint64(share * 2**32)
    for row in range(len(hashes)):
        kept[row] = mix(hashes[row]) >> np.uint64(32) < bar
    return np.flatnonzero(kept)
