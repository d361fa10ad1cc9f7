"""What holds for every metric in the registry, whatever it measures."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from synth_pipeline import InputError, evaluate, metrics
from synth_pipeline.functions import measure_alone
from synth_pipeline.metrics.base import Measurement
from synth_pipeline.metrics.registry import FAMILIES, METRICS
from synth_pipeline_tests.samples import (
    VISITS,
    blockers,
    customers,
    differences,
    find,
    having,
    identified,
    people,
    trio,
    visits,
)

QUICK = {"topology": {"draws": 2, "landmarks": 16}, "compute": {"device": "cpu", "threads": 1}}
SHAPES = {
    "rows": (
        [
            identified(table, seed).assign(note=customers(200, seed)["note"])
            for seed, table in enumerate(trio(people, 200))
        ],
        {"target": "tall", "sensitive": ["region"], "rules": {"adult": "age >= 18"}},
    ),
    "sessions": (trio(visits, 60), {"sessions": VISITS, "target": "device"}),
}
WITHOUT_LSTM = [family for family in FAMILIES if family != "utility"]


def score(shape, change=lambda table: table, everywhere=False, **settings):
    """The scorecard after a change to the candidate, or to all three tables."""
    tables, own = SHAPES[shape]
    changed = [change(t) if everywhere or at == 1 else t for at, t in enumerate(tables)]
    return evaluate(*changed, **QUICK | own | settings)


good = cache(score)


def test_the_samples_run_every_metric_and_pass():
    assert {check.metric for shape in SHAPES for check in good(shape).checks} == set(METRICS)
    assert [blockers(good(shape)) for shape in SHAPES] == [set(), set()]


@pytest.mark.parametrize("name", METRICS)
def test_every_metric_is_a_documented_function(name):
    assert getattr(metrics, name).__name__ == name
    assert getattr(metrics, name).__doc__
    assert name in dir(metrics)


@pytest.mark.parametrize("shape", SHAPES)
def test_threads_change_no_check(shape):
    assert differences(score(shape, compute={"device": "cpu", "threads": 3}), good(shape)) == set()


def test_the_order_of_the_candidates_columns_changes_no_check():
    assert differences(score("rows", lambda table: table.iloc[:, ::-1]), good("rows")) == set()


def values(card):
    """The numbers that no seeded model or sample has a part in."""
    seeded = ("detection", "utility", "topology")
    exact = [c for c in card.checks if c.family not in seeded and c.metric != "linkability"]
    return {(c.metric, *sorted(c.subject)): c.value for c in exact}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("axis", [0, 1], ids=["rows", "columns"])
def test_the_order_in_all_tables_changes_no_exact_value(shape, axis):
    def reorder(table):
        return table.sample(frac=1, axis=axis, random_state=0).reset_index(drop=True)

    card = score(shape, reorder, everywhere=True, families=WITHOUT_LSTM)
    expected = values(good(shape))
    if axis == 0:  # The worst column is picked against a seeded reference.
        expected["holdout_drift",] = find(card, "holdout_drift").value
    assert values(card) == pytest.approx(expected, abs=1e-6)
    assert blockers(card) == set()


def setting(column, value):
    return lambda table: table.assign(**{column: value})


def without(column):
    return lambda table: table.drop(columns=column)


def damages(number, category):
    return {
        "no rows": lambda table: table.iloc[:0],
        "one row": lambda table: table.iloc[:1],
        "no column in common": lambda table: table.add_prefix("other "),
        "missing number": without(number),
        "missing category": without(category),
        "constant number": setting(number, 4.0),
        "constant category": lambda table: table.assign(**{category: table[category].iloc[0]}),
        "null number": setting(number, np.nan),
        "null category": setting(category, None),
        "infinite number": setting(number, np.inf),
        "huge number": lambda table: table.assign(**{number: table[number] * 1e300}),
        "text for a number": setting(number, "oops"),
    }


DAMAGE = {
    "rows": damages("income", "region")
    | {
        "missing target": without("tall"),
        "null target": setting("tall", None),
        "constant target": setting("tall", "not tall"),
        "null ids": setting("row_id", None),
        "constant ids": setting("row_id", -1),
        "null times": setting("joined", pd.NaT),
        "missing column of a rule": without("age"),
    },
    "sessions": damages("load", "page")
    | {
        "missing keys": without("visit"),
        "null keys": setting("visit", None),
        "constant keys": setting("visit", "same"),
        "a key for each row": lambda table: table.assign(visit=table.index.map("k{}".format)),
        "missing times": without("at"),
        "null times": setting("at", pd.NaT),
        "constant times": setting("at", pd.Timestamp("2024-02-01")),
        "text for times": setting("at", "soon"),
    },
}
WITH_LSTM = ("no rows", "one row", "infinite number", "null keys")


@cache
def damaged(shape, damage):
    quick = shape == "sessions" and damage not in WITH_LSTM
    return score(shape, DAMAGE[shape][damage], families=WITHOUT_LSTM if quick else None)


every_damage = pytest.mark.parametrize(
    ("shape", "damage"), [(shape, damage) for shape in DAMAGE for damage in DAMAGE[shape]]
)


def named(check):
    """A region's check always exists, but is about wherever the candidate is worst."""
    return check.metric, [] if METRICS[check.metric].picks_subject else check.subject


@every_damage
def test_damage_blocks_without_a_crash_and_loses_no_check(shape, damage):
    card = damaged(shape, damage)
    assert [check.message for check in card.checks if check.status == "error"] == []
    assert blockers(card)
    ran = card.settings["families"] or FAMILIES
    assert [named(c) for c in card.checks] == [
        named(c) for c in good(shape).checks if c.family in ran
    ]
    assert card.overall <= good(shape).overall or "ids" in damage


