"""Categories that the candidate made up."""

from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Output, metric
from synth_pipeline.metrics.shares import excess_share, unseen


@metric(
    "validity",
    label="share of invented categories",
    tolerance=0.02,
    cause="the generator misspells categories, or writes a placeholder for rare ones",
)
def invented_categories(tables: Comparison) -> Output:
    """Per categorical column, the share of values that the source never holds."""
    for column in tables.categorical:
        hits = unseen(tables, column.codes, column.cells) & (column.codes != column.null)
        found = excess_share(tables, hits, column.name)
        found.detail = "These values never occur in the source."
        yield found
