"""Small sets of columns that describe a person, or tell people apart."""

from itertools import combinations
from math import prod

import numpy as np

from synth_pipeline.comparison import Column, Comparison, shared
from synth_pipeline.metrics.privacy.records import View, independent, most_varied, variety, views

_MOST_ENTITIES = 10_000  # whose rows show which columns never change
_MOST_KEY_COLUMNS, _MOST_KEYS = 8, 12  # each key costs one more pass over the tables
_KEY_VARIETY = 100  # without its most varied column, so that reusing one value makes no match
_ALL_BUT = 0.05  # of the gap between two real numbers, so one made-up number in ten is that close
_UNIQUE_KEY = 20  # combinations for each source row, which leaves 95% of the rows unique
_OWN_VALUE = 0.9  # of the entities have a value to themselves, in a column that is unique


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
        == (column.name == tables.layout.entity or variety(tables, column) >= _OWN_VALUE * entities)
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
