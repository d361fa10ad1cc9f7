"""How a number depends on its own past within a session."""

import numpy as np

from synth_pipeline.algorithms.moments import pearson, series_moments
from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.base import Chart, Measurement, Output, metric, skipped
from synth_pipeline.noise import permutations
from synth_pipeline.noise.estimate import from_draws

_LONGEST_LAG = 400
_SEARCHED_ROWS = 1 << 16
_STRONG = 0.2


def _ranks(tables: Comparison, column: Column) -> np.ndarray:
    """Values in session order as centred ranks among the source's, so no outlier decides."""
    counts = tables.counts(column, "source")[:-1]
    ranks = (np.cumsum(counts, dtype=np.int32) - counts / np.float32(2)) / max(counts.sum(), 1)
    return np.append(ranks - 0.5, np.nan).astype(np.float32)[column.codes[tables.order]]


def _strongest_lags(ranks: np.ndarray, steps: np.ndarray) -> list[int]:
    """Up to two lags above 1 at which the source's autocorrelation has a strong peak or trough."""
    longest = min(_LONGEST_LAG, int(np.median(steps)) if len(steps) else 0)
    if longest < 3:
        return []
    # Sessions are laid out far enough apart that no lag reaches from one into the next.
    places = np.arange(len(steps)) + longest * np.cumsum(steps == 0)
    places = places[places < 4 * _SEARCHED_ROWS]
    series = np.zeros((2, places[-1] + 1))
    series[:, places] = np.nan_to_num(ranks[: len(places)]), ~np.isnan(ranks[: len(places)])
    size = 1 << int(series.shape[1] + longest).bit_length()
    products, pairs = np.fft.irfft(np.abs(np.fft.rfft(series, size)) ** 2)[:, : longest + 1]
    strength = (np.abs(products) / np.maximum(pairs, 30)).round(9)
    inner = strength[2:-1]
    peaks = (inner > strength[1:-2]) & (inner >= strength[3:]) & (inner > _STRONG * strength[0])
    lags = np.flatnonzero(peaks) + 2
    return sorted(lags[np.argsort(-np.abs(products[lags]).round(6), kind="stable")[:2]].tolist())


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
    searched = slice(min(tables.part(tables.order, "source").stop, _SEARCHED_ROWS))
    for column in tables.continuous:
        ranks, found, drawn = _ranks(tables, column), [], {}
        for lag in [1, *_strongest_lags(ranks[searched], steps[searched])]:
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
            drawn[f"lag {lag}"] = (real, made)
        if not found:
            yield skipped("it does not vary from row to row in the source's sessions", column.name)
            continue
        yield from sorted(found, key=lambda one: -round(one.value or 0, 9))
        real_bars, made_bars = map(list, zip(*drawn.values(), strict=True))
        yield Chart(
            "bars",
            f"{column.name}: autocorrelation",
            list(drawn),
            {"source": real_bars, "synthetic": made_bars},
            (column.name,),
            scale="signed",
        )
