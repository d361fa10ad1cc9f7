"""Find the few columns that add up to another. Arrays in, arrays out, with NaN for null."""

from collections.abc import Iterator

import numpy as np

from synth_pipeline.metrics.validity.learned.rule import EXCEPTIONS

_MOST_TERMS = 32  # a total of 24 hours, and room for columns that only seem to be terms
_CHANCE_GAIN = 20  # over the rows: what the luckiest of thousands of columns explains
_SMALLEST_GAIN = 0.01
_EXACT = 1e-11  # of the variance: below this it is the error of floating point
_UNEXPLAINED = 0.05  # the most of a total's variance that its terms may leave
_WILD = 10  # times the usual range outside it, a value would decide a correlation alone
_STANDARD_ERRORS = 5  # that a coefficient must lie from zero
FEWEST_ROWS, FITTED_ROWS = 30, 2_000


def spread(values: np.ndarray) -> float:
    """The width of the range that holds nearly all values."""
    values = values[np.isfinite(values)]
    return float(np.ptp(np.quantile(values, [EXCEPTIONS, 1 - EXCEPTIONS]))) if len(values) else 0.0


def usual_range(values: np.ndarray, slack: float = 0.0) -> tuple[float, float]:
    """The least and the greatest value, without the few that lie far from all the rest."""
    low, high = np.quantile(values, [EXCEPTIONS, 1 - EXCEPTIONS])
    reach = high - low + slack
    usual = values[(values >= low - reach) & (values <= high + reach)]
    return float(usual.min()), float(usual.max())


def _correlations(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of `values[column, row]` with nulls and wild values at the mean, and the share of those."""
    ordered, present = np.sort(values, axis=1), np.count_nonzero(~np.isnan(values), axis=1)
    low, high = (
        ordered[np.arange(len(values)), (share * np.maximum(present - 1, 0)).astype(int), None]
        for share in (EXCEPTIONS, 1 - EXCEPTIONS)
    )
    usual = np.abs(values - low) <= _WILD * (high - low)
    scaled = np.divide(values - low, high - low, np.zeros(values.shape), where=usual & (high > low))
    scaled -= usual * scaled.sum(axis=1, keepdims=True) / np.maximum(usual.sum(axis=1), 1)[:, None]
    scaled /= np.maximum(np.linalg.norm(scaled, axis=1, keepdims=True), 1e-300)
    return scaled @ scaled.T, 1 - usual.mean(axis=1)


def likely_terms(values: np.ndarray, allowed: np.ndarray) -> Iterator[tuple[int, list[int]]]:
    """Each target that a few others nearly add up to, with those others, by forward selection.

    `values` is [column, row], and `allowed[target, column]` covers the first columns as targets.
    """
    complete = ~np.isnan(values[: len(allowed)]).any(axis=0)
    if complete.mean() > 0.5:  # they show the small terms that filling in nulls would drown
        values = values[:, complete]
    correlations, missing = _correlations(values)
    least_gain = max(_SMALLEST_GAIN, _CHANCE_GAIN / values.shape[1])
    basis = np.empty((_MOST_TERMS, len(values)))
    for target, usable in enumerate(allowed):
        shared, left = correlations[target].copy(), correlations.diagonal().copy()
        terms: list[int] = []
        while len(terms) < _MOST_TERMS and left[target] > _EXACT:
            gains = shared**2 / np.where(usable & (left > _EXACT), left, np.inf)
            best = int((gains / left[target]).round(9).argmax())
            if gains[best] < min(least_gain, 0.2) * left[target]:
                break
            known = basis[: len(terms)]
            new = (correlations[best] - known[:, best] @ known) / np.sqrt(left[best])
            shared -= new * new[target]
            left -= new**2
            basis[len(terms)] = new
            terms.append(best)
        # Nulls were filled in, so they leave their share unexplained.
        if terms and left[target] <= _UNEXPLAINED + missing[[target, *terms]].sum():
            yield target, terms


def _least_squares(target: np.ndarray, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients and their standard errors, without the few rows that fit worst."""
    rows = np.arange(len(target))
    for _ in range(3):
        centre, scale = terms[:, rows].mean(axis=1)[:, None], terms[:, rows].std(axis=1)[:, None]
        scale[scale == 0] = 1
        scaled, wanted = (terms - centre) / scale, target - target[rows].mean()
        inverse = np.linalg.pinv(scaled[:, rows] @ scaled[:, rows].T, 1e-13, hermitian=True)
        coefficients = inverse @ (scaled[:, rows] @ wanted[rows])
        errors = np.abs(wanted - coefficients @ scaled)
        rows = np.flatnonzero(errors <= np.quantile(errors, 1 - 2 * EXCEPTIONS))
    variance = max(np.square(errors[rows]).mean(), _EXACT * wanted[rows].var(), 1e-300)
    return coefficients / scale[:, 0], np.sqrt(variance * inverse.diagonal()) / scale[:, 0]


def fit(values: np.ndarray, target: int, terms: list[int]) -> dict[int, float]:
    """The coefficient of each term that matters, from the rows without nulls."""
    while terms:
        own = values[[target, *terms]]
        own = own[:, ~np.isnan(own).any(axis=0)]
        if own.shape[1] < FEWEST_ROWS:
            terms = terms[:-1]
            continue
        coefficients, errors = _least_squares(own[0], own[1:])
        matters = np.abs(coefficients) > _STANDARD_ERRORS * errors
        if matters.all():
            return dict(zip(terms, coefficients.tolist(), strict=True))
        terms = np.array(terms)[matters].tolist()
    return {}
