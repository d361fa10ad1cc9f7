"""Columns as the axes of regions, and a region's conditions in words."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from synth_pipeline.algorithms.counting import count
from synth_pipeline.algorithms.regions import Condition
from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.dependence.timestamps import HOURS, WEEKDAYS, Cycle
from synth_pipeline.metrics.derived import Derived, change, durations, previous
from synth_pipeline.metrics.detection.rows import shared_time, unaccepted, unaccepted_time
from synth_pipeline.metrics.distributions.crowd import nameable
from synth_pipeline.metrics.wording import listed, rough_value

_MOST_CHANGES = 30  # numbers, and categories, whose change from row to row is an axis too
_MOST_VALUES = 2_000  # of a number; beyond them, its neighbouring values share a step


@dataclass(frozen=True)
class Scale:
    """A column, or the hour or weekday of one, as small integers with null last."""

    column: Column
    of_code: np.ndarray
    size: int
    ordered: bool
    cycle: Cycle | None = None
    sources: tuple[str, ...] = ()  # the columns that it is computed from, if it is none itself
    phrases: tuple[str, ...] = ()  # for each value, where those are no column's

    @property
    def subject(self) -> tuple[str, ...]:
        return self.sources or (self.column.name,)

    def words(self, tables: Comparison, condition: Condition) -> str:
        """The condition, to follow "have", without a value that few real entities hold."""
        name = self.column.name
        if self.phrases:
            return " or ".join(self.phrases[at] for at in condition.members)
        if (condition.members or (condition.low,)) == (self.size,):
            return f"no {name.removeprefix('a ')}" + " (null, or no row before)" * bool(
                self.sources
            )
        if self.cycle:
            labels = [*self.cycle.labels, "(null)"]
            chosen = listed([labels[at] for at in condition.members], most=4)
            return f"{name} with the {self.cycle.title} {chosen}"
        if self.ordered:
            return f"{name} {self._range(tables, condition.low, condition.high)}"
        shown = nameable(tables, self.column.codes, self.column.cells)
        codes = np.flatnonzero(np.isin(self.of_code, condition.members))
        counts = tables.counts(self.column, "source")[codes]
        labels = [self.column.label(c) for c in codes[np.argsort(-counts)] if shown[c]]
        if not labels:
            return f"a {name} that is rare or absent in the source"
        others = len(labels) < len(codes) and len(labels) <= 3
        return f"{name} {listed(labels).replace(' and ', ' or ')}{' or a rare one' * others}"

    def _range(self, tables: Comparison, low: int, high: int) -> str:
        column, real = self.column, tables.counts(self.column, "source")[:-1] > 0
        steps, values = self.of_code[:-1][real], column.levels[real]
        if not len(values) or (low, high) == (0, self.size - 1):
            return "that is not null"
        first, last = int(np.searchsorted(steps, low)), int(np.searchsorted(steps, high, "right"))
        below, above = ("before", "after") if column.facts.type == "time" else ("below", "above")

        def cut(outside: int, inside: int) -> str:
            """Halfway between two real values or, for adjacent whole numbers, the outer one."""
            out, within = values[np.clip([outside, inside], 0, len(values) - 1)]
            return self._shown(tables, out if abs(out - within) == 1 else out / 2 + within / 2)

        if high == self.size - 1:
            words = (edge := cut(first - 1, first)) and f"{above} {edge}"
        elif low == 0:
            words = (edge := cut(last, last - 1)) and f"{below} {edge}"
        else:
            start, end = (
                self._shown(tables, values[at]) for at in (min(first, last - 1), last - 1)
            )
            words = start and end and (f"from {start} to {end}", f"of about {end}")[start == end]
        if words:
            return words
        if first > 0 and last < len(values):
            return "in a range that reaches the few most extreme real values"
        side = "lower" if first == 0 and last < len(values) else "higher"
        return f"{side} than in nearly all real rows"

    def _shown(self, tables: Comparison, value: float) -> str:
        """The value, if enough real entities lie at or beyond it on either side."""
        column = self.column
        for side in (column.levels <= value, column.levels >= value):
            beyond = np.append(side, False).astype(np.int32)[column.codes]
            if not (np.isfinite(value) and nameable(tables, beyond, 2)[1]):
                return ""
        return rough_value(column, value)


def _steps(column: Column, counts: np.ndarray) -> Scale:
    """Each number takes the step of the nearest real value, so that lost rounding is no region.
    What lies beyond all real values has a step of its own at each end."""
    known, counts = column.levels[counts > 0], counts[counts > 0]
    if not len(known):
        return Scale(column, np.append(np.zeros(column.null, np.int32), 1), 1, ordered=True)
    steps = np.arange(len(known))
    if len(known) > _MOST_VALUES:
        middles = (np.cumsum(counts) - counts / 2) * _MOST_VALUES // counts.sum()
        steps = np.unique(middles, return_inverse=True)[1]
    last = np.flatnonzero(np.diff(steps))
    with np.errstate(invalid="ignore"):
        of_code = 1 + np.searchsorted(known[last] / 2 + known[last + 1] / 2, column.levels)
    size = len(last) + 3
    of_code[column.levels < known[0]], of_code[column.levels > known[-1]] = 0, size - 1
    return Scale(column, np.append(of_code, size).astype(np.int32), size, ordered=True)


def _categories(column: Column, counts: np.ndarray) -> Scale:
    """The commonest real categories, then one for all others, the invented ones included."""
    kept = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MOST_VALUES)]
    of_code = np.full(column.cells, len(kept), np.int32)
    of_code[kept], of_code[-1] = np.arange(len(kept)), len(kept) + 1
    return Scale(column, of_code, len(kept) + 1, ordered=False)


def _of_column(column: Column, real: np.ndarray) -> Iterator[Scale]:
    counts = count(column.codes[real], column.cells)[:-1]
    yield (_steps if column.continuous else _categories)(column, counts)
    if column.continuous and column.facts.type == "time":
        for cycle in (HOURS, WEEKDAYS):
            yield Scale(column, cycle.phases(column), len(cycle.labels), False, cycle)


def _derived(tables: Comparison) -> Iterator[Derived]:
    accepted = tables.settings.accept.keys()
    if "duration" not in accepted:
        yield from (one for one in durations(tables) if not accepted & set(one.sources))
    if tables.settings.sessions:
        numbers = [column for column in unaccepted(tables) if column.continuous]
        numbers = [] if "step_changes" in accepted else numbers[:_MOST_CHANGES]
        yield from (
            change(tables, one) for one in filter(None, (*numbers, unaccepted_time(tables)))
        )


def _stays(tables: Comparison, column: Column) -> Scale:
    """Whether a category is that of the row before."""
    name, before = column.name, previous(tables, column.codes, -1)
    changes = Column.of(name, np.where(before < 0, np.nan, before != column.codes))
    phrases = f"the same {name} as the row before", f"another {name} than the row before"
    of_code = np.append(changes.levels, 2).astype(np.int32)
    return Scale(changes, of_code, 2, False, sources=(name,), phrases=(*phrases, "no row before"))


def scales(tables: Comparison, real: np.ndarray) -> Iterator[Scale]:
    """All that may bound a region, fixed from the positions `real`.

    Those must not be the rows that a region is measured on, or none of them could lie outside.
    """
    for column in filter(None, (*unaccepted(tables), shared_time(tables))):
        yield from _of_column(column, real)
    for one in _derived(tables):
        yield from (replace(scale, sources=one.sources) for scale in _of_column(one.column, real))
    if tables.settings.sessions and "repeated_states" not in tables.settings.accept:
        categories = [column for column in unaccepted(tables) if not column.continuous]
        yield from (_stays(tables, column) for column in categories[:_MOST_CHANGES])
