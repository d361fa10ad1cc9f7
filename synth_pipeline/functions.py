"""The plain functions that `synth_pipeline.metrics` offers."""

from collections.abc import Callable
from inspect import signature
from typing import Any

from synth_pipeline.algorithms.witness import mrlt
from synth_pipeline.closest import closest_distances, closest_records
from synth_pipeline.comparison import Comparison
from synth_pipeline.errors import InputError
from synth_pipeline.metrics.base import Metric
from synth_pipeline.metrics.registry import METRICS
from synth_pipeline.metrics.run import Result
from synth_pipeline.steps import compare_in_memory, measure, resolve_settings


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


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: _plain(metric) for name, metric in METRICS.items()},
    "closest_distances": closest_distances,
    "closest_records": closest_records,
    "mrlt": mrlt,
}
