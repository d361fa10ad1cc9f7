"""How columns change from the start of a session to its end."""

import numpy as np

from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Output, metric, skipped
from synth_pipeline.metrics.dependence.bins import equal_cuts
from synth_pipeline.metrics.dependence.within import RELATION_TOLERANCE, Grouping, compare_within
from synth_pipeline.tables.kinds import FEWEST_ENTITIES


def _by_step(tables: Comparison) -> Grouping:
    """About ten stretches of steps that hold equal shares of the source."""
    cuts = equal_cuts(np.bincount(tables.steps[tables.part(tables.order, "source")], minlength=1))
    codes = np.full(tables.total_rows, len(cuts) + 1, np.int32)
    codes[tables.order] = np.searchsorted(cuts, tables.steps, side="right")
    labels = [
        f"at step {last}" if last == first + 1 else f"at steps {first + 1} to {last}"
        for first, last in zip([0, *cuts], cuts, strict=False)
    ]
    return Grouping(codes, [*labels, f"from step {max(cuts, default=0) + 1} on"])


@metric(
    "sessions",
    label="distance by step",
    tolerance=RELATION_TOLERANCE,
    applies=lambda settings: settings.sessions,
    cause="the generator does not know how far a session has come, or its rows are reversed",
)
def step_relation(tables: Comparison) -> Output:
    """Per column, how differently it follows the step in its session."""
    grouping = _by_step(tables)
    if tables.in_blocks or len(grouping.labels) < 2:
        yield skipped(f"the source has fewer than {FEWEST_ENTITIES} sessions of several rows")
        return
    for within in compare_within(tables, grouping, range(len(tables.features))):
        yield from within.looks(tables, (tables.features[within.place].name,))
