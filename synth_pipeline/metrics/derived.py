"""Quantities that a row implies without holding them: durations, gaps and changes."""

from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np

from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.comparison.column import SECOND

_MOST_DURATIONS = 10  # every pair of five timestamps


@dataclass(frozen=True)
class Derived:
    """A column that is computed from others. Its name completes "rows have ..."."""

    column: Column
    sources: tuple[str, ...]


def timestamps(tables: Comparison) -> list[Column]:
    return [c for c in tables.columns.values() if c.continuous and c.facts.type == "time"]


def durations(tables: Comparison) -> list[Derived]:
    """The seconds between two timestamps, from the one that comes first in the source."""
    found = []
    for start, end in islice(combinations(timestamps(tables), 2), _MOST_DURATIONS):
        seconds = (end.numbers() - start.numbers()) / SECOND
        sources = start.name, end.name
        if np.nansum(seconds[tables.span("source")]) < 0:
            start, end, seconds = end, start, -seconds
        name = f"seconds from {start.name} to {end.name}"
        found.append(Derived(Column.of(name, seconds), sources))
    return found


def change(tables: Comparison, column: Column) -> Derived:
    """A number's change since the row before in its session. That of the time is the gap."""
    steps = column.tidy(np.diff(column.numbers(tables.order), prepend=np.nan))
    steps[tables.starts[:-1]] = np.nan
    values, name = np.full(tables.total_rows, np.nan), f"a change in {column.name}"
    values[tables.order] = steps
    if column.facts.type == "time":
        values, name = values / SECOND, f"seconds since the previous {column.name}"
    return Derived(Column.of(name, values), (column.name,))


def previous(tables: Comparison, codes: np.ndarray, missing: int) -> np.ndarray:
    """For each position, the code of the row before it in its session, or else `missing`."""
    before, later = np.full(tables.total_rows, missing, np.int32), tables.steps[1:] > 0
    before[tables.order[1:][later]] = codes[tables.order[:-1][later]]
    return before
