"""Real records are counted: a candidate's shape neither hides a copy nor makes one up."""

import numpy as np
import pandas as pd
import pytest

from synth_pipeline import evaluate
from synth_pipeline.report.summary import headline
from synth_pipeline_tests.samples import blockers, customers, find, people, scrambled, trio

COLUMNS = ["born", "postcode", "plan", "months", "spent"]
SOURCE, FRESH, HOLDOUT = (table[COLUMNS] for table in trio(customers, 1_000))
LARGE = customers(20_000, 3)[COLUMNS]


def stacked(*tables):
    return pd.concat(tables, ignore_index=True)


def nudged(table):
    noise = np.random.default_rng(0).uniform(0.1, 1, len(table)).round(2)
    return table.assign(spent=table["spent"] + noise, born=table["born"] + pd.Timedelta(days=1))


LEAKS = {
    "in a large candidate": stacked(LARGE, SOURCE[:30]),
    "near, in a large candidate": stacked(LARGE, nudged(SOURCE[:60])),
    "in a candidate written twice": stacked(FRESH, FRESH, SOURCE[:30]),
    "a few records, many times": stacked(FRESH, *[SOURCE[:12]] * 80),
    "every record, five times with noise": nudged(stacked(*[SOURCE] * 5)),
    "a small candidate of nothing else": nudged(SOURCE[:50]),
    "both real tables": nudged(stacked(SOURCE, HOLDOUT)),
    "two numbers kept, a little rounded": FRESH.assign(
        born=SOURCE["born"], spent=SOURCE["spent"] + 0.001
    ),
    "birth date and postcode kept": FRESH.assign(**SOURCE[["born", "postcode"]]),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_copies_are_found(leak, leaks):
    assert leaks(SOURCE, LEAKS[leak], HOLDOUT)


def test_a_small_candidate_is_not_lost_in_a_large_source(leaks):
    source, holdout = people(60_000), people(2_000, 2)
    copies = source[:40].assign(income=lambda table: table["income"] + 0.5, height=np.nan)
    assert leaks(source, people(2_000, 1), holdout) == set()
    assert leaks(
        source, stacked(people(2_000, 1), copies.assign(height=source["height"] + 0.01)), holdout
    )


def test_one_persons_many_rows_are_found(leaks):
    source, fresh, holdout = (
        table.assign(
            customer_id=table.index // 8 + 1_000 * seed,
            email=[f"p{seed}.{n // 8}@example.org" for n in table.index],
        )
        for seed, table in enumerate((SOURCE, FRESH, HOLDOUT))
    )
    assert leaks(source, stacked(fresh, source[:8].assign(customer_id=9_999)), holdout)


def test_the_key_of_people_with_many_rows_is_found(leaks):
    def orders(owners, seed):
        person = (np.random.default_rng(seed).random(1_000) ** 3 * 400).astype(int)
        own = owners[["born", "postcode"]].iloc[person].reset_index(drop=True)
        return people(1_000, seed).assign(customer_id=person + 1_000 * seed, **own)

    source, fresh, holdout = map(orders, (SOURCE, FRESH, HOLDOUT), range(3))
    assert leaks(source, fresh, holdout) == set()
    assert ("rare_copies",) in leaks(source, orders(SOURCE, 1), holdout)


def test_sticking_to_the_holdout_is_a_leak():
    card = evaluate(SOURCE, nudged(HOLDOUT), HOLDOUT, families=["privacy"])
    assert "of the holdout" in find(card, "near_copies").message
    assert ("near_copies",) in blockers(card)


HONEST = {
    "large": LARGE,
    "one group only": LARGE[(LARGE["plan"] == "plus") & (LARGE["months"] < 9)],
    "written ten times": stacked(*[FRESH] * 10),
    "clipped": FRESH.assign(spent=(FRESH["spent"] * 9).clip(upper=SOURCE["spent"].max())),
    "real values, drawn column by column": scrambled(SOURCE, *COLUMNS),
}


@pytest.mark.parametrize("candidate", HONEST)
def test_a_candidate_that_knows_no_record_is_not_accused(candidate, leaks):
    assert leaks(SOURCE, HONEST[candidate], HOLDOUT) == set()


def test_reusing_real_numbers_makes_no_copies_in_a_narrow_table():
    source = SOURCE[["plan", "spent"]].assign(gross=SOURCE["spent"] * 1.2)
    assert blockers(evaluate(source, scrambled(source, "plan"), families=["privacy"])) == set()
    assert blockers(evaluate(source, source, families=["privacy"]))


def test_keeping_away_from_the_source_is_not_sticking_to_the_holdout():
    source, holdout, large = (table[["postcode", "months"]] for table in (SOURCE, HOLDOUT, LARGE))
    new = large[~large.apply(tuple, axis=1).isin(source.apply(tuple, axis=1))][:3_000]
    assert blockers(evaluate(source, new, holdout, families=["privacy"])) == set()


def test_a_holdout_from_after_a_small_price_rise_is_not_used():
    card = evaluate(
        SOURCE, FRESH, HOLDOUT.assign(months=HOLDOUT["months"] + 0.5), families=["validity"]
    )
    assert find(card, "holdout_drift").status == "warn"


def statement(synthetic, holdout=HOLDOUT, **settings):
    card = evaluate(SOURCE, synthetic, holdout, families=["privacy"], **settings)
    assert card.verdict == "pass"
    return headline(card)


def test_the_headline_says_which_attacks_did_not_run():
    assert statement(FRESH).endswith("These attacks found no leak.")
    assert statement(FRESH, None).endswith("Not run: membership, singling_out, linkability.")
    assert "'postcode'" in statement(FRESH, public=["postcode"])


def test_a_loosened_limit_is_not_called_no_leak():
    synthetic = stacked(FRESH, SOURCE[:12])
    limits = {"exact_copies": 0.5, "rare_copies": 0.5}
    assert "no leak" not in statement(synthetic, thresholds=limits)
    assert "loosened for exact_copies" in statement(synthetic, thresholds=limits)
    assert "found no leak" in statement(FRESH, thresholds=limits)


def test_a_warning_is_not_called_no_leak():
    said = statement(stacked(*[SOURCE[:1]] * 900, FRESH[:100]), None)
    assert "no leak" not in said
    assert "dcr_score" in said


def test_a_skipped_search_is_not_hidden_by_one_that_passes():
    source, fresh = (t.assign(order_id=np.arange(1_000) + 5_000_000) for t in (SOURCE, FRESH))
    card = evaluate(source, fresh, families=["privacy"])
    assert find(card, "replayed_values", "order_id").status == "skipped"
    assert "replayed_values ('order_id')" in headline(card)


def test_damage_blocks_as_not_measured_and_not_as_a_leak():
    card = evaluate(
        SOURCE, FRESH.drop(columns="spent"), HOLDOUT, families=["privacy"], sensitive="plan"
    )
    failed = [check for check in card.checks if check.status == "fail"]
    assert len(failed) == 7
    assert all(c.value is None and "could not be measured" in c.message for c in failed)
