"""Training on the candidate and testing on real data, for rows and for sessions."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.metrics import balanced_accuracy_score, r2_score

from synth_pipeline import evaluate, metrics
from synth_pipeline_tests.samples import (
    SERIES,
    START,
    VISITS,
    people,
    scrambled,
    series,
    trio,
    visits,
)

SOURCE, FRESH, HOLDOUT = (t[["age", "income", "height", "tall"]] for t in trio(people, 600))
CPU = {"device": "cpu", "threads": 1}


def efficacy(*tables, **settings):
    (check,) = evaluate(*tables, families=["utility"], compute=CPU, **settings).checks
    return check


@pytest.mark.parametrize(
    ("target", "model", "score"),
    [
        ("tall", LGBMClassifier(class_weight="balanced"), balanced_accuracy_score),
        ("income", LGBMRegressor(), r2_score),
    ],
)
def test_the_ratio_is_that_of_two_plain_lightgbm_models(target, model, score):
    source, fresh, holdout = (t[["age", "height", target]] for t in (SOURCE, FRESH, HOLDOUT))
    synthetic = pd.concat([fresh[:400], scrambled(fresh[400:], target)])
    model.set_params(verbosity=-1, n_jobs=1)
    real, made = (
        score(holdout[target], model.fit(t.iloc[:, :2], t[target]).predict(holdout.iloc[:, :2]))
        for t in (source, synthetic)
    )
    check = efficacy(source, synthetic, holdout, target=target)
    assert check.figures["real"] == pytest.approx(real, abs=0.01)
    assert check.value == pytest.approx(made / real, abs=0.02)


@pytest.mark.parametrize("target", ["tall", "income"])
@pytest.mark.parametrize("holdout", [HOLDOUT, None], ids=["holdout", "no holdout"])
def test_fresh_rows_pass_and_a_scrambled_target_fails(target, holdout):
    assert efficacy(SOURCE, FRESH, holdout, target=target).status == "pass"
    check = efficacy(SOURCE, scrambled(FRESH, target), holdout, target=target)
    assert check.status == "fail"
    assert check.value == (0 if target == "income" else pytest.approx(0.55, abs=0.15))


def test_a_small_candidate_is_compared_with_as_few_real_rows():
    check = efficacy(SOURCE, FRESH[:45], HOLDOUT, target="income")
    assert check.status in ("pass", "skipped")
    assert check.reference < 0.95


@pytest.mark.parametrize("side", range(3), ids=["source", "synthetic", "holdout"])
def test_a_class_on_one_side_only(side):
    tables = [SOURCE, FRESH, HOLDOUT]
    tables[side] = tables[side].assign(tall=tables[side]["tall"].mask(SOURCE.index < 12, "giant"))
    assert efficacy(*tables, target="tall").value == pytest.approx(1, abs=0.06)


def test_augmenting_trains_on_the_source_too():
    tables = SOURCE, FRESH[:100].assign(tall="not tall"), HOLDOUT
    assert metrics.tabular_efficacy(*tables, target="tall") < 0.6
    assert metrics.tabular_efficacy(*tables, target="tall", augment=True) > 0.9


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda table: scrambled(table, "tall"), "no better than chance"),
        (lambda table: table.assign(tall="all alike"), "only one value"),
        (lambda table: table[["tall"]], "no column to predict"),
    ],
)
def test_a_target_that_cannot_be_learned_is_skipped(change, reason):
    check = efficacy(*map(change, (SOURCE, FRESH, HOLDOUT)), target="tall")
    assert check.status == "skipped"
    assert reason in check.message


SESSIONS = trio(visits, 100)


def relabelled(table):
    """Each session gets a device at random."""
    first = table.drop_duplicates("visit").set_index("visit")
    return table.assign(device=table["visit"].map(scrambled(first, "device")["device"]))


def test_a_target_that_is_constant_in_a_session_is_predicted_per_session():
    source, fresh, holdout = SESSIONS
    check = efficacy(source, fresh, holdout, sessions=VISITS, target="device")
    assert (check.status, check.figures["predicted"]) == ("pass", "per session")
    assert (check.figures["chance"], check.figures["device"]) == (0.5, "cpu")
    assert check.figures["real"] > 0.9
    assert efficacy(source, relabelled(fresh), sessions=VISITS, target="device").status == "fail"


def test_the_target_is_not_among_the_lstms_inputs():
    check = efficacy(*map(relabelled, SESSIONS), sessions=VISITS, target="device")
    assert check.status == "skipped"
    assert "no better than chance" in check.message


def test_every_type_of_input_reaches_the_lstm_despite_nulls():
    def table(seed):
        rows, rng = visits(150, seed)[["visit", "at"]], np.random.default_rng(seed)
        flag, word, day, number = votes = rng.random((4, len(rows))) < 0.5
        inputs = pd.DataFrame(
            {
                "flag": pd.array(flag, "boolean"),
                "word": np.where(
                    word, "up", rng.choice(["down", f"new {seed}"], len(rows), p=[0.95, 0.05])
                ),
                "day": START + pd.to_timedelta(day * 100, "D"),
                "number": number * 1e9,
            }
        )
        return rows.join(inputs.mask(rng.random(inputs.shape) < 0.02)).assign(
            y=votes.sum(axis=0) > 2
        )

    check = efficacy(*map(table, range(3)), sessions={"key": "visit", "time": "at"}, target="y")
    assert (check.status, check.figures["predicted"]) == ("pass", "per step")
    assert check.figures["real"] > 0.92  # Any three of the four inputs give at most 0.87.


def test_a_single_series_and_its_augmentation():
    source, fresh = (t.assign(warm=t["level"] > 0) for t in (series(320), series(320, 1)))
    settings = {"sessions": SERIES, "target": "warm", "compute": CPU}
    wrong = fresh[:40].assign(warm=~fresh["warm"])
    assert metrics.lstm_efficacy(source, fresh, **settings) == pytest.approx(1, abs=0.08)
    assert metrics.lstm_efficacy(source, wrong, augment=True, **settings) > 0.7


@pytest.mark.parametrize(
    ("sessions", "target", "reason"),
    [(100, "load", "not discrete"), (12, "device", "fewer than 20 sessions")],
)
def test_the_lstm_says_why_it_skips(sessions, target, reason):
    check = efficacy(visits(sessions), visits(100, 1), sessions=VISITS, target=target)
    assert check.status == "skipped"
    assert reason in check.message


def test_a_constant_target_in_the_candidate_scores_nothing():
    synthetic = SESSIONS[1].assign(device="phone")
    check = efficacy(SESSIONS[0], synthetic, sessions=VISITS, target="device")
    assert (check.status, check.value) == ("fail", 0)
