"""Rows compared through some of their columns, so that changing the others hides no copy."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from synth_pipeline.algorithms.hashing import add_column
from synth_pipeline.comparison import Column, Comparison, shared
from synth_pipeline.metrics.privacy.records import (
    View,
    most_varied,
    restated,
    views,
)
from synth_pipeline.settings import Role
from synth_pipeline.tables.kinds import FEWEST_TO_SHOW

_MOST_COLUMNS_LEFT_OUT = 40  # the most varied; each costs one more pass over the tables


@shared
def _surprisal_of_code(tables: Comparison, column: Column, holders_added: int) -> np.ndarray:
    """The -log of each value's share of the source, were so many more entities to hold it.

    A null counts for nothing: nulls come together, and an empty row is no one's secret.
    """
    rows, holders = tables.counts(column, "source"), tables.holders(column.codes, column.cells)
    # Rare values all get the same, or those that the source lacks would stand out.
    rows_each = np.where(
        holders >= FEWEST_TO_SHOW, rows / np.maximum(holders, 1), rows.sum() / holders.sum()
    )
    share = np.maximum(holders + holders_added, 1) * rows_each / rows.sum()
    share[-1] = 1
    return -np.log(np.minimum(share, 1)).astype(np.float16)


@dataclass(frozen=True)
class Projection:
    """Every row's hash in some of its columns."""

    tables: Comparison
    view: View
    hashes: np.ndarray
    salts: tuple[int, ...]  # a different number for each column, which its hash includes
    how: str = ""  # what was compared, as the end of a sentence

    @classmethod
    def of(cls, tables: Comparison, view: View, how: str = "") -> "Projection":
        return cls(tables, view, tables.hashes(view), tuple(range(len(view))), how)

    def rehash(self, stand_ins: dict[Column, Column], rows: slice) -> np.ndarray:
        """The hashes of these rows with other columns in the place of its own."""
        hashes = np.zeros_like(self.hashes[rows])
        for column, salt in zip(self.view, self.salts, strict=True):
            add_column(hashes, stand_ins[column].codes[rows], salt, 1)
        return hashes

    def surprisal(
        self, role: Role, rows: np.ndarray, mutual: bool, before: np.ndarray | None = None
    ) -> np.ndarray:
        """The -log of each row's chance, were its values drawn independently from the source's.

        A row's own entity counts as a holder, and the entity that it matches does not. A value
        that is the same as in the row `before` is no surprise.
        """
        added = 1 if role != "source" else -1 if mutual else 0
        same, total = restated(self.tables, views(self.tables)[0]), np.zeros(len(rows), np.float32)
        for column in self.view:
            if column not in same or same[column] not in self.view:
                codes = column.codes[rows]
                new = before is None or codes != column.codes[before]
                total += _surprisal_of_code(self.tables, column, added)[codes] * new
        return total

    def without_each_column(self) -> Iterator["Projection"]:
        """Updates the hashes in place, so use each result before taking the next."""
        view = self.view
        left_out = most_varied(self.tables, view)[:_MOST_COLUMNS_LEFT_OUT] if view[1:] else []
        for place, (column, salt) in enumerate(zip(view, self.salts, strict=True)):
            if column in left_out:
                rest = view[:place] + view[place + 1 :]
                salts = self.salts[:place] + self.salts[place + 1 :]
                how = f"{self.how}, in all but '{column.name}'"
                add_column(self.hashes, column.codes, salt, -1)
                yield Projection(self.tables, rest, self.hashes, salts, how)
                add_column(self.hashes, column.codes, salt, 1)

    def keeping(self, columns: list[Column], how: str) -> Iterator["Projection"]:
        """With only these columns, if that leaves out more than one."""
        kept = tuple(column for column in self.view if column in columns)
        if 0 < len(kept) < len(self.view) - 1:
            yield Projection.of(self.tables, kept, how)
