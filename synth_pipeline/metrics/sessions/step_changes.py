"""How much numbers move from one row of a session to the next."""

import numpy as np

from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.comparison.column import SECOND
from synth_pipeline.metrics.base import Output, metric
from synth_pipeline.metrics.distributions.numbers import compare_numbers
from synth_pipeline.metrics.each import each
from synth_pipeline.noise import permutations


def _compare(tables: Comparison, column: Column) -> Output:
    steps = column.tidy(np.diff(column.numbers(tables.order), prepend=np.nan))
    steps[tables.starts[:-1]] = np.nan
    unit = "seconds" if column.facts.type == "time" else ""
    changes = Column.of(f"{column.name}: step change", steps / SECOND if unit else steps)
    del steps
    distances = permutations(tables).ks(changes, tables.order)
    yield from compare_numbers(tables, distances, changes, (column.name,), tables.order, unit=unit)


@metric(
    "sessions",
    label="KS distance of step changes",
    tolerance=0.10,
    applies=lambda settings: settings.sessions,
    cause="rows are generated without regard to the one before, or smoothed too much",
)
def step_changes(tables: Comparison) -> Output:
    """Per continuous column, the KS distance of its change from one row to the next."""
    return each(tables, _compare, tables.continuous)
