"""A column's relation to the calendar and the step, lagged relations, and volatility."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synth_pipeline import evaluate, metrics
from synth_pipeline.metrics.sessions.volatility import recent_mean
from synth_pipeline_tests.metrics import plain
from synth_pipeline_tests.samples import START, blockers, find

DAYS = {"key": "shop", "time": "day"}
SEEDS = st.integers(0, 10**6)
few = settings(plain.quick, max_examples=8)


def shops(seed, busy=(5, 6), growth=1.0, lag=3, stormy=True, restocks=True, days=40):
    """150 shops, each opened on another day. Every column has one relation to time."""
    rng, shape = np.random.default_rng([30, seed]), (150, days)
    dates = START + pd.to_timedelta(
        (rng.integers(70, size=(150, 1)) + np.arange(days)).ravel(), "D"
    )
    adverts, order = rng.normal(size=shape), rng.choice(["none", "small", "large"], shape)
    storms = np.repeat(rng.choice([0.3, 2.0], (150, days // 8)), 8, axis=1)
    ordered = np.roll(order, 1, axis=1) if restocks else rng.permuted(order, axis=1)
    columns = {
        "sales": 3 * np.isin(dates.day_of_week, busy).reshape(shape) + rng.normal(size=shape),
        "fame": np.linspace(-1, 1, days) * growth + rng.normal(0, 1.5, shape),
        "adverts": adverts,
        "visits": np.roll(adverts, lag, axis=1) + rng.normal(size=shape),
        "returns": rng.normal(size=shape) * (storms if stormy else rng.permuted(storms, axis=1)),
        "order": order,
        "stock": 2 * (ordered == "large") + rng.normal(size=shape),
    }
    index = {"shop": np.repeat(np.arange(150) + 1_000 * seed, days), "day": dates}
    return pd.DataFrame(index | {name: values.ravel() for name, values in columns.items()})


def judged(synthetic):
    return evaluate(shops(0), synthetic, sessions=DAYS, families=["dependence", "sessions"])


def test_fresh_shops_pass():
    assert blockers(judged(shops(1))) == set()


@pytest.mark.parametrize(
    ("fault", "check", "words"),
    [
        ({"busy": (0, 6)}, ("calendar_relation", "day", "sales"), "with day on a"),
        ({"growth": -1.0}, ("step_relation", "fame"), "step"),
        ({"lag": 5}, ("lagged_relation", "adverts", "visits"), "at lag"),
        ({"restocks": False}, ("lagged_relation", "order", "stock"), "order is 'large'"),
        ({"stormy": False}, ("volatility", "returns"), "in the source"),
    ],
)
def test_each_fault_of_time_fails_its_own_check(fault, check, words):
    card = judged(shops(1, **fault))
    assert check in blockers(card) and all(check[-1] in failed for failed in blockers(card))
    assert words in find(card, *check).message


def test_a_daily_pattern_needs_no_sessions():
    def calls(seed, night):
        rng = np.random.default_rng(seed)
        at = START + pd.to_timedelta(rng.integers(90 * 86_400, size=3_000), "s")
        return pd.DataFrame({"at": at, "urgent": rng.random(3_000) < 0.2 + 0.6 * night(at.hour)})

    source = calls(0, lambda hour: hour < 6)
    for night, status in ((lambda hour: hour < 6, "pass"), (lambda hour: hour >= 18, "fail")):
        card = evaluate(source, calls(1, night), families=["dependence"])
        assert find(card, "calendar_relation", "at", "urgent").status == status


@few
@given(seed=SEEDS)
def test_the_relation_to_the_step_agrees_with_pandas(seed):
    rng = np.random.default_rng(seed)
    index = pd.DataFrame({"shop": np.repeat(np.arange(60), 5), "day": np.tile(np.arange(5), 60)})
    tables = [index.assign(x=rng.choice(list("abc"), 300)) for _ in range(2)]
    source, synthetic = (pd.crosstab(t["day"], t["x"], normalize="index") for t in tables)
    gaps = source - synthetic
    expected = (gaps - gaps.mean()).abs().sum(axis=1).mean() / 2
    assert metrics.step_relation(*tables, sessions=DAYS)["x"] == pytest.approx(expected)


def test_a_shift_of_the_whole_column_is_no_relation():
    fresh = shops(1)
    card = judged(fresh.assign(adverts=fresh["adverts"] + 0.3))
    check = find(card, "calendar_relation", "day", "adverts")
    assert check.status == "pass" and find(card, "step_relation", "adverts").status == "pass"


def source_ranks(source, values):
    known = np.sort(source.dropna())
    ranks = (np.searchsorted(known, values) + np.searchsorted(known, values, "right")) / 2
    return pd.Series(ranks / len(known) - 0.5).where(values.notna())


@few
@given(seed=SEEDS, lag=st.integers(1, 12))
def test_a_lagged_relation_agrees_with_pandas(seed, lag):
    tables = [shops(seed, lag=lag), shops(seed + 1, lag=0)]
    tables = [table[["shop", "day", "adverts", "visits"]] for table in tables]

    def correlation(table, view):
        lead, follower = (
            source_ranks(view(tables[0], name), view(table, name)) for name in ("adverts", "visits")
        )
        return lead.groupby(table["shop"]).shift(lag).corr(follower)

    views = (lambda t, name: t[name], lambda t, name: t.groupby("shop")[name].diff())
    tables[1] = tables[1].assign(visits=np.random.default_rng(seed).normal(0, 1.4, 6_000))
    expected = max(abs(correlation(tables[0], v) - correlation(tables[1], v)) for v in views)
    found = metrics.lagged_relation(*tables, sessions=DAYS)["adverts", "visits"]
    assert found == pytest.approx(expected, abs=1e-3)


@few
@given(seed=SEEDS)
def test_volatility_agrees_with_pandas(seed):
    tables = [shops(seed + n, stormy=not n)[["shop", "day", "returns"]] for n in (0, 1)]

    def correlation(table, view, window):
        sizes = source_ranks(view(tables[0]), view(table)).abs()
        before = sizes.groupby(table["shop"]).transform(
            lambda own: own.shift().rolling(window, min_periods=1).mean()
        )
        return before.corr(sizes)

    expected = max(
        abs(correlation(tables[0], view, window) - correlation(tables[1], view, window))
        for view in (lambda t: t["returns"], lambda t: t.groupby("shop")["returns"].diff())
        for window in (1, 20)
    )
    assert metrics.volatility(*tables, sessions=DAYS)["returns"] == pytest.approx(
        expected, abs=1e-3
    )


def test_a_recent_mean_stays_in_its_session_and_skips_nulls():
    values, steps = np.array([1, np.nan, 3, 5, 7, 9.0]), np.array([0, 1, 2, 3, 0, 1])
    np.testing.assert_equal(recent_mean(values, steps, 2), [np.nan, 1, 1, 3, np.nan, 7])


def test_one_price_series_whose_storms_are_lost():
    def prices(seed, stormy):
        rng = np.random.default_rng(seed)
        storms = np.repeat(rng.choice([0.5, 2.0], 150), 40)
        moves = rng.normal(size=6_000) * (storms if stormy else rng.permutation(storms))
        return pd.DataFrame({"day": np.arange(6_000), "price": 500 + moves.cumsum()})

    for stormy, status in ((True, "pass"), (False, "fail")):
        tables = prices(0, True), prices(1, stormy)
        card = evaluate(*tables, sessions={"time": "day"}, families=["sessions"])
        assert find(card, "volatility", "price").status == status


def test_a_duration_that_no_longer_follows_the_distance():
    def trips(seed, related=True):
        rng = np.random.default_rng(seed)
        start = START + pd.to_timedelta(rng.integers(10**7, size=2_000), "s")
        miles = rng.gamma(2, 2, 2_000)
        seconds = (miles if related else rng.permutation(miles)) * rng.uniform(100, 300, 2_000)
        end = start + pd.to_timedelta(seconds.round(), "s")
        return pd.DataFrame({"start": start, "end": end, "miles": miles})

    assert blockers(evaluate(trips(0), trips(1), families=["dependence"])) == set()
    card = evaluate(trips(0), trips(1, related=False), families=["dependence"])
    assert blockers(card) == {("duration_relation", "start", "end", "miles")}


def test_categories_outside_their_period():
    def with_brand(table, shift):
        return table.assign(brand=((table["day"] - START).dt.days // 28 + shift).map("b{}".format))

    source, fresh = with_brand(shops(0), 0), shops(1)
    synthetic = with_brand(fresh, 0)
    synthetic["brand"] = synthetic["brand"].replace({"b1": "b2", "b2": "b1"})
    card = evaluate(source, synthetic, sessions=DAYS, families=["dependence"])
    assert blockers(card) == {
        ("unseen_combinations", "brand", "day"),
        ("calendar_relation", "day", "brand"),
    }


def test_a_handful_of_consecutive_values_shows_no_volatility():
    source, fresh = (
        t.assign(returns=t["returns"].where(t.index < 4)) for t in (shops(0), shops(1))
    )
    assert metrics.volatility(source, fresh, sessions=DAYS)["returns"] is None
