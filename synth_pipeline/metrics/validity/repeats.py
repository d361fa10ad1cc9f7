"""Things that should be unique, or constant, and are not."""

import numpy as np

from synth_pipeline.comparison import Comparison
from synth_pipeline.comparison.layout import array
from synth_pipeline.metrics.base import Measurement, Output, metric
from synth_pipeline.metrics.shares import excess_share

# An id that repeats more than this in the source refers to something else. One that does not is a
# key, and the same share is all that the candidate may add.
_UNIQUE = 0.001


@metric(
    "validity",
    label="share of repeated ids",
    tolerance=_UNIQUE,
    cause="the generator draws ids at random, or restarts them in each batch",
)
def repeated_ids(tables: Comparison) -> Output:
    """Per id column that is unique in the source, the share of rows that repeat an id."""
    for column in tables.columns.values():
        if column.facts.kind != "id":
            continue
        counts = (tables.counts(column, role)[:-1] for role in tables.roles[:2])
        source, synthetic = (
            (own.sum() - np.count_nonzero(own)) / max(tables.rows[role], 1)
            for own, role in zip(counts, tables.roles, strict=False)
        )
        if source <= _UNIQUE:
            yield Measurement(float(synthetic), float(source), subject=(column.name,))


@metric(
    "validity",
    label="share of rows that repeat a time",
    tolerance=0.02,
    needs=("interarrivals",),
    applies=lambda settings: settings.sessions and settings.sessions.time,
    cause="times are drawn without regard to the session, or rounded",
)
def repeated_times(tables: Comparison) -> Output:
    """The share of rows that have the same time as the row before them in their session."""
    gaps, hits = tables.shelf["interarrivals"], np.zeros(tables.total_rows, bool)
    hits[array(gaps, "position")] = array(gaps, "gap") == 0
    yield excess_share(tables, hits, str(tables.sessions.time))


@metric(
    "validity",
    label="share of rows that change the metadata",
    tolerance=0.02,
    applies=lambda settings: settings.sessions and settings.sessions.metadata,
    cause="metadata is generated for each row, not once for the session",
)
def changing_metadata(tables: Comparison) -> Output:
    """Per metadata column, the share of rows that differ from their session's first."""
    for name in tables.sessions.metadata:
        codes = tables.columns[name].codes
        first = np.repeat(codes[tables.first_rows], np.diff(tables.starts))
        yield excess_share(tables, codes[tables.order] != first, name, positions=tables.order)
