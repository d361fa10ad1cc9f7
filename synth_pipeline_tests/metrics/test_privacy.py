"""The privacy metrics' numbers against a brute-force Gower search."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synth_pipeline import InputError, evaluate, metrics
from synth_pipeline_tests.metrics import plain
from synth_pipeline_tests.metrics.plain import quick
from synth_pipeline_tests.samples import customers, find, identified, people, purchases, trio

SOURCE, FRESH, HOLDOUT = (table.drop(columns=["joined", "left"]) for table in trio(people, 300))
LEAKY = pd.concat([FRESH[60:], SOURCE[:30], SOURCE[30:60].assign(age=SOURCE["age"] + 1)])


def to_others(table):
    """Each row's distance to the closest other one."""
    return (plain.gower(table, table) + np.eye(len(table))).min(axis=1)


def test_closest_records_over_every_type_and_without_ids():
    reference, queries = people(300), people(80, 1)
    queries = queries.assign(income=queries["income"] * 3, region=queries["region"].shift())
    expected = plain.gower(queries, reference)
    distances, rows = metrics.closest_records(identified(queries, 1), identified(reference))
    np.testing.assert_allclose(distances, expected.min(axis=1), atol=1e-6)
    np.testing.assert_allclose(expected[np.arange(80), rows], distances, atol=1e-6)


def test_leaving_out_a_records_own_row():
    assert not metrics.closest_distances(SOURCE, SOURCE).any()
    found = metrics.closest_distances(SOURCE, SOURCE, leave_out=True)
    np.testing.assert_allclose(found, to_others(SOURCE), atol=1e-6)


def test_leaving_out_a_records_own_entity():
    table = purchases(SOURCE[:40])
    ids, rest = table["customer_id"].to_numpy(), table.drop(columns="customer_id")
    expected = (plain.gower(rest, rest) + (ids[:, None] == ids))[::3].min(axis=1)
    distances, rows = metrics.closest_records(table[::3], table, leave_out="customer_id")
    np.testing.assert_allclose(distances, expected, atol=1e-6)
    assert (ids[rows] != ids[::3]).all()


def test_with_nothing_left_the_distance_is_one():
    table = purchases(SOURCE[:1])
    distances, rows = metrics.closest_records(table, table, leave_out="customer_id")
    assert (distances.tolist(), rows.tolist()) == ([1] * 5, [-1] * 5)


def test_queries_must_have_the_references_columns():
    with pytest.raises(InputError, match="age"):
        metrics.closest_records(FRESH.drop(columns="age"), SOURCE)


def test_dcr_score_against_the_holdout_or_the_sources_other_rows():
    made, real = (plain.gower(table, SOURCE).min(axis=1).mean() for table in (LEAKY, HOLDOUT))
    assert metrics.dcr_score(SOURCE, LEAKY, HOLDOUT) == pytest.approx(made / real, abs=1e-4)
    alone = made / to_others(SOURCE).mean()
    assert metrics.dcr_score(SOURCE, LEAKY) == pytest.approx(alone, abs=1e-4)


@pytest.mark.parametrize(
    ("synthetic", "rating"),
    [(SOURCE, "Low"), (LEAKY, "Medium"), (FRESH.assign(age=FRESH["age"] + 20), "High")],
    ids=["Low", "Medium", "High"],
)
def test_dcr_ratings(synthetic, rating):
    card = evaluate(SOURCE, synthetic, HOLDOUT, families=["privacy"])
    assert find(card, "dcr_score").figures["rating"] == rating


def test_exact_copies_are_a_share_of_the_real_records_however_often_they_repeat():
    assert metrics.exact_copies(SOURCE, LEAKY, HOLDOUT) == 0.1
    assert metrics.exact_copies(SOURCE, pd.concat([LEAKY, SOURCE[:9], FRESH])) == 0.1


@quick
@given(st.integers(0, 10**6))
def test_exact_copies_count_the_records_that_one_row_has(seed):
    source, synthetic = map(pd.DataFrame, np.random.default_rng(seed).integers(6, size=(2, 99, 3)))
    copied = source[~source.duplicated(keep=False)].merge(synthetic.drop_duplicates())
    assert metrics.exact_copies(source, synthetic) == pytest.approx(len(copied) / 99)


