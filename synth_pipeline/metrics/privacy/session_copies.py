"""Synthetic sessions, or runs of rows in them, that repeat the source's."""

import math
from collections.abc import Iterator
from itertools import chain

import numpy as np

from synth_pipeline.algorithms.hashing import hash_runs
from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Measurement, Output, Sampling, metric, skipped
from synth_pipeline.metrics.dependence.bins import WIDTH, bin_column
from synth_pipeline.metrics.privacy.matching import (
    MOST_MATCHED,
    Look,
    Matches,
    allow_half_the_reference,
    certain_copies,
    unusual_matches,
)
from synth_pipeline.metrics.privacy.records import View, incomplete, views

_SHORT_RUN, _LONG_RUN = 6, 40
_STRETCH = 64  # a longer session counts as several
_FEW, _HANDFUL = 3, 7  # sessions that must match, whole or in part, to be beyond chance
_RARE = 0.01


class Runs:
    """Every run of `length` rows in a session, and every shorter session of two rows or more.

    All of the source's are searched. About `most` of each table are looked up, in whole stretches.
    """

    def __init__(self, tables: Comparison, length: int, most: float = MOST_MATCHED) -> None:
        self.tables, steps = tables, tables.steps
        last = steps >= length - 1
        last[tables.starts[1:] - 1] = True
        ends = np.flatnonzero(last & (steps > 0)).astype(np.int32)
        opens = np.maximum(steps[ends] + 1 - length, 0) % _STRETCH == 0
        positions, asked = tables.order[ends], np.ones(len(ends), bool)
        for role in tables.roles:
            part = tables.part(positions, role)
            if part.stop - part.start > most:
                stretch = np.cumsum(opens[part], dtype=np.int32) - 1
                luck = tables.random(f"stretches {role}").random(stretch[-1] + 1)
                asked[part] = (luck < most / len(stretch))[stretch]
        self.sampling = Sampling(
            f"partial runs of {length} rows looked up", int(asked.sum()), len(asked)
        )
        self.stretches = np.flatnonzero(opens[asked])
        kept = asked | (positions < tables.rows["source"])
        self.ends, self.positions, self.asked = (
            ends[kept],
            positions[kept],
            np.flatnonzero(asked[kept]),
        )
        self.sizes = np.minimum(steps[self.ends] + 1, length).astype(np.uint8)

    def _surprisal(self, look: Look, runs: np.ndarray) -> np.ndarray:
        total, sizes = np.zeros(len(runs), np.float32), self.sizes[runs]
        for back in range(sizes.max(initial=0)):
            inside = np.flatnonzero(sizes > back)
            total[inside] += look.surprisal(self.tables.order[self.ends[runs[inside]] - back])
        return total

    def measure(self, look: Look, handful: int) -> tuple[list[Measurement], bool]:
        """The share of sessions with a copied run, and whether real runs repeat too."""
        tables = self.tables
        hashes = hash_runs(look.hashes, tables.order, self.ends, self.sizes)
        matches = Matches.find(
            tables,
            hashes,
            self.positions,
            self.asked,
            lambda some: self._surprisal(look, self.asked[some]),
        )
        scores = np.maximum.reduceat(matches.scores(), self.stretches)
        detail = f"They share a run with one source session, keys and clock aside{look.how}."
        sessions = matches.positions[self.stretches]
        found = allow_half_the_reference(unusual_matches(tables, scores, sessions, _RARE, detail))
        if (certain := matches.beyond_chance(handful)) is not None:
            certain = np.logical_or.reduceat(certain, self.stretches)
            found.append(certain_copies(tables, certain, sessions, detail))
        return found, bool(matches.holders[tables.part(matches.positions, "source")].any())


def _coarse(tables: Comparison, view: View) -> Iterator[Look]:
    """Rows with their numbers in about ten bins, so that a little noise hides no run."""
    binned = tuple(
        column.merged(bin_column(tables, column).of_code)
        if column.continuous and column.cells > WIDTH
        else column
        for column in view
    )
    if binned != view:
        yield Look.at(tables, binned, ", to about a tenth of each number's ranks")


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
    whole = Look.at(tables, view)
    has_long = tables.steps[tables.part(tables.order, "source")].max() >= 2 * _SHORT_RUN
    for look in chain([whole], whole.partial(runs=True), _coarse(tables, view)):
        if look is whole:  # all are looked up, as here even a few copies among millions count
            found, common = Runs(tables, _SHORT_RUN, math.inf).measure(look, _FEW)
        else:
            found, common = short.measure(look, _HANDFUL)
        yield from found
        if has_long and common:  # short runs repeat by chance, so long ones may tell more
            long = long or Runs(tables, _LONG_RUN)
            yield from long.measure(look, _HANDFUL)[0]
    yield from (runs.sampling for runs in (short, long) if runs)
