"""Exact matches with the source, judged by how often real records match."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from synth_pipeline.algorithms.counting import count
from synth_pipeline.algorithms.hashing import add_column, other_holders, possibly_among
from synth_pipeline.comparison import Column, Comparison, shared
from synth_pipeline.metrics.base import Measurement
from synth_pipeline.metrics.privacy.records import View
from synth_pipeline.metrics.shares import excess_share
from synth_pipeline.metrics.validity.holdout import real_roles

MOST_MATCHED = 200_000  # rows of a table that are looked up, where they are looked up many times
_MOST_COLUMNS_LEFT_OUT = 40
_ENOUGH_TO_COUNT = 100_000
_DEPENDENCE = 8  # nats by which related columns may overstate how unusual a record is
_BEYOND_CHANCE = 25  # nats


@shared
def _surprisal_of_code(tables: Comparison, column: Column) -> np.ndarray:
    """Counted over all tables, so that it favours neither the real records nor the synthetic.

    A null counts for nothing: nulls come together, and an empty row is no one's secret.
    """
    counts = np.maximum(count(column.codes, column.cells), 1).astype(np.float32)
    counts[-1] = tables.total_rows
    return np.log(np.float32(tables.total_rows) / counts).astype(np.float16)


@dataclass(frozen=True)
class Look:
    """Every row's hash, seen through some of its columns."""

    tables: Comparison
    view: View
    hashes: np.ndarray
    how: str = ""  # what was left out, as the end of a sentence

    @classmethod
    def at(cls, tables: Comparison, view: View, how: str = "") -> "Look":
        return cls(tables, view, tables.hashes(view), how)

    def surprisal(self, rows: np.ndarray) -> np.ndarray:
        """The -log of each row's chance, were its values drawn independently."""
        total = np.zeros(rows.shape, np.float32)
        for column in self.view if rows.size else ():
            total += _surprisal_of_code(self.tables, column)[column.codes[rows]]
        return total

    def partial(self, runs: bool = False) -> Iterator["Look"]:
        """Without each column in turn, then with the categories alone.

        Each spoils the one before, as they share their hashes.
        """
        view = self.view
        varied = sorted(range(len(view)), key=lambda place: -view[place].cells)
        for place in sorted(varied[:_MOST_COLUMNS_LEFT_OUT]) if len(view) > 1 else ():
            rest, how = view[:place] + view[place + 1 :], f", in all but '{view[place].name}'"
            add_column(self.hashes, view[place].codes, place, -1)
            yield Look(self.tables, rest, self.hashes, self.how + how)
            add_column(self.hashes, view[place].codes, place, 1)
        plain = [c for c in self.tables.continuous if c.facts.type == "number"]
        # A category and a time alone may be a slot in a timetable, so only runs are asked that.
        fewer = {tuple(c for c in view if c not in plain): " and time"} if runs else {}
        fewer[tuple(column for column in view if not column.continuous)] = ""
        for kept, how in fewer.items():
            if 0 < len(kept) < len(view) - 1:
                yield Look.at(self.tables, kept, f", in every category{how}")


@dataclass(frozen=True)
class Matches:
    """Rows or runs of rows, looked up among all of the source's."""

    tables: Comparison
    positions: np.ndarray
    hashes: np.ndarray
    holders: np.ndarray  # other source entities that hold each: 0, 1, or 2 for more
    surprisal: Callable[[np.ndarray], np.ndarray]  # of some of them, by index
    sampled: bool

    @classmethod
    def find(
        cls,
        tables: Comparison,
        hashes: np.ndarray,
        positions: np.ndarray,
        asked: np.ndarray,
        surprisal: Callable[[np.ndarray], np.ndarray],
    ) -> "Matches":
        """Look up the places `asked` of `hashes`, whose rows lie at `positions`."""
        known, owners = tables.part(positions, "source").stop, tables.entities.of_row
        if len(asked) == len(hashes):
            holders = other_holders(hashes, owners[positions], known)
            return cls(tables, positions, hashes, holders, surprisal, sampled=False)
        # Only source rows that may match are indexed. That is all of those asked, and few others.
        relevant = np.flatnonzero(possibly_among(hashes[:known], hashes[asked]))
        places = np.r_[relevant, asked[asked >= known]]
        holders = other_holders(hashes[places], owners[positions[places]], len(relevant))
        holders = holders[np.searchsorted(places, asked)]
        return cls(tables, positions[asked], hashes[asked], holders, surprisal, sampled=True)

    def scores(self) -> np.ndarray:
        """The surprisal of each match with exactly one entity, and 0 for the rest."""
        scores, single = np.zeros(len(self.holders), np.float32), np.flatnonzero(self.holders == 1)
        scores[single] = self.surprisal(single)
        return scores

    def beyond_chance(self, fewest: int) -> np.ndarray | None:
        """The candidate's matches that are too unusual to be chance, if `fewest` entities make any.

        Counting cannot tell 3 matches from 0. This can, where no two other records that are at
        all unusual coincide.
        """
        tables, matched = self.tables, np.flatnonzero(self.holders)
        synthetic = tables.part(self.positions, "synthetic")
        if self.sampled or len(matched) > _ENOUGH_TO_COUNT or not self.holders[synthetic].any():
            return None
        owners = tables.entities.of_row[self.positions]
        surprisal = np.zeros(len(self.holders), np.float32)
        surprisal[matched] = self.surprisal(matched)
        unusual = np.log(float(synthetic.start) * (synthetic.stop - synthetic.start))
        real = (surprisal[tables.part(self.positions, role)] for role in real_roles(tables))
        if any((own > unusual).any() for own in real):
            return None
        hits = np.zeros(len(owners), bool)
        hits[synthetic] = surprisal[synthetic] > unusual + _DEPENDENCE
        _, once = np.unique(owners[hits], return_index=True)
        evidence = surprisal[hits][once] - unusual - _DEPENDENCE
        if len(once) < fewest or evidence.sum() <= _BEYOND_CHANCE:
            return None
        # If real data has duplicates, fresh data has them among its own rows too.
        rest = synthetic.start + np.flatnonzero(self.holders[synthetic] == 0)
        twins = rest[other_holders(self.hashes[rest], owners[rest], len(rest)) > 0]
        return None if (self.surprisal(twins[:_ENOUGH_TO_COUNT]) > unusual).any() else hits


def certain_copies(
    tables: Comparison, hits: np.ndarray, positions: np.ndarray, detail: str
) -> Measurement:
    """Matches that are beyond chance. Real data makes none, so any is too many."""
    share = float(hits[tables.part(positions, "synthetic")].mean())
    return Measurement(share, 0.0, tolerance=0.0, detail=detail)


def unusual_matches(
    tables: Comparison, scores: np.ndarray, positions: np.ndarray, most: float, detail: str
) -> list[Measurement]:
    """The share of matches so unusual that at most `most` of real records make one.

    Common records match by chance, and would drown the copies.
    """
    found = []
    for role in real_roles(tables):
        real = scores[tables.part(positions, role)]
        matched, allowed = np.sort(real[real > 0]), int(most * len(real))
        bar = matched[-allowed - 1] if len(matched) > allowed else 0.0
        hits = scores > bar + 1e-3
        found.append(excess_share(tables, hits, positions=positions, against=role, matches=True))
        found[-1].detail = detail
    return found


def allow_half_the_reference(found: list[Measurement], certain: bool = False) -> list[Measurement]:
    """Set the tolerance, and drop the noise if the matches are `certain` not to be chance."""
    for one in found:
        one.tolerance = (one.reference or 0.0) / 2
        one.noise *= not certain
    return found
