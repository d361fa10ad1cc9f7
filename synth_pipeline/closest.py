"""The closest-record search, on any two tables."""

from typing import Any

import numpy as np

from synth_pipeline.algorithms.gower import GowerIndex
from synth_pipeline.comparison import Comparison, MemoryShelf
from synth_pipeline.comparison.prepare import prepare
from synth_pipeline.errors import InputError
from synth_pipeline.metrics.privacy.search import records
from synth_pipeline.settings import Settings
from synth_pipeline.tables.read import read_table


def closest_records(
    queries: Any, reference: Any, *, leave_out: bool | str = False, **settings: Any
) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the exact Gower distance to the closest reference row, and that row's index.

    Kinds and ranges come from the reference; ids and pii take no part. `leave_out=True` skips the
    reference row with the query's own index, and a column's name skips the rows that share its
    value. With no row left, the distance is 1 and the index -1.
    """
    given = {"source": reference, "synthetic": queries, **settings}
    resolved = Settings.parse(given | ({"entity": leave_out} if isinstance(leave_out, str) else {}))
    originals = {role: read_table(table, role) for role, table in resolved.tables.items()}
    shelf = MemoryShelf()
    tables = Comparison(resolved, prepare(originals, resolved, shelf), shelf, originals)
    for column in tables.features:
        if column.facts.missing or column.facts.unreadable:
            raise InputError(
                f"The queries lack the column {column.name!r}, or it is of another type."
            )
    known, asked, view = tables.span("source"), tables.span("synthetic"), tuple(tables.features)
    owners = exclude = None
    if isinstance(leave_out, str):
        key = tables.columns[leave_out]
        owners, exclude = key.codes[known], np.where(key.codes == key.null, -1, key.codes)[asked]
    elif leave_out:
        owners, exclude = (np.arange(rows, dtype=np.int32) for rows in tables.rows.values())
    index = GowerIndex(records(tables, view, known), owners, tables.threads)
    return index.search(records(tables, view, asked), exclude)


def closest_distances(queries: Any, reference: Any, **options: Any) -> np.ndarray:
    """The distances of `closest_records`."""
    return closest_records(queries, reference, **options)[0]
