"""A table of lower precision never blunts the source, and long codes stay apart."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from synth_pipeline import evaluate, metrics
from synth_pipeline.steps import compare_in_memory, resolve_settings
from synth_pipeline_tests.samples import blockers, find, having, people

SESSIONS = {"key": "visit", "time": "at"}
BIG = 2**60


def events(seed, start, gaps):
    rng = np.random.default_rng(seed)
    at = (start * rng.uniform(1, 1.05, (200, 1))).round() + rng.choice(gaps, (200, 6)).cumsum(1)
    visit = np.repeat(np.arange(200) + 1_000 * seed, 6)
    table = pd.DataFrame({"visit": visit, "at": at.ravel(), "load": rng.normal(size=1_200)})
    return table.sample(frac=1, random_state=seed)


@pytest.mark.parametrize(
    ("start", "gaps", "damaged"),
    [
        (1.6e9, range(1, 20), True),
        (1.6e9, range(300, 310), True),
        (1e6, [0.01, 0.02], True),
        (1e6, [0.5, 1.5], False),
        (10, [0.1, 0.2, 1 / 3], False),
        (1.6e9, [3_600, 7_200], False),
    ],
    ids=["gaps vanish", "gaps merge", "fractions vanish", "halves", "tenths", "hours"],
)
def test_single_precision_is_damage_only_where_it_merges_gaps(start, gaps, damaged):
    source, made = events(1, start, gaps), events(2, start, gaps)
    double, single = (
        metrics.interarrival(source, table, sessions=SESSIONS)
        for table in (made, made.astype({"at": "float32"}))
    )
    assert double < 0.06
    assert single > 0.4 if damaged else single == pytest.approx(double, abs=0.03)


@pytest.mark.parametrize("role", ["synthetic", "holdout"])
@pytest.mark.parametrize("kind", ["continuous", "categorical"])
def test_values_that_the_source_keeps_apart_stay_apart(kind, role):
    table = pd.DataFrame({"x": [2.0**24, 2.0**24 + 1] * 50})
    given = dict.fromkeys(("source", "synthetic", "holdout"), table)
    given |= {role: table.astype("float32"), "columns": {"x": kind}}
    tables = compare_in_memory(resolve_settings(given))
    assert tables.counts(tables.columns["x"], "source").tolist() == [50, 50, 0]
    assert tables.counts(tables.columns["x"], role).tolist() == [100, 0, 0]


def test_a_dense_column_equals_its_copy_in_single_precision():
    source = pd.DataFrame({"x": np.random.default_rng(0).normal(70, 1, 50_000)})
    assert source["x"].astype("float32").nunique() < 49_000
    assert metrics.ks(source, source.astype("float32"))["x"] == 0


FORMS = {
    "int64": lambda numbers: pa.array(numbers),
    "uint64": lambda numbers: pa.array(numbers, pa.uint64()),
    "decimal": lambda numbers: pa.array(map(Decimal, numbers), pa.decimal128(38, 0)),
    "text": lambda numbers: pa.array([f"{number}.0" for number in numbers]),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("metric", "kind"), [("tv", "categorical"), ("ks", "continuous")])
def test_long_codes_score_as_short_ones_do(form, metric, kind):
    rng = np.random.default_rng(0)
    real, made = rng.integers(0, 5, 200), rng.integers(1, 7, 200)

    def score(offset):
        source = pa.table({"x": real + offset})
        synthetic = pa.table({"x": FORMS[form]((made + offset).tolist())})
        return getattr(metrics, metric)(source, synthetic, columns={"x": kind})["x"]

    assert score(BIG) == score(0) > 0.2


def test_a_fraction_in_the_candidate_does_not_merge_the_sources_codes():
    source = pa.table({"x": [BIG, BIG + 1] * 50})
    made = pa.table({"x": [str(BIG), "0.5", str(BIG), str(BIG)] * 25})
    assert metrics.tv(source, made, columns={"x": "categorical"})["x"] == 0.5


@pytest.mark.parametrize("kind", ["categorical", "continuous"])
def test_every_family_takes_long_codes(kind):
    source, made, holdout = (people(300, n).assign(code=BIG + np.arange(300) % 3) for n in range(3))
    assert not blockers(evaluate(source, made, holdout, columns={"code": kind}))
    card = evaluate(source, made.assign(code=BIG + 1), holdout, columns={"code": kind})
    assert card.verdict == "block" and not having(card, "error") and card.to_html()


def test_rules_and_messages_have_every_digit_of_a_code():
    source = people(100).assign(code=[BIG + 1, BIG + 2] * 50)
    more = {"columns": {"code": "categorical"}, "rules": {"r": f"code <> {BIG + 3}"}}
    made = source.assign(code=[BIG + 1] * 75 + [BIG + 3] * 25)
    card = evaluate(source, made, families=["validity", "marginals"], **more)
    assert find(card, "rule", "r").value == 0.25
    assert str(BIG + 2) in find(card, "tv", "code").message
