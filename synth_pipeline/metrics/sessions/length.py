"""How long sessions are, and when they start."""

import numpy as np

from synth_pipeline.comparison import Column, Comparison, shared
from synth_pipeline.metrics.base import Measurement, Output, metric
from synth_pipeline.metrics.distributions.numbers import compare_numbers
from synth_pipeline.noise import permutations

_FEWEST_SESSIONS = 5


def too_few_sessions(tables: Comparison) -> str:
    """Why sessions cannot be compared as wholes, if they cannot."""
    sessions = tables.part(tables.first_rows, "source").stop
    if sessions >= _FEWEST_SESSIONS:
        return ""
    return f"the source has too few sessions to tell ({sessions})"


def about_whole_sessions(tables: Comparison, outputs: Output) -> Output:
    """These outputs, with their measurements skipped if the source has too few sessions."""
    for output in outputs:
        if isinstance(output, Measurement):
            output.skipped = too_few_sessions(tables)
        yield output


@shared
def _lengths(tables: Comparison) -> Column:
    return Column.of("session length", np.diff(tables.starts).astype(np.float64))


@shared
def length_distances(tables: Comparison) -> np.ndarray:
    return permutations(tables, whole_sessions=True).ks(_lengths(tables), tables.first_rows)


@metric(
    "sessions",
    label="KS distance of session lengths",
    tolerance=0.10,
    applies=lambda settings: settings.sessions,
    cause="sessions are cut short, run on, or share keys",
)
def session_length(tables: Comparison) -> Output:
    """The KS distance of the number of rows in a session."""
    distances, rows = length_distances(tables), tables.first_rows
    outputs = compare_numbers(tables, distances, _lengths(tables), (), rows, log=True, unit="rows")
    return about_whole_sessions(tables, outputs)


@metric(
    "sessions",
    label="KS distance of start times",
    tolerance=0.10,
    applies=lambda settings: settings.sessions and settings.sessions.time,
    cause="the clock is moved, or every session starts at once",
)
def start_times(tables: Comparison) -> Output:
    """The KS distance of the time at which sessions start."""
    assert tables.time
    rows = tables.first_rows
    starts = Column.of("session start", tables.time.numbers(rows), tables.time.facts.type)
    distances = permutations(tables, whole_sessions=True).ks(starts, rows)
    return about_whole_sessions(tables, compare_numbers(tables, distances, starts, (), rows))
