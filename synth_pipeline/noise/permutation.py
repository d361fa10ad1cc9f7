"""Permutations of entities between two tables, worked on counts rather than rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from synth_pipeline.algorithms.counting import count_by_group, widest_gap
from synth_pipeline.comparison import Column, Comparison, shared
from synth_pipeline.settings import Role

DRAWS = 64
_FEW_ENTITIES, _FEW_COLUMNS = 1_000, 100
_SMALL_GROUPS = 32
_LARGE_GROUPS = (96, 1_000)  # the more the steadier, but every pair of columns pays for each
_KS_BINS = 512
_DENSE_CELLS = 8192
_DIGITS = 14  # beyond these, a distance is rounding error


@dataclass(frozen=True)
class Permutations:
    """Entities dealt into groups of equal size, and ways to share the groups between two sides.

    Statistics return one number for each way. The first is the real one: source against `other`.
    """

    tables: Comparison
    other: Role
    groups: np.ndarray  # by position; the last group is the third table, on neither side
    left: np.ndarray  # [1 + draws, groups], 1 where the group is on the source's side
    right: np.ndarray

    @property
    def group_count(self) -> int:
        return self.left.shape[1]

    def groups_at(self, positions: np.ndarray | None) -> np.ndarray:
        return self.groups if positions is None else self.groups[positions]

    def sides(self, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Add up `sums[group, ...]` for each side of each way."""
        flat = sums.reshape(len(sums), -1)
        shape = (len(self.left), *sums.shape[1:])
        return (self.left @ flat).reshape(shape), (self.right @ flat).reshape(shape)

    def tally(
        self, codes: np.ndarray, cell_of: np.ndarray, positions: np.ndarray | None = None
    ) -> np.ndarray:
        """Rows by group and cell."""
        cells = int(cell_of.max()) + 1
        cell_of = cell_of.astype(np.int32, copy=False)
        return count_by_group(codes, cell_of, cells, self.groups_at(positions), self.group_count)

    def _weights(self, totals: np.ndarray) -> np.ndarray:
        """As [way, group], what turns the counts of groups of these sizes into one side's shares
        less the other's."""
        left, right = (np.maximum(size, 1)[:, None] for size in self.sides(totals))
        return self.left / left - self.right / right

    def _settle(self, distances: np.ndarray, totals: np.ndarray) -> np.ndarray:
        """Values on one side only score 1, none on either side 0, and equal shares exactly 0."""
        distances = distances.round(_DIGITS)
        distances[np.minimum(*self.sides(totals)) == 0] = totals[:-1].any()
        return distances

    def table_distances(self, counts: np.ndarray) -> np.ndarray:
        """Total variation distances of `counts[group, ..., cell]`: tables of the same rows."""
        totals = counts.reshape(len(counts), -1, counts.shape[-1])[:, 0].sum(axis=1)
        gaps = np.tensordot(self._weights(totals), counts, 1)
        return self._settle(np.abs(gaps, out=gaps).sum(axis=-1) / 2, totals)

    def tv(self, codes: np.ndarray, cells: int, positions: np.ndarray | None = None) -> np.ndarray:
        """Total variation distances of codes."""
        if cells <= _DENSE_CELLS:
            return self.table_distances(self.tally(codes, np.arange(cells), positions))
        groups = self.groups_at(positions)
        totals = np.bincount(groups, minlength=self.group_count).astype(np.float64)
        weights = self._weights(totals).T
        gaps = sum(
            np.abs(block @ weights).sum(axis=0) for block in self._sparse(codes, cells, groups)
        )
        return self._settle(np.asarray(gaps) / 2, totals)

    def _sparse(self, codes: np.ndarray, cells: int, groups: np.ndarray) -> Iterator[np.ndarray]:
        from scipy.sparse import csr_array

        ones = np.ones(len(codes), np.int32)
        counts = csr_array((ones, (codes, groups)), shape=(cells, self.group_count))
        for start in range(0, cells, _DENSE_CELLS):
            yield counts[start : start + _DENSE_CELLS]

    def ks(self, column: Column, positions: np.ndarray | None = None) -> np.ndarray:
        """Kolmogorov-Smirnov distances: the real one exact, the permuted ones on fine bins."""
        if not column.null:
            return np.zeros(len(self.left))
        ours = self.tables.counts(column, "source", positions)[:-1]
        theirs = self.tables.counts(column, self.other, positions)[:-1]
        cell_of = np.arange(column.cells, dtype=np.int32)
        if column.null > _KS_BINS:
            below = np.cumsum(ours + theirs, dtype=np.int32)
            np.floor_divide(below, below[-1] // _KS_BINS + 1, out=cell_of[:-1])
            cell_of[-1] = _KS_BINS
        counts = self.tally(column.codes, cell_of, positions)[:, :-1]
        totals = counts.sum(axis=1)
        gaps = np.abs((self._weights(totals) @ counts).cumsum(axis=1)).max(axis=1, initial=0)
        if ours.any() and theirs.any():
            gaps[0] = widest_gap(ours, theirs)
        return self._settle(gaps, totals)

    def distance(self, column: Column) -> np.ndarray:
        """KS for a continuous column, TV for a categorical one."""
        return self.ks(column) if column.continuous else self.tv(column.codes, column.cells)


@shared
def permutations(
    tables: Comparison, other: Role = "synthetic", whole_sessions: bool = False
) -> Permutations:
    """Deal the entities, or with `whole_sessions` the sessions even where blocks stand in for them.

    Each way takes from both tables in proportion to their sizes. A fault of the candidate then
    falls equally on both sides, and does not raise its own reference.
    """
    if whole_sessions and not tables.in_blocks:
        return permutations(tables, other)
    entities = tables.owners if whole_sessions else tables.entities
    random = tables.random(f"permutations {other}")
    pair: tuple[Role, Role] = ("source", other)
    small, large = sorted(pair, key=lambda role: len(entities.numbers[role]))
    few, many = len(entities.numbers[small]), len(entities.numbers[large])
    if not few:  # with nothing to exchange, the source is compared with itself
        small, few = "source", many // 2
    small_groups = max(1, min(_SMALL_GROUPS, few))
    affordable = int(np.clip(100_000 // len(tables.columns) ** 2, *_LARGE_GROUPS))
    large_groups = min(affordable, many * small_groups // max(few, 1))
    rest = small_groups + large_groups  # what is left of the large table stays where it is

    group_of = np.full(entities.total, rest + 1, np.uint16)
    for role, first, last in ((small, 0, small_groups), (large, small_groups, rest)):
        numbers = entities.numbers[role]
        dealt = np.minimum(np.arange(len(numbers)) * small_groups // max(few, 1) + first, last)
        group_of[numbers.start : numbers.stop] = random.permutation(dealt.astype(np.uint16))

    # Only on small tables does noise set the limit, and there more draws cost little.
    draws = DRAWS * (2 if few < _FEW_ENTITIES and len(tables.columns) < _FEW_COLUMNS else 1)
    smaller = np.zeros((1 + draws, rest + 2))
    smaller[0, :small_groups] = 1
    kept = round(small_groups * few / (few + many))
    for first, last, taken in ((0, small_groups, kept), (small_groups, rest, small_groups - kept)):
        chosen = np.tile(np.arange(last - first) < taken, (draws, 1))
        smaller[1:, first:last] = random.permuted(chosen, axis=1)
    larger = 1 - smaller
    larger[:, -1] = 0
    left, right = (larger, smaller) if large == "source" else (smaller, larger)
    return Permutations(tables, other, group_of[entities.of_row], left, right)
