"""The privacy metrics' numbers against a brute-force Gower search."""

import numpy as np
import pandas as pd
import pytest

from synth_pipeline import InputError, evaluate, metrics
from synth_pipeline_tests.metrics import plain
from synth_pipeline_tests.samples import find, identified, people, purchases, trio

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


def test_exact_and_near_copies_are_shares_of_the_candidate():
    assert metrics.exact_copies(SOURCE, LEAKY, HOLDOUT) == 0.1
    bar = np.sort(to_others(SOURCE))[3]
    near = (plain.gower(LEAKY, SOURCE).min(axis=1) < bar).mean()
    assert metrics.near_copies(SOURCE, LEAKY) == pytest.approx(near)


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


def test_replayed_values_are_a_share_of_the_candidates():
    source, synthetic = identified(SOURCE), identified(FRESH, 1)
    synthetic.loc[:29, "email"] = source["email"]
    assert metrics.replayed_values(source, synthetic) == {"row_id": 0, "email": 0.1}
