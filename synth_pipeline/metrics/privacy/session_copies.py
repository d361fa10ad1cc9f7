"""Real sessions, or runs of rows in them, that the candidate repeats."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from synth_pipeline.algorithms.hashing import hash_runs
from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Measurement, Output, Sampling, metric, skipped
from synth_pipeline.metrics.dependence.bins import WIDTH, bin_column
from synth_pipeline.metrics.privacy.copies import MOST_MATCHED
from synth_pipeline.metrics.privacy.exposure import Strictness, measure_exposure, real_tables
from synth_pipeline.metrics.privacy.matching import Hashes, Search, sampled_share
from synth_pipeline.metrics.privacy.projections import Projection
from synth_pipeline.metrics.privacy.records import incomplete, views
from synth_pipeline.settings import Role

_SHORT_RUN, _LONG_RUN = 6, 40
_STRETCH = 64  # a longer session counts as several
_WHOLE = Strictness(chance_share=0.01, tolerance=0.0)
# Without its numbers, a run follows a few usual paths, and chance matches are stronger.
_PARTIAL = Strictness(chance_share=0.01, tolerance=0.0, fewest=7)


class Runs:
    """Every run of `length` rows in a session, and every shorter session of two rows or more."""

    def __init__(self, tables: Comparison, length: int) -> None:
        self.tables, self.length, steps = tables, length, tables.steps
        last = steps >= length - 1
        last[tables.starts[1:] - 1] = True
        self.ends = np.flatnonzero(last & (steps > 0)).astype(np.int32)
        self.lengths = np.minimum(steps[self.ends] + 1, length).astype(np.uint8)
        opens = np.maximum(steps[self.ends] + 1 - length, 0) % _STRETCH == 0
        self.stretches = np.cumsum(opens, dtype=np.int32)
        positions = tables.order[self.ends]
        self.owners = tables.entities.of_row[positions]
        self.parts = {role: tables.part(positions, role) for role in tables.roles}
        self.counts = {role: part.stop - part.start for role, part in self.parts.items()}
        self.share = sampled_share(self.counts, MOST_MATCHED)

    @property
    def sampling(self) -> Sampling:
        what = f"partial runs of {self.length} rows looked up"
        return Sampling(what, round(self.share * len(self.ends)), len(self.ends))

    def measure(
        self, projection: Projection, strictness: Strictness, share: float
    ) -> tuple[list[Measurement], bool]:
        """The share of real sessions with a copied run, and whether real runs repeat too."""
        tables, places = self.tables, np.arange(len(self.ends), dtype=np.int32)
        hashes = hash_runs(projection.hashes, tables.order, self.ends, self.lengths)
        runs = Hashes(hashes, self.owners, places, self.stretches)

        def surprisal(role: Role, chosen: np.ndarray, mutual: bool) -> np.ndarray:
            lengths = self.lengths[chosen]
            firsts = self.ends[chosen] - lengths + 1
            total = projection.surprisal(role, tables.order[firsts], mutual)
            for step in range(1, lengths.max()):
                inside = np.flatnonzero(lengths > step)
                rows, before = (tables.order[firsts[inside] + at] for at in (step, step - 1))
                total[inside] += projection.surprisal(role, rows, mutual, before)
            return total

        asked = {role: runs.take(part).sampled(share) for role, part in self.parts.items()}
        search, found, repeat = Search(asked, surprisal, self.counts), list[Measurement](), False
        how = f"share a run of rows with the candidate, keys and clock aside{projection.how}"
        for roles in real_tables(tables):
            exposure, unique = search.exposure(roles)
            found += measure_exposure(exposure, strictness, "sessions", how)
            repeat |= unique < 1
        return found, repeat


def _parts(whole: Projection) -> Iterator[Projection]:
    """Without each column, without the numbers, and with the numbers in about ten bins."""
    tables, view = whole.tables, whole.view
    numbers = [column for column in tables.continuous if column.facts.type == "number"]
    rest = [column for column in view if column not in numbers]
    yield from whole.without_each_column()
    if any(column.continuous for column in rest):
        yield from whole.keeping(rest, ", in every category and time")
    yield from whole.keeping([c for c in view if not c.continuous], ", in every category")
    binned = tuple(
        column.merged(bin_column(tables, column).of_code)
        if column.continuous and column.cells > WIDTH
        else column
        for column in view
    )
    if binned != view:
        yield Projection.of(tables, binned, ", to about a tenth of each number's ranks")


@metric(
    "privacy",
    label="share of real sessions that are copied",
    tolerance=0.0,
    needs=("interarrivals",),
    applies=lambda settings: settings.sessions,
    cause="the generator replays training sessions",
)
def session_copies(tables: Comparison) -> Output:
    """The share of real sessions of which the candidate repeats an unusual run of rows: whole,
    coarsely, or in all columns but one. Keys and the clock do not count."""
    short = Runs(tables, _SHORT_RUN)
    if not short.counts["source"]:
        yield skipped("no source session has more than one row")
        return
    if damage := incomplete(tables):
        yield damage
        return
    whole, long = Projection.of(tables, views(tables)[-1]), None
    has_long = tables.steps[tables.part(tables.order, "source")].max() >= 2 * _SHORT_RUN
    for projection in chain([whole], _parts(whole)):
        # Whole runs are all looked up, as there even a few copies among millions count.
        found, repeat = short.measure(
            projection, *((_WHOLE, 1) if projection is whole else (_PARTIAL, short.share))
        )
        yield from found
        if has_long and repeat:  # short runs repeat by chance, so long ones may tell more
            long = long or Runs(tables, _LONG_RUN)
            yield from long.measure(projection, _PARTIAL, long.share)[0]
    yield from (runs.sampling for runs in (short, long) if runs)
