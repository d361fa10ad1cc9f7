"""The rhythm of timestamp columns, and the time between two of them."""

import calendar
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.comparison.column import SECOND
from synth_pipeline.metrics.base import Output, metric
from synth_pipeline.metrics.derived import timestamps
from synth_pipeline.metrics.distributions.categories import compare_categories
from synth_pipeline.metrics.distributions.numbers import compare_numbers
from synth_pipeline.metrics.each import each
from synth_pipeline.noise import permutations

HOUR = 3600 * SECOND


@dataclass(frozen=True)
class Cycle:
    """The hours of a day or the days of a week, in UTC."""

    title: str
    step: float
    first: int  # the phase of 1 January 1970
    labels: list[str]

    def phases(self, column: Column) -> np.ndarray:
        """The phase of each code of a timestamp column, with null after the last."""
        phase = (column.levels // self.step + self.first) % len(self.labels)
        return np.append(phase, len(self.labels)).astype(np.int32)


HOURS = Cycle("hour", HOUR, 0, [f"{hour:02}:00" for hour in range(24)])
WEEKDAYS = Cycle("weekday", 24 * HOUR, calendar.THURSDAY, list(calendar.day_name))


def _cycle(tables: Comparison, cycle: Cycle) -> Output:
    title, labels = cycle.title, cycle.labels
    for column in timestamps(tables):
        codes = cycle.phases(column)[column.codes]
        present = np.flatnonzero(codes < len(labels)).astype(np.int32)
        codes = codes[present]
        yield from compare_categories(
            tables,
            permutations(tables).tv(codes, len(labels), present),
            codes,
            len(labels),
            labels.__getitem__,
            f"{column.name}: {title}",
            (column.name,),
            present,
            in_order=True,
        )


@metric(
    "dependence",
    label="distance by hour",
    tolerance=0.10,
    cause="the daily rhythm was not learned, or the time zone differs",
)
def time_of_day(tables: Comparison) -> Output:
    """Per timestamp column, the total variation distance of its hour in UTC."""
    return _cycle(tables, HOURS)


@metric(
    "dependence",
    label="distance by weekday",
    tolerance=0.10,
    cause="the weekly rhythm was not learned",
)
def weekday(tables: Comparison) -> Output:
    """Per timestamp column, the total variation distance of its weekday in UTC."""
    return _cycle(tables, WEEKDAYS)


def _between(tables: Comparison, pair: tuple[Column, Column]) -> Output:
    start, end = pair
    between = Column.of(f"{start.name} to {end.name}", (end.numbers() - start.numbers()) / SECOND)
    distances = permutations(tables).ks(between)
    subject = (start.name, end.name)
    yield from compare_numbers(tables, distances, between, subject, unit="seconds")


@metric(
    "dependence",
    label="KS distance of the time between them",
    tolerance=0.10,
    cause="the two times are generated separately, or swapped",
)
def duration(tables: Comparison) -> Output:
    """Per pair of timestamp columns, the KS distance of their difference."""
    return each(tables, _between, combinations(timestamps(tables), 2))
