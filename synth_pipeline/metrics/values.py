"""The values that the source holds in a continuous column."""

import numpy as np

from synth_pipeline.comparison import Column, Comparison

FEW_VALUES = 20  # numbers with no more values than this stand for categories


def source_values(tables: Comparison, column: Column, finite: bool = False) -> np.ndarray:
    """The distinct ones, in order."""
    values = column.levels[tables.counts(column, "source")[:-1] > 0]
    return values[np.isfinite(values)] if finite else values


def has_few_values(tables: Comparison, column: Column) -> bool:
    """Whether a column is categorical, or holds numbers that stand for categories."""
    return not column.continuous or len(source_values(tables, column)) <= FEW_VALUES


def source_ranks(tables: Comparison, column: Column, null: float) -> np.ndarray:
    """Each code's middle rank among them, from 0 to 1."""
    counts = tables.counts(column, "source")[:-1]
    return np.append((np.cumsum(counts, dtype=np.int32) - counts / 2) / max(counts.sum(), 1), null)
