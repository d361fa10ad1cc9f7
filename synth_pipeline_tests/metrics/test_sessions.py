"""Session metrics against plain pandas, and the faults that each is there to catch."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from synth_pipeline import InputError, evaluate, metrics
from synth_pipeline_tests.metrics import plain
from synth_pipeline_tests.samples import (
    PAGES,
    SERIES,
    START,
    VISITS,
    blockers,
    find,
    scrambled,
    series,
    visits,
)

SOURCE, FRESH = visits(250), visits(250, 1)


def test_step_changes_are_the_ks_of_differences_within_sessions():
    tables = visits(60), visits(40, 1).sample(frac=1, random_state=0).reset_index(drop=True)
    expected = {
        name: plain.ks(*(np.round(plain.gaps(table, name), 6) for table in tables))
        for name in ("load", "clicks")
    }
    assert metrics.step_changes(*tables, sessions=VISITS) == pytest.approx(expected)


def test_equal_gaps_are_equal_whatever_subtraction_leaves():
    source, synthetic = (series(200).assign(hour=np.arange(200) / 10 + at) for at in (0, 7.3))
    assert metrics.interarrival(source, synthetic, sessions=SERIES) == 0


def test_autocorrelation_is_the_gap_in_rank_correlation_with_the_row_before():
    def lag_one(table):
        before = table.groupby("visit")["load"].shift()
        return spearmanr(before, table["load"], nan_policy="omit").statistic

    tables = visits(300, longest=4), scrambled(visits(300, 1, longest=4), "load")
    found = metrics.autocorrelation(*tables, sessions=VISITS)["load"]
    assert found == pytest.approx(lag_one(tables[0]) - lag_one(tables[1]), abs=0.01)


def test_autocorrelation_finds_a_cycle_that_lag_one_misses():
    def spiky(seed, period):
        noise = np.random.default_rng(seed).normal(size=1_500)
        for at in range(period, len(noise)):
            noise[at] += 0.8 * noise[at - period]
        return series().assign(level=noise)

    def check(period):
        card = evaluate(spiky(0, 7), spiky(1, period), sessions=SERIES, families=["sessions"])
        return find(card, "autocorrelation", "level")

    assert (check(7).status, check(5).status) == ("pass", "fail")
    assert "lag 7" in check(5).message


def test_unseen_transitions_are_the_share_that_the_source_never_makes():
    synthetic = scrambled(FRESH, "page")
    known = set(plain.sequences(SOURCE, "transitions"))
    expected = np.mean([step not in known for step in plain.sequences(synthetic, "transitions")])
    found = metrics.unseen_transitions(SOURCE, synthetic, sessions=VISITS)
    assert found == {"page": pytest.approx(expected)}


def test_impossible_steps_block_below_the_tolerance_of_merely_new_ones():
    source, fresh = visits(1_500), visits(1_500, 1)
    last = ~fresh["visit"].duplicated(keep="last") & (fresh.index < len(fresh) / 2)
    two_on = dict(zip(PAGES, np.roll(PAGES, 2), strict=True))
    synthetic = fresh.assign(page=fresh["page"].mask(last, fresh["page"].map(two_on)))
    known = set(plain.sequences(source, "transitions"))
    expected = np.mean([step not in known for step in plain.sequences(synthetic, "transitions")])
    check = find(
        evaluate(source, synthetic, sessions=VISITS, families=["sessions"]),
        "unseen_transitions",
        "page",
    )
    assert (check.status, check.value) == ("fail", pytest.approx(expected))
    assert 0.05 < expected < 0.15


def test_without_a_key_a_session_is_one_combination_of_metadata():
    sessions, tables = {"metadata": ["device", "clicks"]}, (SOURCE, FRESH)
    expected = plain.ks(*(table.groupby(sessions["metadata"]).size() for table in tables))
    assert metrics.session_length(*tables, sessions=sessions) == pytest.approx(expected)


def retimed(start, pace):
    first = FRESH.groupby("visit")["at"].transform("min")
    return FRESH.assign(at=(start or first) + (FRESH["at"] - first) * pace)


FAULTS = {
    ("session_length",): FRESH.groupby("visit").head(3),
    ("interarrival",): retimed(None, 3),
    ("start_times",): retimed(START, 1),
    ("transitions", "page"): scrambled(FRESH, "page"),
    ("collapsed_transitions", "page"): FRESH.replace({"page": {"item": "cart", "cart": "item"}}),
    ("autocorrelation", "load"): scrambled(FRESH, "load"),
}


@pytest.mark.parametrize("check", FAULTS, ids=lambda check: check[0])
def test_a_fault_in_sessions_fails_its_check(check):
    assert check in blockers(
        evaluate(SOURCE, FAULTS[check], sessions=VISITS, families=["sessions"])
    )


def test_fresh_sessions_pass():
    assert blockers(evaluate(SOURCE, FRESH, sessions=VISITS, families=["sessions"])) == set()


def test_a_single_series_passes_at_another_length_and_skips_whole_sessions():
    card = evaluate(series(), series(900, 1), sessions=SERIES, topology={"draws": 2})
    assert blockers(card) == set()
    for metric in ("session_length", "start_times", "session_adversarial_auc"):
        assert find(card, metric).status == "skipped"
        assert "sessions" in find(card, metric).message


def test_a_series_whose_times_are_rounded_to_days_blocks():
    source, fresh = (
        t.assign(hour=START + pd.to_timedelta(t.hour, "h")) for t in (series(), series(seed=1))
    )
    settings = {"sessions": SERIES, "families": ["validity", "marginals", "sessions"]}
    assert blockers(evaluate(source, fresh, **settings)) == set()
    assert blockers(evaluate(source, fresh.assign(hour=fresh["hour"].dt.floor("D")), **settings))


def test_a_session_metric_needs_sessions():
    with pytest.raises(InputError, match="does not apply"):
        metrics.session_length(SOURCE, FRESH)


def test_repeated_states_is_the_difference_in_the_share_of_steps_that_stay():
    def staying(table):
        pages = table.sort_values("at", kind="stable").groupby("visit")["page"]
        return (pages.shift(0) == pages.shift(1))[pages.cumcount() > 0].mean()

    made = scrambled(FRESH, "page")
    expected = {"page": abs(staying(SOURCE) - staying(made))}
    assert expected["page"] > 0.05
    assert metrics.repeated_states(SOURCE, made, sessions=VISITS) == pytest.approx(expected)
