"""Every column as text, so that a value can be sought wherever it is put."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.algorithms.words import Listed, Texts, simplify
from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.comparison.entities import Entities
from synth_pipeline.metrics.privacy.matching import Hashes
from synth_pipeline.settings import Role
from synth_pipeline.tables.kinds import LONG_NUMBER
from synth_pipeline.tables.names import match_names
from synth_pipeline.tables.text import as_text, distinct


@dataclass(frozen=True, eq=False)
class TextColumn:
    """A column's distinct values, and each stacked row's place among them. Null is after all."""

    tables: Comparison
    name: str
    levels: pa.Array | pa.ChunkedArray
    codes: np.ndarray

    @classmethod
    def of(cls, tables: Comparison, column: Column) -> "TextColumn":
        return cls(tables, column.name, column.level_table["level"], column.codes)

    @cached_property
    def texts(self) -> Texts:
        return simplify(self.levels)

    @property
    def entities(self) -> Entities:
        """Whole entities, however few: a name is not common for filling many blocks of rows."""
        tables = self.tables
        return tables.owners if tables.layout.entity and tables.in_blocks else tables.entities

    @cached_property
    def holdings(self) -> dict[Role, np.ndarray]:
        """In each table, one position for each value that an entity holds, however often."""
        tables, found = self.tables, {}
        for role in tables.roles:
            rows = tables.positions(role)[self.codes[tables.span(role)] < len(self.levels)]
            if len(self.entities.numbers[role]) < tables.rows[role]:
                pairs = self.entities.of_row[rows] * np.int64(len(self.levels)) + self.codes[rows]
                rows = rows[pc.index_in(pc.unique(pairs), pa.array(pairs)).to_numpy()]
            found[role] = rows
        return found

    def held_by(self, role: Role) -> np.ndarray:
        """Which values one table has. A table that was not given has none."""
        held = np.zeros(len(self.levels), bool)
        if role in self.holdings:
            held[self.codes[self.holdings[role]]] = True
        return held

    @cached_property
    def is_real(self) -> np.ndarray:
        """Which values the source or the holdout has."""
        return self.held_by("source") | self.held_by("holdout")

    def spread(self, listed: Listed) -> dict[Role, Hashes]:
        """The listed hashes of each value that an entity holds, which is one record."""
        counts = np.bincount(listed.text, minlength=len(self.levels)).astype(np.int32)
        firsts, found = np.cumsum(counts) - counts, {}
        for role, rows in self.holdings.items():
            sizes = counts[self.codes[rows]]
            record = np.repeat(np.arange(len(rows), dtype=np.int32), sizes)
            shift = firsts[self.codes[rows]] - (np.cumsum(sizes) - sizes)
            places = np.arange(len(record)) + shift[record]
            owners = self.entities.of_row[rows][record]
            found[role] = Hashes(listed.hashes[places], owners, places, record)
        return found


def text_columns(tables: Comparison) -> tuple[dict[str, TextColumn], list[TextColumn]]:
    """The source's columns that could hold an identifying value, by name. Then what only the
    candidate has: extra columns, and those with text that is not of the source's type."""
    own = {}
    for name, column in tables.columns.items():
        if not pa.types.is_floating(column.level_table["level"].type):
            own[name] = TextColumn.of(tables, column)
        elif column.facts.type == "number" and (long := _long_numbers(tables, column)):
            own[name] = long
    candidate = tables.originals["synthetic"]
    names = match_names(tables.columns, candidate.column_names)
    unread = [facts.name for facts in tables.layout.columns if facts.unreadable]
    others = []
    for name in (*tables.layout.extra_columns, *unread):
        levels, rows = distinct(as_text(candidate.select([names.get(name, name)]).column(0)))
        codes = np.full(tables.total_rows, len(levels), np.int32)
        codes[tables.span("synthetic")] = rows.fill_null(len(levels)).to_numpy()
        others.append(TextColumn(tables, name, levels, codes))
    return own, others


def _long_numbers(tables: Comparison, column: Column) -> TextColumn | None:
    """A number column's whole values of 7 digits or more. The rest are ordinary, and left out."""
    size = np.abs(column.levels)
    long = np.append((size >= LONG_NUMBER) & (size < 2**63) & (size == np.rint(size)), False)
    if not long.any():
        return None
    code_of = np.where(long, np.cumsum(long) - 1, long.sum()).astype(np.int32)
    levels = pa.array(column.levels[long[:-1]].astype(np.int64))
    return TextColumn(tables, column.name, levels, code_of[column.codes])
