"""Pearson's r from sums, against pandas."""

import numpy as np
import pandas as pd
import pytest

from synth_pipeline.algorithms import moments
from synth_pipeline.algorithms.moments import pair_moments, pearson, series_moments


def table(rows):
    """Related columns with nulls, and groups 0 and 2 of three."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, 3)).cumsum(axis=1)
    values[rng.random(values.shape) < [0, 0.1, 0.4]] = np.nan
    return pd.DataFrame(values), 2 * rng.integers(2, size=rows).astype(np.uint16)


def test_series_moments_by_group():
    values, groups = table(300)
    found = pearson(series_moments(*values[[1, 2]].to_numpy().T.copy(), groups, 3))
    expected = [values[groups == group].corr().iloc[1, 2] for group in range(3)]
    np.testing.assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize("rows", [300, 100_000], ids=["one chunk", "several"])
def test_pair_moments_on_complete_pairs_and_any_threads(rows, monkeypatch):
    monkeypatch.setattr(moments, "_CHUNK_VALUES", 1)
    values, groups = table(rows)
    codes, levels = [np.arange(rows, dtype=np.int32)] * 3, list(values.to_numpy().T.copy())
    pairs = np.column_stack(np.triu_indices(3, 1))
    sums, threaded = (pair_moments(codes, levels, pairs, groups, 3, n) for n in (1, 3))
    expected = [values[groups == group].corr().to_numpy()[*pairs.T] for group in range(3)]
    np.testing.assert_allclose(pearson(sums), expected, atol=1e-12)
    np.testing.assert_array_equal(sums, threaded)


@pytest.mark.parametrize("first", [[0.1] * 7, [0.0] * 7, [1.0, *[np.nan] * 6], [np.nan] * 7])
def test_r_is_undefined_where_a_side_does_not_vary(first):
    sums = series_moments(np.array(first), np.arange(7.0), np.zeros(7, np.uint16), 1)
    assert np.isnan(pearson(sums)).all()
