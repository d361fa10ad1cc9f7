"""How often values are missing."""

import numpy as np

from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Measurement, Output, metric
from synth_pipeline.metrics.wording import percent
from synth_pipeline.noise import permutations
from synth_pipeline.noise.estimate import from_draws


@metric(
    "validity",
    label="difference in null rate",
    tolerance=0.10,
    cause="the generator failed on this column, or fills in missing values",
)
def null_rate(tables: Comparison) -> Output:
    """Per column, the difference in the share of nulls."""
    deal = permutations(tables)
    for column in tables.columns.values():
        if column.facts.kind == "ignore":
            continue
        counts = deal.tally(column.codes, np.arange(column.cells, dtype=np.int32) == column.null)
        source, synthetic = (side[0, 1] / max(side[0].sum(), 1) for side in deal.sides(counts))
        yield Measurement(
            *from_draws(deal.table_distances(counts)),
            subject=(column.name,),
            detail=f"{percent(synthetic)} of synthetic values are null, "
            f"against {percent(source)} in the source.",
        )
