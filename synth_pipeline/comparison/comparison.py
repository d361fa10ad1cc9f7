"""Everything that a metric may look at."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property, wraps
from itertools import accumulate
from threading import Lock
from typing import Any, Concatenate, ParamSpec, TypeVar
from zlib import crc32

import numpy as np

from synth_pipeline.algorithms.counting import count, count_holders
from synth_pipeline.algorithms.hashing import add_column
from synth_pipeline.comparison.column import Column
from synth_pipeline.comparison.entities import Entities, declared_entities, working_entities
from synth_pipeline.comparison.layout import Layout, Shelf, array
from synth_pipeline.settings import MODELLED, Role, Sessions, Settings
from synth_pipeline.tables.kinds import FEWEST_ENTITIES
from synth_pipeline.tables.schema import Original

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_KEPT_CELLS = 50_000


class Comparison:
    """The tables stacked in the order source, synthetic, holdout. A position is a stacked row.

    Derived things (sessions, gaps, transitions) are listed by position, table after table.
    """

    def __init__(
        self, settings: Settings, layout: Layout, shelf: Shelf, originals: Mapping[Role, Original]
    ) -> None:
        self.settings, self.layout, self.shelf, self.originals = settings, layout, shelf, originals
        self.rows = layout.rows
        self.roles = list(layout.rows)
        self.total_rows = sum(layout.rows.values())
        self.threads = settings.compute.threads
        self.columns = {
            facts.name: Column(facts, shelf, f"column-{place}")
            for place, facts in enumerate(layout.columns)
        }
        self.results: dict[Hashable, Any] = {}
        self.locks: dict[Hashable, Lock] = {}
        self._ends = dict(zip(self.roles, accumulate(self.rows.values()), strict=True))

    def span(self, role: Role) -> slice:
        """The positions of one table."""
        return slice(self._ends[role] - self.rows[role], self._ends[role])

    def part(self, positions: np.ndarray | None, role: Role) -> slice:
        """The stretch of `positions` that lies in one table. None stands for every row."""
        span = self.span(role)
        if positions is None:
            return span
        bounds = np.array([span.start, span.stop], positions.dtype)
        return slice(*np.searchsorted(positions, bounds).tolist())

    def random(self, purpose: str) -> np.random.Generator:
        """A generator that depends on the seed and its purpose, not on what ran before."""
        return np.random.default_rng([self.settings.seed, crc32(purpose.encode())])

    def sample(self, rows: np.ndarray, most: int, purpose: str) -> np.ndarray:
        """At most `most` of these rows, at random, in their order."""
        if len(rows) <= most:
            return rows
        return rows[np.sort(self.random(purpose).choice(len(rows), most, replace=False))]

    def sample_entities(self, positions: np.ndarray, most: int, purpose: str) -> np.ndarray:
        """Places in `positions`, in order: whole entities at random, the last cut off at `most`."""
        if len(positions) <= most:
            return np.arange(len(positions))
        owners = self.entities.of_row[positions]
        owners -= owners.min()
        sizes = count(owners, int(owners.max()) + 1)
        turn = self.random(purpose).permutation(len(sizes))
        whole = int(np.searchsorted(np.cumsum(sizes[turn]), most, side="right"))
        taken = np.zeros(len(sizes), bool)
        taken[turn[:whole]] = True
        places = np.flatnonzero(taken[owners])
        return np.sort(np.r_[places, np.flatnonzero(owners == turn[whole])[: most - len(places)]])

    def positions(self, role: Role) -> np.ndarray:
        """Every position of one table."""
        return np.arange(self.span(role).start, self.span(role).stop, dtype=np.int32)

    @cached_property
    def features(self) -> list[Column]:
        """The continuous and categorical columns, without the sessions' key and time."""
        return [
            column
            for name, column in self.columns.items()
            if column.facts.kind in MODELLED and name not in self.settings.structure
        ]

    @property
    def continuous(self) -> list[Column]:
        return [column for column in self.features if column.continuous]

    @property
    def categorical(self) -> list[Column]:
        return [column for column in self.features if not column.continuous]

    @property
    def sessions(self) -> Sessions:
        assert self.settings.sessions, "only metrics that apply to sessions may ask"
        return self.settings.sessions

    @property
    def time(self) -> Column | None:
        """The column that orders sessions."""
        sessions = self.settings.sessions
        return self.columns[sessions.time] if sessions and sessions.time else None

    @property
    def order(self) -> np.ndarray:
        """Positions in session order."""
        return array(self.shelf["sessions"], "position")

    @property
    def steps(self) -> np.ndarray:
        """For each entry of `order`, its step in its session, from 0."""
        return array(self.shelf["sessions"], "step")

    @cached_property
    def starts(self) -> np.ndarray:
        """Where in `order` each session starts, and last of all where they end."""
        return np.append(np.flatnonzero(self.steps == 0), len(self.steps))

    @cached_property
    def first_rows(self) -> np.ndarray:
        """The position of each session's first row."""
        return self.order[self.starts[:-1]]

    @cached_property
    def owners(self) -> Entities:
        """Entities as the settings define them, however few."""
        return declared_entities(self)

    @property
    def in_blocks(self) -> bool:
        """Whether the source has so few entities that blocks of rows stand in for them."""
        return len(self.owners.numbers["source"]) < FEWEST_ENTITIES

    def hashes(self, columns: Sequence[Column], rows: slice = slice(None)) -> np.ndarray:
        """A 64-bit hash of each row's values in these columns."""
        hashes = np.zeros(len(range(self.total_rows)[rows]), np.uint64)
        for place, column in enumerate(columns):
            add_column(hashes, column.codes[rows], place, 1)
        return hashes

    @cached_property
    def entities(self) -> Entities:
        """The units of noise, folds and privacy references."""
        return working_entities(self)

    @cached_property
    def _source_by_entity(self) -> np.ndarray:
        return np.argsort(self.entities.of_row[self.span("source")]).astype(np.int32)

    def holders(
        self,
        codes: np.ndarray,
        cells: int,
        positions: np.ndarray | None = None,
        entities: Entities | None = None,
    ) -> np.ndarray:
        """How many source entities hold each code."""
        part, usual = self.part(positions, "source"), entities is None and positions is None
        entities = entities or self.entities
        if len(entities.numbers["source"]) == self.rows["source"]:
            return count(codes[part], cells)
        owners = entities.of_row[part if positions is None else positions[part]]
        order = self._source_by_entity if usual else np.argsort(owners)
        return count_holders(codes[part][order], cells, owners[order])

    def counts(self, column: Column, role: Role, positions: np.ndarray | None = None) -> np.ndarray:
        """How often each code occurs in one table, with nulls last."""
        key = (column, role)
        if positions is None and key in self.results:
            return self.results[key]
        counts = count(column.codes[self.part(positions, role)], column.cells)
        if positions is None and column.cells <= _KEPT_CELLS and column.shelf is self.shelf:
            self.results[key] = counts
        return counts

    def flattened(self, column: Column) -> bool:
        """Whether the candidate has at most one value where the source has several."""
        source, synthetic = (self.counts(column, role)[:-1] for role in ("source", "synthetic"))
        usual = 1 - source.max(initial=0) / max(source.sum(), 1)
        expected = usual * source.sum() / self.rows["source"] * self.rows["synthetic"]
        return bool(
            np.count_nonzero(synthetic) < 2 and (expected >= 20 or not self.rows["synthetic"])
        )


def shared(
    function: Callable[Concatenate[Comparison, Arguments], Result],
) -> Callable[Concatenate[Comparison, Arguments], Result]:
    """Compute once for a comparison what several metrics, or threads, need."""

    @wraps(function)
    def cached(tables: Comparison, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        key = (function, args, tuple(kwargs.items()))
        with tables.locks.setdefault(key, Lock()):
            if key not in tables.results:
                tables.results[key] = function(tables, *args, **kwargs)
        return tables.results[key]

    return cached
