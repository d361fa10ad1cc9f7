"""The plain functions that `synth_pipeline.metrics` offers."""

from collections.abc import Callable
from inspect import signature
from typing import Any

import numpy as np

from synth_pipeline.algorithms.gower import GowerIndex
from synth_pipeline.algorithms.witness import mrlt
from synth_pipeline.comparison import Comparison, MemoryShelf
from synth_pipeline.comparison.prepare import prepare
from synth_pipeline.errors import InputError
from synth_pipeline.metrics.base import Metric
from synth_pipeline.metrics.privacy.search import records
from synth_pipeline.metrics.registry import METRICS
from synth_pipeline.metrics.run import Result
from synth_pipeline.settings import Settings
from synth_pipeline.steps import compare_in_memory, measure, resolve_settings
from synth_pipeline.tables.read import read_table


def compare_for(
    metric: Metric, source: Any, synthetic: Any, holdout: Any, **settings: Any
) -> Comparison:
    """The tables, made ready for one metric."""
    tables = {"source": source, "synthetic": synthetic, "holdout": holdout}
    resolved = resolve_settings(tables | settings)
    if not metric.applies(resolved):
        raise InputError(f"{metric.name} does not apply with these settings. {metric.about}")
    return compare_in_memory(resolved, [metric])


def measure_alone(
    metric: Metric, source: Any, synthetic: Any, holdout: Any, **settings: Any
) -> Result:
    """Run one metric. Keywords that its function names go to it, and the rest are settings."""
    own = settings.keys() & list(signature(metric.measure).parameters)[1:]
    options = {name: settings.pop(name) for name in own}
    result = measure(metric, compare_for(metric, source, synthetic, holdout, **settings), **options)
    if result.error:
        raise RuntimeError(f"{metric.name} could not be computed: {result.error}.")
    return result


def _plain(metric: Metric) -> Callable[..., Any]:
    def function(source: Any, synthetic: Any, holdout: Any = None, **settings: Any) -> Any:
        values: dict[Any, float | None] = {}
        for found in measure_alone(metric, source, synthetic, holdout, **settings).measurements:
            subject = found.subject[0] if len(found.subject) == 1 else found.subject
            values.setdefault(subject, found.value)
        single = list(values) == [()] or metric.family == "utility"
        return next(iter(values.values())) if single else values

    function.__name__ = function.__qualname__ = metric.name
    function.__doc__ = metric.about
    return function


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


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: _plain(metric) for name, metric in METRICS.items()},
    "closest_distances": closest_distances,
    "closest_records": closest_records,
    "mrlt": mrlt,
}
