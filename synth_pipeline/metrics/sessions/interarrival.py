"""The gaps between consecutive rows of a session."""

import numpy as np

from synth_pipeline.comparison import Column, Comparison, shared
from synth_pipeline.comparison.column import SECOND
from synth_pipeline.comparison.layout import array
from synth_pipeline.metrics.base import Output, metric
from synth_pipeline.metrics.distributions.numbers import compare_numbers
from synth_pipeline.noise import permutations


@shared
def gaps(tables: Comparison) -> Column:
    """For every row, the time since the row before it: in seconds, or in the time's own unit."""
    time, table = tables.time, tables.shelf["interarrivals"]
    assert time
    values = np.full(tables.total_rows, np.nan)
    values[array(table, "position")] = time.tidy(array(table, "gap"))
    if time.facts.type == "time":
        values /= SECOND
    return Column.of("interarrival", values)


@shared
def gap_distances(tables: Comparison) -> np.ndarray:
    return permutations(tables).ks(gaps(tables))


@metric(
    "sessions",
    label="KS distance of interarrival times",
    tolerance=0.10,
    needs=("interarrivals",),
    applies=lambda settings: settings.sessions and settings.sessions.time,
    cause="the clock runs at another speed, or times are drawn without regard to the session",
)
def interarrival(tables: Comparison) -> Output:
    """The KS distance of the gaps between consecutive rows of a session."""
    unit = "seconds" if tables.time and tables.time.facts.type == "time" else ""
    return compare_numbers(tables, gap_distances(tables), gaps(tables), (), log=True, unit=unit)
