"""KS, TV and the overall score against SciPy and plain counting."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synth_pipeline import InputError, metrics
from synth_pipeline_tests.metrics import plain
from synth_pipeline_tests.samples import VISITS, people, visits

NUMBERS = st.none() | st.integers(-3, 3).map(float) | st.integers(-999, 999).map(lambda n: n / 8)
WORDS = st.sampled_from([None, "a", "b", "B", "é", "a b"])


def table(values, type=None):
    return pa.table({"x": pa.array(values, type), "beside": np.arange(len(values)) % 2})


@plain.quick
@given(st.lists(NUMBERS, min_size=20, max_size=50), st.lists(NUMBERS, min_size=1, max_size=50))
def test_ks_is_scipys_on_the_values_that_are_there(source, synthetic):
    tables = table(source, pa.float64()), table(synthetic, pa.float64())
    found = metrics.ks(*tables, columns={"x": "continuous"})["x"]
    assert found == pytest.approx(plain.ks(source, synthetic), abs=1e-12)


@plain.quick
@given(st.lists(WORDS, min_size=20, max_size=50), st.lists(WORDS, max_size=50))
def test_tv_counts_null_as_a_category(source, synthetic):
    source, synthetic = [*source, "a"], [*synthetic, "b"]
    found = metrics.tv(table(source), table(synthetic), columns={"x": "categorical"})["x"]
    assert found == pytest.approx(plain.tv(source, synthetic), abs=1e-12)


def test_ks_is_exact_on_many_near_unique_floats():
    rng = np.random.default_rng(0)
    source, synthetic = rng.normal(size=70_000).round(9), rng.normal(0.01, 1, 50_000).round(9)
    source[::11] = synthetic[::7] = np.nan
    found = metrics.ks(pd.DataFrame({"x": source}), pd.DataFrame({"x": synthetic}))
    assert found == {"x": pytest.approx(plain.ks(source, synthetic), abs=1e-12)}


def test_tv_is_exact_on_many_categories():
    rng = np.random.default_rng(0)
    source, synthetic, holdout = (
        [f"c{n}" if n % 50 else None for n in rng.integers(20_000, size=rows)]
        for rows in (30_000, 12_000, 3_000)
    )
    found = metrics.tv(*map(table, (source, synthetic, holdout)), columns={"x": "categorical"})
    assert found["x"] == pytest.approx(plain.tv(source, synthetic), abs=1e-12)


@pytest.mark.parametrize(("metric", "values"), [("ks", [1.5, 2.5]), ("tv", ["a", "b"])])
def test_values_on_one_side_only_score_one(metric, values):
    some = table([*values, None, None] * 10)
    none = table([None] * 40, some["x"].type)
    kinds = {"x": "continuous" if metric == "ks" else "categorical"}
    scores = [
        getattr(metrics, metric)(*tables, columns=kinds)["x"]
        for tables in ((some, none), (none, some), (none, none))
    ]
    assert scores == [1, 1, 0]


def test_floats_are_compared_to_twelve_digits_or_in_single_precision():
    tenths = np.arange(60) % 3 / 10 + 0.1

    def distance(values):
        return metrics.ks(table(tenths), table(values))["x"]

    assert distance(tenths * (1 + 1e-14)) == distance(tenths.astype(np.float32)) == 0
    assert distance(tenths * (1 + 1e-10)) == pytest.approx(1 / 3)


def test_overall_is_one_less_the_weighted_mean_distance():
    source, synthetic = people(300), people(200, 1)
    distances = {
        name: (plain.ks if column.dtype.kind in "ifM" else plain.tv)(column, synthetic[name])
        for name, column in source.items()
    }
    for weights in ({}, {"age": 3, "region": 0}):
        mean = np.average([*distances.values()], weights=[weights.get(n, 1) for n in distances])
        assert metrics.overall(source, synthetic, weights=weights) == pytest.approx(1 - mean)


def test_overall_with_sessions_trades_key_and_time_for_length_and_interarrival():
    tables = visits(60), visits(40, 1)
    terms = [
        *(plain.ks(*(table[name] for table in tables)) for name in ("load", "clicks")),
        *(plain.tv(*(table[name] for table in tables)) for name in ("page", "device")),
        plain.ks(*(table.groupby("visit").size() for table in tables)),
        plain.ks(*map(plain.gaps, tables)),
    ]
    assert metrics.overall(*tables, sessions=VISITS) == pytest.approx(1 - np.mean(terms))
    lighter = metrics.overall(*tables, sessions=VISITS, weights={"interarrival": 0})
    assert lighter == pytest.approx(1 - np.mean(terms[:-1]))


@pytest.mark.parametrize(
    ("weights", "message"),
    [({"aeg": 2}, "age"), ({"interarrival": 1}, "not a term"), ({"age": 0}, "above 0")],
)
def test_weights_that_mean_nothing_are_refused(weights, message):
    with pytest.raises(InputError, match=message):
        metrics.overall(people(50)[["age"]], people(50, 1)[["age"]], weights=weights)
