"""How one column follows another some rows later."""

from collections.abc import Iterator

import numpy as np

from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.base import Measurement, Output, Sampling, metric, skipped, worst_first
from synth_pipeline.metrics.dependence.subgroups import large_categories, partners
from synth_pipeline.metrics.dependence.within import Grouping, compare_within
from synth_pipeline.metrics.derived import previous
from synth_pipeline.metrics.each import each
from synth_pipeline.metrics.sessions.series import Series, series
from synth_pipeline.noise import Estimate
from synth_pipeline.parallel import thread_map

_LONGEST_LAG = 30  # a month of days, or over a day of hours
_SEARCHED_ROWS = 20_000  # of each table, for the lag at which they differ most
_MOST_PRODUCTS = 2e9  # in that search, so that a wide table is searched at fewer lags
_MOST_PAIRS = 500
_AFTER_CATEGORY = 0.15  # the tolerance of a mean distance after a category, as for transitions


def _correlations(ranks: np.ndarray, steps: np.ndarray, longest: int) -> np.ndarray:
    """Quick estimates from `ranks[column, row]`, as [lag - 1, earlier column, later column]. Each
    is multiplied by the root of its share of the rows, so that noisy long lags do not stand out."""
    ranks, steps = ranks[:, :_SEARCHED_ROWS].astype(np.float64), steps[:_SEARCHED_ROWS]
    present = ~np.isnan(ranks)
    means = np.nansum(ranks, axis=1) / np.maximum(present.sum(axis=1), 1)
    ranks = np.where(present, ranks - means[:, None], 0)
    ranks /= np.maximum(np.linalg.norm(ranks, axis=1, keepdims=True), 1e-9)
    estimates = np.zeros((longest, len(ranks), len(ranks)))
    for lag in range(1, longest + 1):
        if (later := steps[lag:] >= lag).any():
            products = ranks[:, :-lag] @ (ranks[:, lag:] * later).T
            estimates[lag - 1] = products / np.sqrt(later.mean())
    return estimates.round(9)


def _views(own: Series, columns: list[Column]) -> dict[str, np.ndarray]:
    """Values, and their changes: in two prices, only the changes show which one leads."""
    values = np.array([own.values(column) for column in columns])
    changes = [
        own.ranks(own.changes(column)) if column.continuous else ranks
        for column, ranks in zip(columns, values, strict=True)
    ]
    return {"": values, "the change of ": np.array(changes)}


def _between_numbers(tables: Comparison, columns: list[Column]) -> Output:
    own = series(tables)
    steps, searched = own.steps, min(own.real, _SEARCHED_ROWS)
    affordable = _MOST_PRODUCTS / (searched * len(columns) ** 2)
    longest = int(np.clip(min(np.median(steps[: own.real]), affordable), 1, _LONGEST_LAG))
    views, real, made = _views(own, columns), slice(own.real), slice(own.real, None)
    source, synthetic = (
        {words: _correlations(v[:, rows], steps[rows], longest) for words, v in views.items()}
        for rows in (real, made)
    )
    pairs = np.column_stack(np.triu_indices(len(columns), 1))
    strength = np.max([np.abs(one).max(axis=0) for one in source.values()], axis=0)
    strength = np.maximum(strength, strength.T)[tuple(pairs.T)]
    chosen = pairs[np.sort(np.argsort(-strength, kind="stable")[:_MOST_PAIRS])]

    def compare(pair: np.ndarray) -> list[Measurement]:
        subject, found = tuple(columns[at].name for at in pair), []
        for words, ranks in views.items():
            for lead, follower in (pair, pair[::-1]):
                gaps = source[words][:, lead, follower] - synthetic[words][:, lead, follower]
                lag = 1 + int(np.abs(gaps).argmax())
                compared = own.compare(own.earlier(ranks[lead], lag), ranks[follower])
                estimate, theirs, ours = compared or (Estimate(0.0), 0.0, 0.0)
                first, second = (
                    f"{words * columns[at].continuous}{columns[at].name}" for at in (lead, follower)
                )
                detail = (
                    f"The correlation of {first} with {second} at lag {lag} is {theirs:z.2f}, "
                    f"against {ours:z.2f} in the source."
                )
                found.append(Measurement(*estimate, subject=subject, detail=detail, looks=longest))
        return found

    for found in thread_map(compare, chosen, tables.threads):
        yield from worst_first(found)
    yield Sampling("pairs of columns", len(chosen), len(pairs))
    yield own.sampling


def _after_category(tables: Comparison, place: int) -> Iterator[Measurement]:
    """Every other column, by the category of the row before."""
    if not (current := large_categories(tables, place, "after one where")):
        return
    codes = previous(tables, current.codes, len(current.labels))
    for within in compare_within(tables, Grouping(codes, current.labels), partners(tables, place)):
        subject = tuple(tables.features[at].name for at in sorted((place, within.place)))
        relation, *groups = within.looks(tables, subject)
        relation.tolerance = _AFTER_CATEGORY
        yield from (relation, *groups)


@metric(
    "sessions",
    label="difference in a lagged relation",
    tolerance=0.20,  # that of autocorrelation, which is the same measure within one column
    worst=2.0,
    applies=lambda settings: settings.sessions,
    cause="the columns are generated without regard to each other's past",
)
def lagged_relation(tables: Comparison) -> Output:
    """Per pair of columns, the difference in how one follows the other in a session: the rank
    correlation at the worst lag up to 30, or the distance by the category of the row before."""
    if len(tables.features) < 2 or not tables.steps[tables.part(tables.order, "source")].any():
        yield skipped("the source has no two columns in sessions of several rows")
        return
    # Two categories have an order, so they count as numbers too.
    columns = [
        column
        for column in tables.features
        if column.name not in tables.sessions.metadata
        and (column.continuous or np.count_nonzero(tables.counts(column, "source")[:-1]) == 2)
    ]
    if len(columns) > 1:
        yield from _between_numbers(tables, columns)
    changing = [
        place
        for place, column in enumerate(tables.features)
        if column.name not in tables.sessions.metadata
    ]
    yield from worst_first(each(tables, _after_category, changing))
