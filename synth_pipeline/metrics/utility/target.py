"""What a model predicts."""

from dataclasses import dataclass

import numpy as np

from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.boosting import by_frequency
from synth_pipeline.metrics.values import FEW_VALUES, source_values

_MOST_CLASSES = 24


@dataclass(frozen=True)
class Target:
    """What is predicted: one of `classes` or, if there are none, a number."""

    column: Column
    classes: int
    seen: np.ndarray  # the source's codes, which rank the classes

    @classmethod
    def of(cls, tables: Comparison) -> "Target":
        column = tables.columns[str(tables.settings.target)]
        counts = tables.counts(column, "source")[:-1]
        distinct = int(np.count_nonzero(counts))
        if column.continuous:
            values = source_values(tables, column)
            if distinct > FEW_VALUES or (distinct > 2 and (values != np.rint(values)).any()):
                return cls(column, 0, np.empty(0))
        common = np.argsort(-counts, kind="stable")[: min(distinct, _MOST_CLASSES)]
        return cls(column, min(distinct, _MOST_CLASSES + 1), common)

    def values(self, rows: np.ndarray) -> np.ndarray:
        """Class numbers or numbers, with NaN for nulls and for classes that the source lacks."""
        if not self.classes:
            return self.column.numbers(rows)
        codes = self.column.codes[rows]
        labels = by_frequency(codes, self.seen, len(self.seen)).astype(np.float64)
        labels[(codes == self.column.null) | (labels == self.classes)] = np.nan
        return labels
