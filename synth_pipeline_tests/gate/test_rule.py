"""The one rule that turns a measurement into a check, and the settings that bend it."""

import pytest

from synth_pipeline import InputError, evaluate
from synth_pipeline.gate.checks import judge
from synth_pipeline.metrics.base import Measurement
from synth_pipeline.metrics.registry import METRICS
from synth_pipeline.metrics.run import Result
from synth_pipeline.settings import Settings
from synth_pipeline_tests.samples import blockers, find, having, people, scrambled

SOURCE, FRESH = people(1_000), people(1_000, 1)
OLDER = FRESH.assign(age=FRESH["age"] + 30)


def judged(metric, *measurements, **settings):
    given = Settings.parse({"source": "a.csv", "synthetic": "b.csv", **settings})
    return judge(Result(metric, list(measurements)), given)


@pytest.mark.parametrize(
    ("metric", "value", "reference", "noise", "status"),
    [
        ("ks", 0.06, 0.02, 0.001, "pass"),
        ("ks", 0.08, 0.02, 0.001, "warn"),
        ("ks", 0.12, 0.02, 0.001, "warn"),
        ("ks", 0.121, 0.02, 0.001, "fail"),
        ("ks", 0.30, 0.02, 0.15, "pass"),
        ("ks", 0.70, 0.02, 0.15, "fail"),
        ("ks", 0.00, 0.50, 0.001, "pass"),
        ("ks", 0.99, 0.50, 0.20, "skipped"),
        ("overall", 1.00, 0.90, 0.001, "pass"),
        ("overall", 0.87, 0.90, 0.001, "warn"),
        ("overall", 0.84, 0.90, 0.001, "fail"),
    ],
)
def test_failing_takes_both_noise_and_tolerance(metric, value, reference, noise, status):
    (check,) = judged(metric, Measurement(value, reference, noise))
    assert (check.status, check.value, check.reference) == (status, value, reference)
    assert (check.limit is None) == ("because" in check.message) == (status == "skipped")


def test_more_checks_widen_the_allowance_for_noise():
    def limit(columns):
        return judged("ks", *(Measurement(0, 0, 0.1, (f"c{n}",)) for n in range(columns)))[0].limit

    assert 0.23 < limit(1) < limit(10) < limit(1_000) < 0.6


def test_of_several_looks_at_one_subject_the_worst_is_kept():
    (check,) = judged("ks", Measurement(0.01), Measurement(0.5), Measurement(0.07))
    assert (check.value, check.status) == (0.5, "fail")


TOLERANCES = {
    0.0: "unreadable_values",
    0.005: "out_of_range lost_categories",
    0.001: "repeated_ids",
    0.01: "membership near_copies",
    0.02: "invented_categories fractions repeated_times changing_metadata",
    0.05: "overall attribute_inference",
    0.10: "ks tv null_rate session_length interarrival step_changes start_times time_of_day "
    "weekday duration",
    0.15: "pair transitions collapsed_transitions session_paths unseen_transitions",
    0.20: "autocorrelation",
    0.35: "adversarial_auc session_adversarial_auc",
}


@pytest.mark.parametrize("tolerance", TOLERANCES)
def test_the_documented_tolerances(tolerance):
    for name in TOLERANCES[tolerance].split():
        (check,) = judged(name, Measurement(0.5, 0.5))
        assert abs(check.limit - 0.5) == pytest.approx(tolerance, abs=1e-6), name


@pytest.mark.parametrize(
    "name", ["correlation", "association", "adversarial_accuracy", "dcr_score", "geometry_score"]
)
def test_some_metrics_only_warn_unless_given_a_threshold(name):
    metric = METRICS[name]
    worst = Measurement(metric.worst, 1.0 if metric.higher_is_better else 0.0)
    assert judged(name, worst)[0].status == "warn"
    assert judged(name, worst, thresholds={name: 0.5})[0].status == "fail"


def marginals(synthetic, **settings):
    return evaluate(SOURCE, synthetic, **{"families": ["marginals"]} | settings)


def test_a_threshold_is_absolute_and_replaces_the_rule():
    strict = marginals(FRESH, thresholds={"overall": 0.999})
    assert (blockers(strict), find(strict, "overall").limit) == ({("overall",)}, 0.999)
    assert blockers(marginals(OLDER)) == {("ks", "age"), ("overall",)}
    assert blockers(marginals(OLDER, thresholds={"ks": 0.6, "overall": 0.5})) == set()


def test_a_threshold_for_one_column_leaves_the_others_to_the_rule():
    synthetic = OLDER.assign(height=OLDER["height"] + 8)
    card = marginals(synthetic, thresholds={"ks": {"age": 0.6, "left": 0}, "overall": 0})
    assert blockers(card) == {("ks", "height"), ("ks", "left")}


def test_a_pair_takes_the_stricter_threshold_of_its_columns():
    card = marginals(FRESH, families=["dependence"], thresholds={"pair": {"age": 0.9, "tall": 0.8}})
    assert [find(card, "pair", "age", other).limit for other in ("tall", "region")] == [0.8, 0.9]


def test_no_threshold_or_acceptance_releases_an_empty_candidate():
    card = marginals(FRESH.iloc[:0], thresholds={"ks": 1, "tv": 1}, accept={"overall": "fine"})
    assert {("ks", "age"), ("overall",)} <= blockers(card)


@pytest.mark.parametrize("name", ["age", "ks"])
def test_an_accepted_difference_warns_with_its_reason(name):
    card = marginals(OLDER, accept={name: "an older cohort"})
    assert blockers(card) == set()
    assert find(card, "ks", "age").status == "warn"
    assert "an older cohort" in find(card, "ks", "age").message


def test_accepting_a_column_covers_all_that_follows_from_it_and_nothing_else():
    settings = {"families": ["validity", "marginals", "dependence", "detection"]}
    settings["accept"] = {"age": "an older cohort"}
    assert blockers(marginals(OLDER, **settings)) == set()
    failed = blockers(marginals(scrambled(OLDER, "tall"), **settings))
    assert {name[1:] for name in failed} == {("height", "tall")}


def test_a_weight_of_zero_takes_a_column_out_of_overall_only():
    assert blockers(marginals(OLDER, weights={"age": 0})) == {("ks", "age")}


def test_two_faults_are_two_findings_that_name_column_and_cause():
    synthetic = OLDER.assign(region=FRESH["region"].replace("south", "north"))
    card = marginals(synthetic, families=["validity", "marginals", "dependence"])
    failed = {one.subject[0]: one for one in card.findings if one.status == "fail"}
    assert failed.keys() == {"age", "region"}
    assert "of age is above 79" in failed["age"].message
    assert "shifted up" in find(card, "ks", "age").message
    assert all("Likely cause" in one.message and one.related for one in failed.values())
    counted = sum(1 + sum(one.related.values()) for one in card.findings)
    assert counted == len(having(card, "fail", "warn"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"thresholds": {"overal": 0.9}}, "overal.*overall"),
        ({"thresholds": {"ks": {"incme": 0.1}}}, "incme.*income"),
        ({"thresholds": {"pair": 0.1}}, "does not run"),
        ({"accept": {"regoin": "why"}}, "regoin.*region"),
        ({"families": ["sessions"]}, "none of them applies"),
        ({"target": "age", "columns": {"age": "pii"}}, "cannot be the target"),
    ],
)
def test_settings_that_would_do_nothing_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        marginals(FRESH, **settings)
