"""One score for a matrix of pairwise coefficients."""

from typing import Literal

import numpy as np

from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Chart, Measurement, Output
from synth_pipeline.metrics.dependence.joint import pair_sampling
from synth_pipeline.metrics.wording import one_value_or_none
from synth_pipeline.noise.estimate import from_draws

_DRAWN_COLUMNS = 14


def compare_matrices(
    tables: Comparison,
    pairs: np.ndarray,
    coefficients: np.ndarray,
    title: str,
    scale: Literal["linear", "signed"],
) -> Output:
    """exp(-√Σ(a-b)²) of `coefficients[side, way, pair]`, where NaN is undefined, and heatmaps."""
    names = [column.name for column in tables.features]
    lost = pairs[np.isnan(coefficients[1, 0]) & ~np.isnan(coefficients[0, 0])]
    flat = [names[at] for at in np.unique(lost) if tables.flattened(tables.features[at])]
    source, synthetic = np.nan_to_num(coefficients)
    gaps = np.abs(source - synthetic)
    value, reference, noise = from_draws(1 - np.exp(-np.sqrt(np.square(gaps).sum(axis=1))))
    ranked = np.argsort(-gaps[0].round(9), kind="stable")
    first, second = (names[at] for at in pairs[ranked[0]])
    yield Measurement(
        1 - value,
        1 - reference,
        noise,
        detail=f"It differs most for '{first}' and '{second}': {synthetic[0, ranked[0]]:.2f}, "
        f"against {source[0, ranked[0]]:.2f} in the source.",
        undefined=one_value_or_none(flat) if flat else "",
        blames=tuple(flat) or (first, second),
    )
    yield from pair_sampling(tables)

    drawn = sorted(list(dict.fromkeys(pairs[ranked].ravel().tolist()))[:_DRAWN_COLUMNS])
    series = {}
    for role, own in (("source", source[0]), ("synthetic", synthetic[0])):
        matrix = np.eye(len(names))
        matrix[pairs[:, 0], pairs[:, 1]] = matrix[pairs[:, 1], pairs[:, 0]] = own
        series[role] = matrix[np.ix_(drawn, drawn)].tolist()
    labels = [names[at] for at in drawn]
    yield Chart("grids", title, labels, series, y=labels, scale=scale)
