"""Each plot as a function for notebooks. All return a matplotlib `Figure`.

They take two tables, then the columns to draw, and `holdout` and any settings by keyword.
"""

from typing import Any

from matplotlib.figure import Figure

from synth_pipeline.comparison.derived import TransitionKind
from synth_pipeline.errors import InputError, unknown
from synth_pipeline.functions import compare_for, measure_alone
from synth_pipeline.metrics.base import Chart
from synth_pipeline.metrics.dependence.pair import pair_chart
from synth_pipeline.metrics.registry import METRICS
from synth_pipeline.report.figures import draw


def _chart(
    metric: str, source: Any, synthetic: Any, *subject: str, holdout: Any = None, **settings: Any
) -> Chart:
    if metric not in METRICS:
        raise InputError(unknown("metric", metric, METRICS))
    charts = measure_alone(METRICS[metric], source, synthetic, holdout, **settings).charts
    for chart in charts:
        if not subject or chart.subject == subject:
            return chart
    drawn = ", ".join(repr(name) for chart in charts for name in chart.subject) or "none"
    raise InputError(
        f"{metric} has no plot for {' and '.join(subject) or 'these tables'}. It has: {drawn}."
    )


def plot(metric: str, source: Any, synthetic: Any, *subject: str, **settings: Any) -> Figure:
    """Any metric's first plot, or its plot of the given column."""
    return draw(_chart(metric, source, synthetic, *subject, **settings))


def histogram(source: Any, synthetic: Any, column: str, **settings: Any) -> Figure:
    """The shares of a continuous column in even bins."""
    return plot("ks", source, synthetic, column, **settings)


def density(source: Any, synthetic: Any, column: str, **settings: Any) -> Figure:
    """The smoothed distribution of a continuous column."""
    return draw(_chart("ks", source, synthetic, column, **settings), smooth=True)


def bars(source: Any, synthetic: Any, column: str, **settings: Any) -> Figure:
    """The shares of a column's commonest categories."""
    return plot("tv", source, synthetic, column, **settings)


def session_length(source: Any, synthetic: Any, **settings: Any) -> Figure:
    """The distribution of rows in a session. It needs `sessions`."""
    return plot("session_length", source, synthetic, **settings)


def interarrival(source: Any, synthetic: Any, **settings: Any) -> Figure:
    """The distribution of gaps between rows. It needs `sessions` with a `time`."""
    return plot("interarrival", source, synthetic, **settings)


def transitions(
    source: Any, synthetic: Any, state: str, kind: TransitionKind = "transitions", **settings: Any
) -> Figure:
    """The commonest transitions or paths of one of the sessions' `states`."""
    return plot(kind, source, synthetic, state, **settings)


def pair_density(
    source: Any, synthetic: Any, first: str, second: str, holdout: Any = None, **settings: Any
) -> Figure:
    """The binned density of two columns, which shows no single row."""
    tables = compare_for(METRICS["pair"], source, synthetic, holdout, **settings)
    names = [column.name for column in tables.features]
    for name in {first, second} - set(names):
        raise InputError(unknown("continuous or categorical column", name, names))
    return draw(pair_chart(tables, names.index(first), names.index(second)))


def correlation_heatmap(source: Any, synthetic: Any, **settings: Any) -> Figure:
    """Pearson's r between continuous columns."""
    return plot("correlation", source, synthetic, **settings)


def association_heatmap(source: Any, synthetic: Any, **settings: Any) -> Figure:
    """Cramér's V between categorical columns."""
    return plot("association", source, synthetic, **settings)
