"""Whose row is it? Entities are numbered across all tables, and no two tables share a number."""

from dataclasses import dataclass

import numpy as np

from synth_pipeline.algorithms.counting import count
from synth_pipeline.settings import Role

BLOCKS = 32


@dataclass(frozen=True)
class Entities:
    """The entity of each stacked row, and the range of entity numbers in each table."""

    of_row: np.ndarray
    numbers: dict[Role, range]

    @classmethod
    def from_codes(cls, codes: dict[Role, np.ndarray]) -> "Entities":
        """Number each table's distinct codes. A row with a negative code is its own entity."""
        parts, numbers, first = [], {}, 0
        for role, own in codes.items():
            alone = own < 0
            used = count(own + np.int32(1), int(own.max(initial=0)) + 2)[1:] > 0
            named, unnamed = int(used.sum()), int(alone.sum())
            part = (np.cumsum(used, dtype=np.int32) + np.int32(first - 1))[own]
            part[alone] = np.arange(first + named, first + named + unnamed, dtype=np.int32)
            parts.append(part)
            numbers[role] = range(first, first + named + unnamed)
            first += named + unnamed
        return cls(np.concatenate(parts), numbers)

    @property
    def total(self) -> int:
        return max(numbers.stop for numbers in self.numbers.values())


def cut_into_blocks(entities: np.ndarray, rank: np.ndarray, longest: int) -> np.ndarray:
    """Codes that cut each entity into blocks of at most `longest` rows, consecutive by `rank`."""
    order = np.lexsort((rank, entities))
    place = np.arange(len(order))
    first = np.diff(entities[order], prepend=-1) != 0
    step = place - np.maximum.accumulate(np.where(first, place, 0))
    blocks = np.empty(len(order), np.int32)
    blocks[order] = np.cumsum(step % longest == 0) - 1
    return blocks


def has_duplicates(hashes: np.ndarray) -> bool:
    """Whether rows repeat in a way that independent draws cannot, as after a faulty join.

    With f(k) distinct rows occurring k times, draws from any distribution keep k·f(k)² at or below
    (k+1)·f(k-1)·f(k+1), noise aside. A table in which many rows occur exactly twice does not.
    """
    ordered = np.sort(hashes)
    times = np.diff(np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True]))
    f = np.append(np.bincount(times), 0).astype(np.float64)
    k = np.arange(2, len(f) - 1)
    return bool((k * f[k] ** 2 > 3 * (k + 1) * (f[k - 1] + 4) * (f[k + 1] + 4)).any())
