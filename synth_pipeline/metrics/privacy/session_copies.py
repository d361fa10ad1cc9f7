"""Synthetic sessions, or runs of rows in them, that repeat the source's."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from synth_pipeline.algorithms.hashing import hash_runs
from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.base import Measurement, Output, metric, skipped
from synth_pipeline.metrics.dependence.bins import WIDTH, bin_column
from synth_pipeline.metrics.privacy.matching import (
    Fingerprints,
    allow_half_the_reference,
    beyond_chance,
    fingerprints,
    holders_of,
    partial_fingerprints,
    unusual_matches,
)
from synth_pipeline.metrics.privacy.records import View, incomplete, views

_SHORT_RUN, _LONG_RUN = 6, 40
_STRETCH = 64  # a longer session counts as several
_RARE = 0.01
_TOO_COMMON = 0.02  # if more real runs repeat than this, long ones are tried too


class Runs:
    """Every run of `length` rows in a session, and every shorter session of two rows or more."""

    def __init__(self, tables: Comparison, length: int) -> None:
        self.tables, steps = tables, tables.steps
        ends = steps >= length - 1
        ends[tables.starts[1:] - 1] = True
        self.ends = np.flatnonzero(ends & (steps > 0)).astype(np.int32)
        self.sizes = np.minimum(steps[self.ends] + 1, length).astype(np.uint8)
        self.positions = tables.order[self.ends]
        self.stretches = np.flatnonzero((steps[self.ends] + 1 - self.sizes) % _STRETCH == 0)

    def measure(self, rows: Fingerprints, whole: bool) -> tuple[list[Measurement], float]:
        """The share of sessions with a copied run, and the share of real runs that repeat."""
        tables = self.tables
        hashes = hash_runs(rows.hashes, rows.surprisal, tables.order, self.ends, self.sizes)
        prints = Fingerprints(*hashes)
        holders = holders_of(tables, prints, self.positions)
        scores = np.maximum.reduceat(prints.surprisal * (holders == 1), self.stretches)
        detail = (
            f"They share a run of rows with one source session, keys and clock aside{rows.how}."
        )
        found = unusual_matches(tables, scores, _RARE, detail, self.positions[self.stretches])
        certain = whole and beyond_chance(tables, prints, holders, 3, self.positions)
        common = float((holders[tables.part(self.positions, "source")] > 0).mean())
        return allow_half_the_reference(found, certain), common


def _coarse(tables: Comparison, view: View) -> Iterator[Fingerprints]:
    """Rows with their numbers in about ten bins, so that a little noise hides no run."""
    binned = []
    for column in view:
        if column.continuous and column.cells > WIDTH:
            bins = bin_column(tables, column).of_code.astype(np.float64)
            bins[-1] = np.nan
            column = Column.of(column.name, bins[column.codes])
        binned.append(column)
    if tuple(binned) != view:
        yield fingerprints(tables, tuple(binned), ", to about a tenth of each number's ranks")


@metric(
    "privacy",
    label="share of sessions that repeat the source",
    tolerance=0.0,
    needs=("interarrivals",),
    applies=lambda settings: settings.sessions,
    cause="the generator replays training sessions",
)
def session_copies(tables: Comparison) -> Output:
    """The share of synthetic sessions that repeat a source session, or an unusual run of its rows:
    whole, coarsely, or in all columns but one. Keys and the clock do not count."""
    short = Runs(tables, _SHORT_RUN)
    if not tables.part(short.positions, "source").stop:
        yield skipped("no source session has more than one row")
        return
    if damage := incomplete(tables):
        yield damage
        return
    view, long = views(tables)[-1], None
    whole = fingerprints(tables, view)
    has_long = tables.steps[tables.part(tables.order, "source")].max() >= 2 * _SHORT_RUN
    coarse = _coarse(tables, view)
    for rows in chain([whole], partial_fingerprints(tables, view, whole), coarse):
        found, common = short.measure(rows, rows is whole)
        yield from found
        if has_long and common > _TOO_COMMON:
            long = long or Runs(tables, _LONG_RUN)
            yield from long.measure(rows, whole=False)[0]
