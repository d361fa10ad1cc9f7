"""Pairs, matrices and timestamps against pandas and SciPy."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats.contingency import association

from synth_pipeline import evaluate, metrics
from synth_pipeline_tests.metrics import plain
from synth_pipeline_tests.samples import blockers, find, people, scrambled


def matrix_score(tables, coefficient):
    pairs = combinations(tables[0], 2)
    gaps = [np.subtract(*(coefficient(t[a], t[b]) for t in tables)) for a, b in pairs]
    return np.exp(-np.linalg.norm(gaps))


@pytest.mark.parametrize("offset", [0, 1e9])
def test_correlation_compares_pearsons_r_on_complete_pairs(offset):
    tables = [t[["age", "income", "height"]] for t in (people(400), people(300, 1))]
    tables[1] = tables[1].assign(income=tables[1]["income"].mask(tables[1]["age"] > 60))
    found = metrics.correlation(*(t.assign(age=t["age"] + offset) for t in tables))
    assert found == pytest.approx(matrix_score(tables, pd.Series.corr), abs=1e-9)


@pytest.mark.parametrize(("categories", "rows"), [(3, 300), (40, 600), (130, 900), (130, 12_000)])
def test_association_compares_uncorrected_cramers_v(categories, rows):
    def draw(seed):
        first, second, third = np.random.default_rng(seed).integers(categories, size=(3, rows))
        codes = pd.DataFrame({"a": first, "b": second, "c": (first + third % 2) % categories})
        return codes.map("c{}".format)

    tables = draw(0), scrambled(draw(1), "c")
    expected = matrix_score(tables, lambda a, b: association(pd.crosstab(a, b), correction=False))
    assert metrics.association(*tables) == pytest.approx(expected, abs=1e-9)


def test_pair_is_the_tv_of_the_joint_table():
    tables = [
        t.assign(decade=(t["age"] // 10).mask(t["height"].isna()))[["region", "member", "decade"]]
        for t in (people(400), scrambled(people(300, 1), "member"))
    ]
    expected = {
        pair: plain.tv(*(t[list(pair)].fillna(-1).itertuples(index=False) for t in tables))
        for pair in combinations(tables[0], 2)
    }
    assert metrics.pair(*tables) == pytest.approx(expected, abs=1e-12)


def test_pair_bins_numbers_at_the_sources_deciles():
    source, synthetic = (t[["income", "member"]] for t in (people(400), people(300, 1)))
    synthetic = synthetic.assign(income=synthetic["income"] * 1.2)
    deciles = np.sort(source["income"])[39:-1:40]
    cells = (np.searchsorted(deciles, t["income"]) * 2 + t["member"] for t in (source, synthetic))
    assert metrics.pair(source, synthetic)["income", "member"] == pytest.approx(plain.tv(*cells))


def test_a_lost_relation_fails_its_pair_and_no_marginal():
    synthetic = scrambled(people(1_000, 1), "tall")
    card = evaluate(people(1_000), synthetic, families=["marginals", "dependence"])
    assert ("pair", "height", "tall") in blockers(card)
    assert {name[1:] for name in blockers(card)} == {("height", "tall")}


def test_matrices_need_two_columns_of_their_kind():
    tables = (t[["age", "region"]] for t in (people(100), people(100, 1)))
    card = evaluate(*tables, families=["dependence"])
    assert "two continuous" in find(card, "correlation").message
    assert "two categorical" in find(card, "association").message


@pytest.mark.parametrize("shift", ["0D", "-25000D"], ids=["after 1970", "before 1970"])
def test_hours_weekdays_and_durations(shift):
    tables = [t[["joined", "left"]] + pd.Timedelta(shift) for t in (people(300), people(200, 1))]
    tables[1].loc[::9, "left"] = pd.NaT
    for metric, part in ((metrics.time_of_day, "hour"), (metrics.weekday, "day_of_week")):
        expected = {
            name: plain.tv(*(getattr(t[name].dropna().dt, part) for t in tables))
            for name in tables[0]
        }
        assert metric(*tables) == pytest.approx(expected)
    durations = plain.ks(*(t["left"] - t["joined"] for t in tables))
    assert metrics.duration(*tables) == {("joined", "left"): pytest.approx(durations)}
