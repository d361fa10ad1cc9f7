"""One score for all the marginals."""

from collections.abc import Iterable

import numpy as np

from synth_pipeline.comparison import Comparison
from synth_pipeline.errors import InputError
from synth_pipeline.metrics.base import Measurement, Output, metric
from synth_pipeline.metrics.marginals.columns import column_distances
from synth_pipeline.metrics.sessions.interarrival import gap_distances
from synth_pipeline.metrics.sessions.length import length_distances, too_few_sessions
from synth_pipeline.metrics.wording import listed
from synth_pipeline.noise.estimate import from_draws

TOLERANCE = 0.05


def _terms(tables: Comparison) -> list[tuple[str, np.ndarray]]:
    terms = [(column.name, column_distances(tables, column)) for column in tables.features]
    if tables.settings.sessions:
        lengths = length_distances(tables)
        if too_few_sessions(tables):  # it counts in the score, but says nothing of the candidate
            lengths = np.full_like(lengths, lengths[0])
        terms.append(("session_length", lengths))
    if tables.time:
        terms.append(("interarrival", gap_distances(tables)))
    return terms


def _weights(tables: Comparison, names: Iterable[str]) -> np.ndarray:
    given = tables.settings.weights
    for name in given.keys() - names:
        raise InputError(f"weights: {name!r} is not a term of the overall score.")
    weights = np.array([given.get(name, 1.0) for name in names])
    if not weights.any():
        raise InputError("weights: at least one must be above 0.")
    return weights / weights.sum()


@metric(
    "marginals",
    label="overall score",
    tolerance=TOLERANCE,
    worst=0.0,
    higher_is_better=True,
    needs=("interarrivals",),
    cause="the generator is undertrained, or was trained on other data",
)
def overall(tables: Comparison) -> Output:
    """One less the weighted mean of the columns' distances, session lengths and interarrivals."""
    names, distances = zip(*_terms(tables), strict=True)
    weighted = np.array(distances) * _weights(tables, names)[:, None]
    value, reference, noise = from_draws(weighted.sum(axis=0))
    excess = weighted[:, 0] - weighted[:, 1:].mean(axis=1)
    accepted = [
        bool({name, _metric_of(tables, name)} & set(tables.settings.accept)) for name in names
    ]
    worst = [names[at] for at in np.argsort(-excess) if excess[at] > 0.2 * excess.max() > 0]
    yield Measurement(
        1 - value,
        1 - reference,
        noise,
        tolerance=TOLERANCE + max(0.0, float(excess[accepted].sum())),
        detail=f"Most is lost in {listed(worst)}." if worst else "",
        blames=tuple(worst[:1]),
    )


def _metric_of(tables: Comparison, term: str) -> str:
    if term not in tables.columns:
        return term
    return "ks" if tables.columns[term].continuous else "tv"
