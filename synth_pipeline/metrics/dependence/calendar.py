"""How other columns follow the weekday and the hour of a timestamp."""

from collections.abc import Iterator

import numpy as np

from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.base import Measurement, Output, metric, worst_first
from synth_pipeline.metrics.dependence.timestamps import HOUR, WEEKDAYS, Cycle
from synth_pipeline.metrics.dependence.within import (
    RELATION_TOLERANCE,
    Grouping,
    by_size,
    compare_within,
)
from synth_pipeline.metrics.derived import timestamps
from synth_pipeline.metrics.detection.rows import shared_time
from synth_pipeline.metrics.each import each

# Single hours hold too few rows each, and their noise would hide a daily pattern.
_PARTS_OF_DAY = Cycle(
    "hour", 3 * HOUR, 0, [f"{hour:02}:00 to {hour + 2:02}:59" for hour in range(0, 24, 3)]
)


def _groupings(tables: Comparison, time: Column) -> Iterator[Grouping]:
    if time.facts.type == "time":
        for cycle, words in ((WEEKDAYS, "on a"), (_PARTS_OF_DAY, "from")):
            phases = cycle.phases(time)
            if len(np.unique(phases[:-1][tables.counts(time, "source")[:-1] > 0])) > 1:
                labels = [f"with {time.name} {words} {label}" for label in cycle.labels]
                yield Grouping(phases[time.codes], labels)
    # `pair` does this for any other time, which is a feature.
    if time is shared_time(tables):
        yield by_size(tables, time)


def _relations(tables: Comparison, time: Column) -> Iterator[Measurement]:
    places = [at for at, column in enumerate(tables.features) if column is not time]
    position = {name: at for at, name in enumerate(tables.columns)}
    for grouping in _groupings(tables, time):
        for within in compare_within(tables, grouping, places):
            names = time.name, tables.features[within.place].name
            yield from within.looks(tables, tuple(sorted(names, key=position.__getitem__)))


@metric(
    "dependence",
    label="distance by weekday, hour or period",
    tolerance=RELATION_TOLERANCE,
    cause="the column is generated without regard to the time, or its pattern is moved",
)
def calendar_relation(tables: Comparison) -> Output:
    """Per timestamp and other column, how differently that column follows the weekday and the hour,
    in UTC. For the sessions' time, also the period."""
    times = dict.fromkeys(filter(None, (*timestamps(tables), shared_time(tables))))
    return worst_first(each(tables, _relations, times))
