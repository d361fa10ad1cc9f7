"""Rows compared through some of their columns, so that changing the others hides no copy."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from math import prod

import numpy as np

from synth_pipeline.algorithms.hashing import add_column
from synth_pipeline.comparison import Column, Comparison, shared
from synth_pipeline.metrics.privacy.records import (
    View,
    independent,
    most_varied,
    restated,
    variety,
    views,
)
from synth_pipeline.settings import Role
from synth_pipeline.tables.kinds import FEWEST_TO_SHOW

_MOST_COLUMNS_LEFT_OUT = 40
_MOST_ENTITIES = 10_000  # whose rows show which columns never change
_MOST_KEY_COLUMNS, _MOST_KEYS = 8, 12
_KEY_VARIETY = 100  # without its most varied column, so that reusing one value makes no match
_ALL_BUT = 0.05  # of the gap between two real numbers, so one made-up number in ten is that close
_UNIQUE_KEY = 20  # combinations for each source row, which leaves 95% of the rows unique


@shared
def _surprisal_of_code(tables: Comparison, column: Column, holders_added: int) -> np.ndarray:
    """The -log of each value's share of the source, were so many more entities to hold it.

    A null counts for nothing: nulls come together, and an empty row is no one's secret.
    """
    rows, holders = tables.counts(column, "source"), tables.holders(column.codes, column.cells)
    # Rare values all get the same, or those that the source lacks would stand out.
    rows_each = np.where(
        holders >= FEWEST_TO_SHOW, rows / np.maximum(holders, 1), rows.sum() / holders.sum()
    )
    share = np.maximum(holders + holders_added, 1) * rows_each / rows.sum()
    share[-1] = 1
    return -np.log(np.minimum(share, 1)).astype(np.float16)


@dataclass(frozen=True)
class Projection:
    """Every row's hash in some of its columns."""

    tables: Comparison
    view: View
    hashes: np.ndarray
    salts: tuple[int, ...]  # a different number for each column, which its hash includes
    how: str = ""  # what was compared, as the end of a sentence

    @classmethod
    def of(cls, tables: Comparison, view: View, how: str = "") -> "Projection":
        return cls(tables, view, tables.hashes(view), tuple(range(len(view))), how)

    def rehash(self, stand_ins: dict[Column, Column], rows: slice) -> np.ndarray:
        """The hashes of these rows with other columns in the place of its own."""
        hashes = np.zeros_like(self.hashes[rows])
        for column, salt in zip(self.view, self.salts, strict=True):
            add_column(hashes, stand_ins[column].codes[rows], salt, 1)
        return hashes

    def surprisal(
        self, role: Role, rows: np.ndarray, mutual: bool, before: np.ndarray | None = None
    ) -> np.ndarray:
        """The -log of each row's chance, were its values drawn independently from the source's.

        A row's own entity counts as a holder, and the entity that it matches does not. A value
        that is the same as in the row `before` is no surprise.
        """
        added = 1 if role != "source" else -1 if mutual else 0
        same, total = restated(self.tables, views(self.tables)[0]), np.zeros(len(rows), np.float32)
        for column in self.view:
            if column not in same or same[column] not in self.view:
                codes = column.codes[rows]
                new = before is None or codes != column.codes[before]
                total += _surprisal_of_code(self.tables, column, added)[codes] * new
        return total

    def without_each_column(self) -> Iterator["Projection"]:
        """Updates the hashes in place, so use each result before taking the next."""
        view = self.view
        left_out = most_varied(self.tables, view)[:_MOST_COLUMNS_LEFT_OUT] if view[1:] else []
        for place, (column, salt) in enumerate(zip(view, self.salts, strict=True)):
            if column in left_out:
                rest = view[:place] + view[place + 1 :]
                salts = self.salts[:place] + self.salts[place + 1 :]
                how = f"{self.how}, in all but '{column.name}'"
                add_column(self.hashes, column.codes, salt, -1)
                yield Projection(self.tables, rest, self.hashes, salts, how)
                add_column(self.hashes, column.codes, salt, 1)

    def keeping(self, columns: list[Column], how: str) -> Iterator["Projection"]:
        """With only these columns, if that leaves out more than one."""
        kept = tuple(column for column in self.view if column in columns)
        if 0 < len(kept) < len(self.view) - 1:
            yield Projection.of(self.tables, kept, how)


