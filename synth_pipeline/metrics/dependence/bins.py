"""About ten bins for a column, fixed from the source."""

from dataclasses import dataclass

import numpy as np

from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.distributions.crowd import CROWD, nameable
from synth_pipeline.metrics.wording import rough_value

WIDTH = 12  # bins of values, and the last for null
_AIM = 10
_COMMON_ROWS, _COMMON_SHARE = 20, 0.02


@dataclass(frozen=True)
class Bins:
    """The bin of each code of a column."""

    column: Column
    of_code: np.ndarray

    @property
    def exact(self) -> bool:
        """Whether no two codes share a bin."""
        return len(self.of_code) <= WIDTH and len(set(self.of_code)) == len(self.of_code)

    def labels(self, tables: Comparison) -> dict[int, str]:
        """A name for each bin in use that shows no rare value."""
        column = self.column
        counts, shown = (
            tables.counts(column, "source"),
            nameable(tables, column.codes, column.cells),
        )
        labels = {}
        for number in np.flatnonzero(np.bincount(self.of_code)).tolist():
            codes = np.flatnonzero((self.of_code == number) & (counts > 0))
            common = codes[shown[codes]]
            if number == WIDTH - 1:
                labels[number] = "(null)"
            elif len(codes) == len(common) == 1:
                labels[number] = column.label(common[0])
            elif column.continuous and len(codes) >= 2 * CROWD:
                labels[number] = "≈" + rough_value(column, column.levels[codes[len(codes) // 2]])
            elif column.continuous and len(common):
                labels[number] = "≈" + rough_value(column, column.levels[common[len(common) // 2]])
            elif len(common):
                labels[number] = (
                    f"{column.label(common[counts[common].argmax()])} +{len(codes) - 1}"
                )
            else:
                labels[number] = f"({len(codes)} values)" if len(codes) > 1 else "(rare)"
        return labels


def equal_cuts(counts: np.ndarray) -> list[int]:
    """Where bins of about equal mass start, after the first. A heavy value gets its own bin."""
    used = np.flatnonzero(counts)
    if len(used) < WIDTH:
        return (used[:-1] + 1).tolist()
    below = np.cumsum(counts, dtype=np.int32)
    cuts: list[int] = []
    done = 0
    while len(cuts) < _AIM - 1 and done < below[-1]:
        aim = (int(below[-1]) - done) / (_AIM - len(cuts))
        last = int(np.searchsorted(below, np.int32(np.ceil(done + aim))))
        if counts[last] > aim and below[last] - counts[last] > done:
            last -= 1
        done = int(below[last])
        if done < below[-1]:
            cuts.append(last + 1)
    return cuts


def bin_column(tables: Comparison, column: Column) -> Bins:
    """Bin numbers by size, and categories by name, after the common ones.

    Rare categories are not ordered by frequency: that would sort the source's own noise into the
    bins, which fresh data would then not match.
    """
    counts = tables.counts(column, "source")[:-1]
    order: slice | np.ndarray = slice(None)
    if not column.continuous:
        few = np.count_nonzero(counts) < WIDTH
        common = counts >= (1 if few else max(_COMMON_ROWS, _COMMON_SHARE * counts.sum()))
        order = np.argsort(-counts * common, kind="stable")
    sizes = np.diff([0, *equal_cuts(counts[order]), len(counts)])
    of_code = np.full(column.cells, WIDTH - 1, np.uint8)
    of_code[:-1][order] = np.repeat(np.arange(len(sizes), dtype=np.uint8), sizes)
    return Bins(column, of_code)
