"""How other columns follow a duration, or the gap since the row before."""

from collections.abc import Iterator

from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Measurement, Output, metric
from synth_pipeline.metrics.dependence.within import by_size, compare_within
from synth_pipeline.metrics.derived import Derived, change, durations
from synth_pipeline.metrics.detection.rows import unaccepted_time
from synth_pipeline.metrics.each import each


def _relations(tables: Comparison, duration: Derived) -> Iterator[Measurement]:
    places = [at for at, one in enumerate(tables.features) if one.name not in duration.sources]
    for within in compare_within(tables, by_size(tables, duration.column), places):
        yield from within.looks(tables, (*duration.sources, tables.features[within.place].name))


@metric(
    "dependence",
    label="distance by duration",
    tolerance=0.15,  # that of `pair`, which would judge the duration if it were a column
    cause="the times are generated without regard to the rest of the row",
)
def duration_relation(tables: Comparison) -> Output:
    """Per column and pair of timestamps, how differently the column follows the time between them.
    In sessions, also the gap since the row before."""
    time = unaccepted_time(tables)
    return each(tables, _relations, durations(tables) + ([change(tables, time)] if time else []))
