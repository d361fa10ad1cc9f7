"""Search for a region, a conjunction of conditions, that one set of rows fills and another lacks.

Rows are small integers as [column, row]. A condition is a range of them, or a set of them.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

MOST_CONDITIONS = 4
_CUTS = np.array([0.01, 0.025, 0.05, *np.arange(1, 10) / 10, 0.95, 0.975, 0.99])  # quantiles
_SMALLEST_VALUE = 0.01  # the share of a value that is a condition by itself
_WORDS_PER_LEVEL = 3e7  # of 64 rows each: the work that sets the width of the beam
_BEAM = (4, 200)
_REFINED = 12  # regions of each size whose conditions are then fitted exactly
_PER_CONDITION = 0.002  # a condition must gain this share, and a few rows, to be worth stating


@dataclass(frozen=True)
class Condition:
    """A column's value is from `low` to `high`, or else is one of `members`."""

    column: int
    low: int = 0
    high: int = 0
    members: tuple[int, ...] = ()

    def holds(self, rows: np.ndarray) -> np.ndarray:
        values = rows[self.column]
        if self.members:
            return np.isin(values, self.members, kind="table")
        return (values >= self.low) & (values <= self.high)


Region = tuple[Condition, ...]


@dataclass(frozen=True)
class Axis:
    """A column's values are 0 to `size` - 1, and null is `size`. Those of a category have no order,
    and only the `eligible` ones may be members of a set."""

    size: int
    eligible: np.ndarray | None = None

    def count(self, values: np.ndarray) -> np.ndarray:
        """How often each value occurs. Any beyond null meets no condition, and is left out."""
        return np.bincount(values, minlength=self.size + 1)[: self.size + 1]


def inside(region: Region, rows: np.ndarray) -> np.ndarray:
    """Which rows meet every condition."""
    hits = np.ones(rows.shape[1], bool)
    for condition in region:
        hits &= condition.holds(rows)
    return hits