@pytest.mark.parametrize(
    ("shape", "damage"),
    [(shape, damage) for shape in DAMAGE for damage in DAMAGE[shape] if damage != "one row"],
)
def test_damage_is_never_a_reason_to_skip(shape, damage):
    assert having(damaged(shape, damage), "skipped") - having(good(shape), "skipped") == set()


@pytest.mark.parametrize("shape", SHAPES)
def test_no_rows_score_the_worst_and_are_one_finding(shape):
    card = damaged(shape, "no rows")
    for check in card.checks:
        if check.status != "skipped" and not METRICS[check.metric].always_defined:
            worst = None if check.family == "privacy" else METRICS[check.metric].worst
            assert (check.value, check.status) == (worst, "fail"), check
    assert [finding.metric for finding in card.findings] == ["min_rows"]


@pytest.mark.parametrize(
    ("shape", "damage", "column"),
    [
        ("rows", "missing number", "income"),
        ("rows", "missing category", "region"),
        ("rows", "null number", "income"),
        ("rows", "null category", "region"),
        ("rows", "text for a number", "income"),
        ("rows", "constant number", "income"),
        ("rows", "infinite number", "income"),
        ("sessions", "missing number", "load"),
        ("sessions", "null number", "load"),
        ("sessions", "null times", "at"),
        ("sessions", "null keys", "visit"),
    ],
)
def test_one_damaged_column_is_one_failed_finding(shape, damage, column):
    failed = [one for one in damaged(shape, damage).findings if one.status == "fail"]
    assert [one.subject for one in failed] == [[column]]
    assert failed[0].related


@pytest.mark.parametrize("damage", ["missing", "null", "constant"])
def test_a_matrix_score_is_at_its_worst_without_one_of_its_columns(damage):
    assert find(damaged("rows", f"{damage} number"), "correlation").value == 0
    assert find(damaged("rows", f"{damage} category"), "association").value == 0


ODD_SOURCES = {
    "null column": ("rows", setting("extra", np.nan), {}),
    "constant columns": ("rows", lambda table: table.assign(seven=7, word="same", yes=True), {}),
    "infinities": ("rows", lambda t: t.assign(income=t["income"].mask(t["age"] > 75, np.inf)), {}),
    "tiny numbers": ("rows", lambda table: table.assign(income=table["income"] * 1e-300), {}),
    "one number": ("rows", lambda table: table[["income"]], {}),
    "one category": ("rows", lambda table: table[["region"]], {"target": "region"}),
    "one time": ("rows", lambda table: table[["joined"]], {}),
    "20 rows": ("rows", lambda table: table.iloc[:20], {"target": "tall"}),
    "ids and one column": ("rows", lambda table: table[["row_id", "email", "age"]], {}),
    "key without time": ("sessions", without("at"), {"sessions": {"key": "visit"}}),
    "time without key": ("sessions", without("visit"), {"sessions": {"time": "at"}}),
    "metadata only": ("sessions", without("visit"), {"sessions": {"metadata": ["device"]}}),
    "key and time only": (
        "sessions",
        lambda table: table[["visit", "at"]],
        {"sessions": {"key": "visit", "time": "at"}},
    ),
    "one-row sessions": ("sessions", lambda t: t.drop_duplicates("visit"), {"sessions": VISITS}),
    "one time for all": ("sessions", setting("at", pd.Timestamp("2024")), {"sessions": VISITS}),
    "some null keys and times": (
        "sessions",
        lambda t: t.assign(visit=t["visit"].mask(t.clicks == 0), at=t["at"].mask(t.clicks == 6)),
        {"sessions": VISITS},
    ),
}


@pytest.mark.parametrize("oddity", ODD_SOURCES)
def test_fresh_data_passes_against_an_odd_source(oddity):
    shape, change, settings = ODD_SOURCES[oddity]
    card = evaluate(*map(change, SHAPES[shape][0]), **QUICK, **settings)
    assert blockers(card) == set()
    assert all("because" in check.message for check in card.checks if check.status == "skipped")


def test_a_source_too_small_to_judge_is_refused():
    with pytest.raises(InputError, match="19 rows"):
        evaluate(people(19), people(200, 1))


def crash(tables):
    yield Measurement(0.0, subject=("age",))
    raise ValueError("a real value")


@pytest.mark.parametrize(
    "measure",
    [
        crash,
        lambda tables: iter([Measurement(np.nan)]),
        lambda tables: iter([Measurement(0.0, reference=np.nan)]),
        lambda tables: iter([Measurement(0.0, noise=np.inf)]),
    ],
    ids=["exception", "NaN value", "NaN reference", "infinite noise"],
)
@pytest.mark.parametrize("name", ["ks", "correlation"])
def test_a_crash_or_nan_blocks_while_the_other_metrics_run(name, measure, monkeypatch):
    monkeypatch.setitem(METRICS, name, replace(METRICS[name], measure=measure))
    tables = SHAPES["rows"][0]
    card = evaluate(*tables, families=["marginals", "dependence"], accept={name: "on purpose"})
    assert blockers(card) == having(card, "error") == {(name,)}
    assert find(card, "tv", "region").status == find(card, "pair", "age", "tall").status == "pass"
    assert "a real value" not in str(card.to_dict())
    with pytest.raises(RuntimeError, match=name):
        measure_alone(METRICS[name], *tables)
