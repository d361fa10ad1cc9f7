"""Adversarial validation against the best possible classifier, and what must not move it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from synth_pipeline import evaluate, metrics
from synth_pipeline_tests.samples import (
    VISITS,
    blockers,
    find,
    identified,
    people,
    purchases,
    scrambled,
    visits,
)

SOURCE, FRESH = people(800), people(800, 1)


def test_the_scores_are_those_of_the_best_classifier_where_it_is_known():
    rng = np.random.default_rng(0)
    source, synthetic = rng.binomial(4, 0.3, 3_000), rng.binomial(4, 0.6, 3_000)
    best = roc_auc_score(np.repeat([0, 1], 3_000), np.r_[source, synthetic])
    accuracy = ((source < 2).mean() + (synthetic >= 2).mean()) / 2
    tables = (
        pd.DataFrame({"x": x, "noise": rng.integers(500, size=3_000)}) for x in (source, synthetic)
    )
    card = evaluate(*tables, families=["detection"])
    auc = find(card, "adversarial_auc")
    assert auc.value == pytest.approx(best, abs=0.05)
    assert find(card, "adversarial_accuracy").value == pytest.approx(accuracy, abs=0.04)
    assert auc.figures["interval"][0] < auc.value < auc.figures["interval"][1]


def test_a_table_of_few_distinct_rows_is_told_apart_when_its_shares_differ():
    source, synthetic = (t[["region", "member", "tall"]] for t in (SOURCE, FRESH))
    assert metrics.adversarial_auc(source, synthetic.assign(region="west")) > 0.85


HARMLESS = {
    "a small candidate": (SOURCE, FRESH[:300]),
    "a large candidate": (SOURCE[:400], people(5_000, 1)),
    "fresh ids": (identified(SOURCE), identified(FRESH, 1)),
    "duplicate rows": (pd.concat([SOURCE[:400]] * 3), pd.concat([FRESH[:400]] * 3)),
    "duplicates in the candidate": (SOURCE, pd.concat([FRESH[:400]] * 2)),
    "a copy": (SOURCE, SOURCE),
    "rows of one entity": (purchases(SOURCE[:300]), purchases(FRESH[:300], 1)),
}


@pytest.mark.parametrize("case", HARMLESS)
def test_real_rows_stay_at_chance(case):
    assert metrics.adversarial_auc(*HARMLESS[case]) == pytest.approx(0.5, abs=0.08)


def test_it_names_the_columns_that_give_the_data_away():
    card = evaluate(SOURCE, scrambled(FRESH, "left"), families=["detection"])
    assert ("adversarial_auc",) in blockers(card)
    assert set(find(card, "adversarial_auc").blames) == {"joined", "left"}


def test_sessions_give_away_what_rows_do_not():
    source, fresh = visits(300), visits(300, 1)
    mixed = fresh.assign(
        load=fresh.groupby("device")["load"].transform(np.random.default_rng(0).permutation)
    )
    assert metrics.session_adversarial_auc(source, fresh, sessions=VISITS) == pytest.approx(
        0.5, abs=0.1
    )
    card = evaluate(source, mixed, sessions=VISITS, families=["detection"])
    assert find(card, "session_adversarial_auc").value > 0.8
    assert find(card, "session_adversarial_auc").blames[0] == "load"
    assert find(card, "adversarial_auc").status == "pass"


def test_a_finer_rounding_gives_nothing_away_but_a_smear_does():
    source, fresh = (table.assign(wind=table["age"] // 3 * 1.150779) for table in (SOURCE, FRESH))
    assert metrics.adversarial_auc(source, fresh.round({"wind": 2})) == pytest.approx(0.5, abs=0.08)
    assert metrics.adversarial_auc(source, fresh.assign(wind=fresh["wind"] + 0.4)) > 0.85