def _bits(hits: np.ndarray) -> np.ndarray:
    """The last axis as 64-bit words."""
    packed = np.zeros((*hits.shape[:-1], -(-hits.shape[-1] // 64) * 8), np.uint8)
    packed[..., : -(-hits.shape[-1] // 8)] = np.packbits(hits, axis=-1)
    return packed.view(np.uint64)


@dataclass(frozen=True)
class Search:
    """A region gains its share of `full`, less `ratio` times its share of `empty`."""

    full: np.ndarray
    empty: np.ndarray
    axes: list[Axis]
    ratio: float

    @cached_property
    def _cost(self) -> float:
        return _PER_CONDITION + 2 / self.full.shape[1]

    def gain(self, region: Region) -> float:
        full, empty = (inside(region, rows).mean() for rows in (self.full, self.empty))
        return float(full - self.ratio * empty) - self._cost * len(region)

    def best_condition(self, column: int, others: Region) -> Condition | None:
        """The range, or the set of categories, that gains most among the rows of `others`."""
        axis = self.axes[column]
        full, empty = (
            axis.count(rows[column][inside(others, rows)]) / rows.shape[1]
            for rows in (self.full, self.empty)
        )
        gains = full - self.ratio * empty
        if axis.eligible is not None:
            members = np.flatnonzero((gains > self._cost / 4) & axis.eligible)
            return Condition(column, members=tuple(members.tolist())) if len(members) else None
        sums = np.r_[0, np.cumsum(gains[:-1])].round(12)
        best = sums - np.minimum.accumulate(sums)
        if best.max() <= max(gains[-1], 0):
            return Condition(column, axis.size, axis.size) if gains[-1] > 0 else None
        end = int(best.argmax())
        start = end - 1 - int(sums[:end][::-1].argmin())
        # A bound that keeps nothing out is dropped, so that the region reads "above 89".
        low = 0 if sums[start] > -self._cost / 4 else start
        high = axis.size - 1 if sums[end] - sums[-1] < self._cost / 4 else end - 1
        return Condition(column, low, high)

    def _first_conditions(self, column: int) -> list[Condition]:
        """Common values and their complements, or ranges that start or end at a quantile."""
        axis, size = self.axes[column], self.axes[column].size
        shares = axis.count(self.full[column]) / self.full.shape[1]
        common = np.flatnonzero(shares >= _SMALLEST_VALUE).tolist()
        found = [self.best_condition(column, ())]
        if axis.eligible is not None:
            usable = set(np.flatnonzero(axis.eligible).tolist())
            found += [Condition(column, members=(value,)) for value in common if value in usable]
            rest = [usable - {value} for value in common if shares[value] > 0.1 and len(usable) > 2]
            found += [Condition(column, members=tuple(sorted(members))) for members in rest]
        else:
            cuts = np.unique(np.searchsorted(np.cumsum(shares[:-1]), _CUTS * shares[:-1].sum()))
            found += [Condition(column, 0, cut) for cut in cuts.tolist()]
            found += [Condition(column, cut + 1, size - 1) for cut in cuts.tolist()]
            found += [Condition(column, value, value) for value in common if shares[value] > 0.02]
        return list(dict.fromkeys(filter(None, found)))

    def _refined(self, region: Region) -> Region:
        """Fit each column's condition to the others, or drop it if it adds nothing."""
        for column in [*dict.fromkeys(condition.column for condition in region)] * 2:
            others = tuple(condition for condition in region if condition.column != column)
            best = self.best_condition(column, others)
            fitted = (*others, best) if best else ()
            region = max(filter(None, (others, fitted, region)), key=self.gain)
        return tuple(sorted(region, key=lambda condition: condition.column))

    def _beam(self) -> list[Region]:
        """Grow regions a condition at a time. The beam keeps those whose shares differ most
        surely, since a region seldom gains before its last condition is there."""
        conditions = [c for column in range(len(self.axes)) for c in self._first_conditions(column)]
        if not conditions:
            return []
        sides = self.full, self.empty
        bits = [np.array([_bits(one.holds(rows)) for one in conditions]) for rows in sides]
        width = int(np.clip(_WORDS_PER_LEVEL / sum(own.size for own in bits), *_BEAM))
        beam: list[tuple[int, ...]] = [()]
        found: list[tuple[int, ...]] = []
        for _ in range(MOST_CONDITIONS):
            full, empty = (
                np.array([_counts(own, region) for region in beam]) / rows.shape[1]
                for own, rows in zip(bits, sides, strict=True)
            )
            surely = (full - empty) / np.sqrt(full + empty + self._cost)
            found += _best(full - self.ratio * empty, full + np.pi * empty, beam, _REFINED // 2)
            beam = _best(surely, full + np.pi * empty, beam, width)
            found += beam[: _REFINED // 2]
        return [tuple(conditions[at] for at in region) for region in dict.fromkeys(found)]

    def regions(self, most: int) -> list[Region]:
        """The regions that gain most, if any gain."""
        if not (self.full.shape[1] and self.empty.shape[1]):
            return []
        gains = {region: self.gain(region) for region in map(self._refined, self._beam())}
        ranked = sorted(gains, key=lambda region: -round(gains[region], 9))
        by_columns = {frozenset(c.column for c in region): region for region in reversed(ranked)}
        kept = set(by_columns.values())
        return [region for region in ranked if region in kept and gains[region] > 0][:most]


def _counts(bits: np.ndarray, region: tuple[int, ...]) -> np.ndarray:
    """For each condition, the rows that meet it and those of the region."""
    within = np.bitwise_and.reduce(bits[list(region)], axis=0)
    return np.bitwise_count(bits & within).sum(axis=1, dtype=np.int32)


def _best(
    scores: np.ndarray, sizes: np.ndarray, beam: list[tuple[int, ...]], most: int
) -> list[tuple[int, ...]]:
    """The best extensions by `scores[region, condition]`. Those of one size hold the same rows, as
    a rule, so only the first of them is kept."""
    flat = scores.ravel().round(12)
    top = np.flatnonzero(flat >= np.quantile(flat, max(1 - 20 * most / len(flat), 0)))
    top = top[np.argsort(-flat[top], kind="stable")]
    top = top[np.sort(np.unique(sizes.ravel()[top], return_index=True)[1])][:most]
    regions, conditions = np.divmod(top, scores.shape[1])
    return [
        tuple(sorted({*beam[region], condition}))
        for region, condition in zip(regions.tolist(), conditions.tolist(), strict=True)
    ]
