"""How other columns follow the weekday and the hour of a timestamp."""

from collections.abc import Iterator

import numpy as np

from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.base import Measurement, Output, metric, worst_first
from synth_pipeline.metrics.dependence.timestamps import HOUR, WEEKDAYS, Cycle, timestamps
from synth_pipeline.metrics.dependence.within import RELATION_TOLERANCE, Grouping, compare_within
from synth_pipeline.metrics.each import each

# Single hours hold too few rows each, and their noise would hide a daily pattern.
_PARTS_OF_DAY = Cycle(
    "hour", 3 * HOUR, 0, [f"{hour:02}:00 to {hour + 2:02}:59" for hour in range(0, 24, 3)]
)


def _relations(tables: Comparison, time: Column) -> Iterator[Measurement]:
    places = [at for at, column in enumerate(tables.features) if column is not time]
    position = {name: at for at, name in enumerate(tables.columns)}
    for cycle, words in ((WEEKDAYS, "on a"), (_PARTS_OF_DAY, "from")):
        phases = cycle.phases(time)
        if len(np.unique(phases[:-1][tables.counts(time, "source")[:-1] > 0])) < 2:
            continue
        labels = [f"with {time.name} {words} {label}" for label in cycle.labels]
        for within in compare_within(tables, Grouping(phases[time.codes], labels), places):
            names = time.name, tables.features[within.place].name
            yield from within.looks(tables, tuple(sorted(names, key=position.__getitem__)))


@metric(
    "dependence",
    label="distance by weekday or hour",
    tolerance=RELATION_TOLERANCE,
    cause="the column is generated without regard to the time, or its pattern is moved",
)
def calendar_relation(tables: Comparison) -> Output:
    """Per timestamp and other column, how differently that column follows the weekday and the hour,
    in UTC."""
    return worst_first(each(tables, _relations, timestamps(tables)))