def entity_columns(tables: Comparison, view: View) -> list[Column]:
    """The columns that describe an entity, since they never change among its source rows."""
    owners = tables.entities.of_row[tables.span("source")]
    if len(tables.entities.numbers["source"]) == len(owners):
        return []
    rows = np.flatnonzero(owners < _MOST_ENTITIES)
    rows = rows[np.argsort(owners[rows], kind="stable")]
    again = np.diff(owners[rows]) == 0
    return [column for column in view if not np.diff(column.codes[rows])[again].any()]


def personal_columns(tables: Comparison, unique: bool) -> View:
    """Personal values that are nearly `unique`, like phones, or that people share, like names."""
    entities = len(tables.entities.numbers["source"])
    return tuple(
        column
        for column in tables.columns.values()
        if (column.facts.kind == "pii" or column.facts.personal)
        and column.name not in tables.settings.public
        and not column.facts.missing
        and unique
        == (column.name == tables.layout.entity or variety(tables, column) >= 0.9 * entities)
    )


@shared
def _unrounded(tables: Comparison, column: Column) -> Column:
    """The column with each number that is all but a real one replaced by that one."""
    if not column.continuous:
        return column
    counts = sum(tables.counts(column, role)[:-1] for role in tables.roles if role != "synthetic")
    real = np.flatnonzero(counts * np.isfinite(column.levels))
    if len(real) < 2:
        return column
    levels, code_of = column.levels, np.arange(column.cells, dtype=np.int32)
    above = np.searchsorted(real, code_of[:-1]).clip(1, len(real) - 1)
    for nearest in (real[above - 1], real[above]):
        with np.errstate(invalid="ignore", over="ignore"):
            gap = levels[real[above]] - levels[real[above - 1]]
            close = np.abs(levels - levels[nearest]) <= _ALL_BUT * gap
        code_of[:-1][close] = nearest[close]
    return Column(column.facts, {}, "unrounded").put(code_of[column.codes], column.level_table)


def _key_pools(tables: Comparison) -> list[list[Column]]:
    """The most varied columns that describe an entity, the most varied of all, and the names."""
    columns = dict.fromkeys((*views(tables)[0], *personal_columns(tables, unique=False)))
    private = tuple(column for column in columns if column.name not in tables.settings.public)
    varied = most_varied(tables, independent(tables, private))
    return [
        entity_columns(tables, tuple(varied))[:_MOST_KEY_COLUMNS],
        varied[:_MOST_KEY_COLUMNS],
        [column for column in varied if column.identifying],
    ]


def _keys_among(tables: Comparison, varied: list[Column]) -> list[View]:
    found: list[View] = []
    for key in (*combinations(varied, 2), *combinations(varied, 3)):
        sizes = [variety(tables, column) for column in key]
        unique = prod(sizes) >= _UNIQUE_KEY * len(tables.entities.numbers["source"])
        smallest = not any(set(other) < set(key) for other in found)
        if unique and smallest and prod(sizes[1:]) >= _KEY_VARIETY:
            found.append(key)
    return found[:_MOST_KEYS]


def keys(tables: Comparison) -> list[View]:
    """Two or three columns that together tell people apart, as a birth date and a postcode do."""
    *pools, names = _key_pools(tables)
    found = [key for pool in pools for key in _keys_among(tables, pool)]
    found += [tuple(names)] if len(names) > 1 else []
    return [tuple(_unrounded(tables, column) for column in key) for key in dict.fromkeys(found)]