def test_near_copies_are_a_share_of_the_real_records():
    real = np.sort(plain.gower(SOURCE, SOURCE) + np.eye(300))
    bar = np.sort(real[:, 1] / real[:, 0])[-4]
    distances = plain.gower(SOURCE, LEAKY, SOURCE)
    mutual = distances.argmin(axis=0)[distances.argmin(axis=1)] == np.arange(300)
    near = mutual & (distances.min(axis=1) * bar * 1.001 < real[:, 0])
    assert metrics.near_copies(SOURCE, LEAKY) == pytest.approx(near.mean())


def risk(on_source, on_holdout):
    return (on_source - on_holdout) / (1 - on_holdout)


def test_singling_out_is_the_risk_of_every_synthetic_rows_predicate():
    def meets(table):
        """As [predicate, row]. With so few columns, each predicate has a condition on all."""
        met = np.ones((len(LEAKY), len(table)), bool)
        for name, made in LEAKY.items():
            ours, theirs = made.to_numpy()[:, None], table[name].to_numpy()
            if made.dtype.kind not in "if":
                met &= ours == theirs
                continue
            outward = np.where(ours > made.median(), theirs >= ours, theirs <= ours)
            met &= np.where(pd.isna(ours), pd.isna(theirs), outward)
        return met.sum(axis=1) == 1

    expected = risk(*(meets(table)[meets(LEAKY)].mean() for table in (SOURCE, HOLDOUT)))
    assert metrics.singling_out(SOURCE, LEAKY, HOLDOUT) == pytest.approx(expected)


def test_a_small_holdout_alone_shows_no_risk():
    source, fresh, holdout = people(6_000), people(6_000, 1), people(600, 2)
    assert abs(metrics.singling_out(source, fresh, holdout)) < 0.05
    assert abs(metrics.linkability(source, fresh, holdout)) < 0.01


def test_linkability_is_the_risk_that_both_halves_lead_to_one_row():
    def linked(table):
        varied = sorted(source, key=lambda name: ((source[name].value_counts() ** 2).sum(), name))
        halves = varied[::2], varied[1::2]
        rows = [
            plain.gower(*(t[half] for t in (table, leaky, source))).argmin(1) for half in halves
        ]
        return (rows[0] == rows[1]).mean()

    source, leaky, holdout = (t.dropna()[-250:] for t in (SOURCE[::-1], LEAKY, HOLDOUT))
    expected = risk(linked(source), linked(holdout))
    assert expected > 0.15
    assert metrics.linkability(source, leaky, holdout) == pytest.approx(expected)


def test_membership_is_the_true_positive_rate_at_one_percent_less_one_percent():
    members = plain.gower(SOURCE, LEAKY, SOURCE).min(axis=1) / to_others(SOURCE)
    others = np.divide(*(plain.gower(HOLDOUT, t, SOURCE).min(axis=1) for t in (LEAKY, SOURCE)))
    expected = (members < np.sort(others)[3]).mean() - 0.01
    assert metrics.membership(SOURCE, LEAKY, HOLDOUT) == pytest.approx(expected)


def test_attribute_inference_is_the_lead_of_members_over_others():
    def guessed(table):
        known = (t.drop(columns="region") for t in (table, LEAKY, SOURCE))
        return (
            LEAKY["region"].to_numpy()[plain.gower(*known).argmin(axis=1)] == table.region
        ).mean()

    found = metrics.attribute_inference(SOURCE, LEAKY, HOLDOUT, sensitive=["region"])
    assert found == {"region": pytest.approx(guessed(SOURCE) - guessed(HOLDOUT))}


def test_replayed_values_are_a_share_of_the_real_ones():
    source, synthetic = identified(SOURCE), identified(FRESH, 1)
    synthetic.loc[:29, "email"] = source["email"]
    assert metrics.replayed_values(source, pd.concat([synthetic, synthetic[:99]])) == {
        "row_id": 0,
        "email": 0.1,
    }


def test_replayed_passages_are_a_share_of_the_real_texts():
    def passages(text):
        words = text.split()
        return [tuple(words[at : at + 5]) for at in range(len(words) - 4)]

    source, synthetic = (customers(300, seed)[["plan", "note"]] for seed in (0, 1))
    synthetic.loc[:39, "note"] = source["note"].str[:45]
    holders = Counter(one for text in source["note"] for one in set(passages(text)))
    made = {one for text in synthetic["note"] for one in passages(text)}
    exposed = [any(holders[p] == 1 and p in made for p in passages(t)) for t in source["note"]]
    assert metrics.replayed_passages(source, synthetic) == {"note": np.mean(exposed)}
