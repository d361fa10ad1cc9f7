"""Numbers that the source could not hold."""

import numpy as np

from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.base import Measurement, Output, metric
from synth_pipeline.metrics.each import each
from synth_pipeline.metrics.shares import excess_share
from synth_pipeline.metrics.values import FEW_VALUES, source_values
from synth_pipeline.noise.shares import beyond_all_real

_ABSURD = 20


def _far_from(levels: np.ndarray, known: np.ndarray, ranges: float = 1) -> np.ndarray:
    """Which levels lie beyond the known values' range by more than so many times its width."""
    if not len(known):
        return np.zeros(len(levels), bool)
    low, high = known.min(), known.max()
    return (levels < low - ranges * (high - low)) | (levels > high + ranges * (high - low))


def _far_out(tables: Comparison, column: Column) -> np.ndarray:
    """Rows far outside the source's range or, for its own, the range of its other entities."""
    source = tables.span("source")
    values, owners = column.numbers(source), tables.entities.of_row[source]
    present = ~np.isnan(values)
    hits = np.append(_far_from(column.levels, values[present]), False)[column.codes]
    if present.any():
        for extreme in {owners[np.nanargmin(values)], owners[np.nanargmax(values)]}:
            own = np.flatnonzero(owners == extreme)
            hits[own] = _far_from(values[own], values[present & (owners != extreme)])
    return hits


def _absurd(tables: Comparison, column: Column) -> Output:
    """A small source may miss a heavy tail, but not one that is this much further out."""
    known = source_values(tables, column, finite=True)
    if len(known) > FEW_VALUES:
        rows = tables.span("synthetic")
        absurd = _far_from(column.levels, known, _ABSURD) & np.isfinite(column.levels)
        hits = np.append(absurd, False)[column.codes[rows]]
        yield Measurement(
            *beyond_all_real(hits, tables.entities.of_row[rows], tables.rows["source"], _ABSURD),
            subject=(column.name,),
            detail=f"They lie over {_ABSURD} times the source's range outside it.",
        )


def _looks(tables: Comparison, column: Column) -> Output:
    # A series may run for longer than the source's, or in another period.
    endless = column is tables.time and tables.in_blocks
    hits = np.zeros(tables.total_rows, bool) if endless else _far_out(tables, column)
    far = excess_share(tables, hits, column.name)
    far.detail = "They lie further outside the source's range than that range is wide."
    yield far
    if far.value:
        yield from _absurd(tables, column)
    infinite = np.append(np.isinf(column.levels), False)
    if infinite.any() and not tables.counts(column, "source")[infinite].any():
        share = tables.counts(column, "synthetic")[infinite].sum() / max(
            tables.rows["synthetic"], 1
        )
        yield Measurement(
            float(share),
            subject=(column.name,),
            detail="They are infinite.",
            cause="the generator overflowed or divided by zero",
        )


@metric(
    "validity",
    label="share of far-out values",
    tolerance=0.005,
    cause="the generator's output is not clipped, or uses a code such as -999 for missing",
)
def out_of_range(tables: Comparison) -> Output:
    """Per continuous column, the share of values that are infinite, or further outside the source's
    range than that range is wide."""
    return each(tables, _looks, filter(None, (*tables.continuous, tables.time)))


@metric(
    "validity",
    label="share of fractions",
    tolerance=0.02,
    cause="the generator's output is not rounded",
)
def fractions(tables: Comparison) -> Output:
    """Per column of whole numbers, the share of values with a fraction."""
    for column in tables.columns.values():
        if column.continuous and column.facts.type == "number":
            broken = np.append(column.levels != np.rint(column.levels), False)
            counts = tables.counts(column, "source")
            if counts[:-1].any() and not counts[broken].any():
                found = excess_share(tables, broken[column.codes], column.name)
                found.detail = "The source holds whole numbers only."
                yield found
