"""How a number depends on its own past within a session."""

import numpy as np

from synth_pipeline.algorithms.moments import pearson, series_moments
from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.base import Chart, Measurement, Output, Sampling, metric, skipped
from synth_pipeline.metrics.each import each
from synth_pipeline.metrics.values import source_ranks
from synth_pipeline.noise import permutations
from synth_pipeline.noise.estimate import from_draws

_LONGEST_LAG = 400
_SEARCHED_ROWS = 1 << 15
_STRONG = 0.2


def _ranks(tables: Comparison, column: Column) -> np.ndarray:
    """Values in session order as centred ranks among the source's, so no outlier decides."""
    centred = (source_ranks(tables, column, null=np.nan) - 0.5).astype(np.float32)
    return centred[column.codes[tables.order]]


def _places(steps: np.ndarray, longest: int) -> np.ndarray:
    """The first rows, laid out so that no lag reaches from one session into the next."""
    places = np.arange(len(steps)) + longest * np.cumsum(steps == 0)
    return places[places < 2 * _SEARCHED_ROWS]


def _curve(ranks: np.ndarray, steps: np.ndarray, longest: int) -> np.ndarray:
    """A quick estimate of the autocorrelation at lags 0 to `longest`, from the first rows."""
    places = _places(steps, longest)
    ranks = ranks[: len(places)]
    present = ~np.isnan(ranks)
    if not present.any():
        return np.zeros(longest + 1)
    series = np.zeros((2, places[-1] + 1))
    series[:, places] = np.where(present, ranks - ranks[present].mean(), 0), present
    size = 1 << int(series.shape[1] + longest).bit_length()
    products, pairs = np.fft.irfft(np.abs(np.fft.rfft(series, size)) ** 2)[:, : longest + 1]
    covariance = products / np.maximum(pairs, min(pairs[0], 30))
    return np.clip(covariance / max(covariance[0], 1e-9), -1, 1).round(9)


def _strongest_lags(curve: np.ndarray) -> list[int]:
    """Up to two lags above 1 with a strong peak or trough. Of equal ones, the shorter wins."""
    strength = np.abs(curve)
    inner = strength[2:-1]
    lags = (
        np.flatnonzero((inner > strength[1:-2]) & (inner >= strength[3:]) & (inner > _STRONG)) + 2
    )
    favoured = strength[lags] * (1 - 0.25 * lags / len(curve))
    return sorted(lags[np.argsort(-favoured, kind="stable")[:2]].tolist())


@metric(
    "sessions",
    label="difference in autocorrelation",
    tolerance=0.20,
    worst=2.0,
    applies=lambda settings: settings.sessions,
    cause="the order of rows is lost, or a cycle was not learned",
)
def autocorrelation(tables: Comparison) -> Output:
    """Per continuous column, the difference in rank autocorrelation within sessions, at lag 1 and
    at the source's strongest lags."""
    deal, steps = permutations(tables), tables.steps
    groups = deal.groups[tables.order]
    parts = {role: tables.part(tables.order, role) for role in tables.roles}
    firsts = {
        role: slice(p.start, min(p.stop, p.start + _SEARCHED_ROWS)) for role, p in parts.items()
    }
    usual = steps[firsts["source"]]
    longest = int(np.clip(np.median(usual) if len(usual) else 0, 2, _LONGEST_LAG))

    def compare(tables: Comparison, column: Column) -> Output:
        ranks, found = _ranks(tables, column), []
        curves = {role: _curve(ranks[own], steps[own], longest) for role, own in firsts.items()}
        lags = [1, *_strongest_lags(curves["source"])]
        for lag in lags:
            earlier = np.where(steps[lag:] >= lag, ranks[:-lag], np.float32(np.nan))
            sums = series_moments(earlier, ranks[lag:], groups[lag:], deal.group_count)
            source, synthetic = map(pearson, deal.sides(sums))
            if np.isnan(source[0]):
                continue
            real, made = float(source[0]), float(np.nan_to_num(synthetic[0]))
            # A permutation that leaves a side undefined shows that real data can do so too.
            gaps = np.nan_to_num(np.abs(source - synthetic), nan=2.0)
            detail = f"At lag {lag} it is {made:.2f}, against {real:.2f} in the source."
            if np.isnan(synthetic[0]):
                detail = f"At lag {lag} the candidate has no values that vary."
            found.append(Measurement(*from_draws(gaps), subject=(column.name,), detail=detail))
        if not found:
            yield skipped("it does not vary from row to row in the source's sessions", column.name)
            return
        yield from sorted(found, key=lambda one: -round(one.value or 0, 9))
        shown = slice(1, max(2 * lags[-1], 20) + 1)
        yield Chart(
            "lines",
            f"{column.name}: autocorrelation",
            list(range(longest + 1))[shown],
            {role: curve[shown].round(3).tolist() for role, curve in curves.items()},
            (column.name,),
            x_label="lag",
            scale="signed",
        )

    yield from each(tables, compare, tables.continuous)
    if tables.continuous:
        searched = len(_places(usual, longest))
        yield Sampling("rows searched for the strongest lags", searched, parts["source"].stop)
