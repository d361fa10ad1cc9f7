"""Each fault of form is counted exactly, and fails only its own check."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from synth_pipeline import InputError, evaluate
from synth_pipeline_tests.samples import (
    SERIES,
    VISITS,
    blockers,
    find,
    having,
    identified,
    people,
    purchases,
    series,
    trio,
    visits,
)

SOURCE, FRESH, HOLDOUT = (identified(table, n) for n, table in enumerate(trio(people, 2_000)))


def validity(synthetic=FRESH, source=SOURCE, holdout=None, **settings):
    return evaluate(source, synthetic, holdout, **{"families": ["validity"]} | settings)


def overwritten(column, rows, value, table=FRESH):
    values = table[column].astype(object if isinstance(value, str) else float)
    return table.assign(**{column: values.mask(table.index < rows, value)})


@pytest.mark.parametrize(
    ("metric", "column", "value", "harmless", "harmful"),
    [
        ("unreadable_values", "age", "oops", 0, 1),
        ("unreadable_values", "member", "perhaps", 0, 1),
        ("unreadable_values", "joined", "soon", 0, 1),
        ("out_of_range", "income", np.inf, 4, 12),
        ("out_of_range", "age", -999, 4, 30),
        ("fractions", "age", 30.5, 10, 50),
        ("invented_categories", "region", "nowhere", 10, 50),
    ],
)
def test_a_share_of_bad_values(metric, column, value, harmless, harmful):
    table = FRESH.astype({column: str}) if isinstance(value, str) else FRESH
    assert blockers(validity(overwritten(column, harmless, value, table))) == set()
    card = validity(overwritten(column, harmful, value, table))
    assert blockers(card) - {("learned_rule", column)} == {(metric, column)}
    assert card.findings[0].metric == metric
    assert find(card, metric, column).value == pytest.approx(harmful / len(FRESH))


def test_a_column_that_has_nulls_may_have_a_few_more():
    assert blockers(validity(overwritten("height", 60, np.nan))) == set()
    synthetic = overwritten("height", 300, np.nan)
    card = validity(synthetic)
    assert blockers(card) == {("null_rate", "height")}
    more = synthetic["height"].isna().mean() - SOURCE["height"].isna().mean()
    assert find(card, "null_rate", "height").value == pytest.approx(more)


@pytest.mark.parametrize("column", ["height", "region"])
def test_nulls_are_a_category_that_can_be_lost(column):
    source, fresh = (
        t.assign(**{column: t[column].mask(t.index % 40 == 0)}) for t in (SOURCE, FRESH)
    )
    assert blockers(validity(fresh, source)) == set()
    check = find(validity(fresh.dropna(subset=column), source), "lost_categories", column)
    assert (check.status, check.value) == ("fail", pytest.approx(source[column].isna().mean()))
    assert "Null is" in check.message


@pytest.mark.parametrize(("repeats", "status"), [(0, "pass"), (2, "warn"), (3, "fail")])
def test_one_id_in_a_thousand_may_repeat(repeats, status):
    card = validity(FRESH.assign(row_id=FRESH["row_id"].clip(lower=FRESH["row_id"][repeats])))
    assert find(card, "repeated_ids", "row_id").status == status


def test_repeated_ids():
    card = validity(FRESH.assign(row_id=FRESH["row_id"].clip(lower=FRESH["row_id"][100])))
    assert blockers(card) == {("repeated_ids", "row_id")}
    assert find(card, "repeated_ids", "row_id").value == 0.05


def test_missing_and_extra_columns():
    assert blockers(validity(FRESH.assign(bonus=1))) == {("schema",)}
    assert ("schema", "email") in blockers(validity(FRESH.drop(columns="email")))
    assert blockers(validity(FRESH.drop(columns="email"), columns={"email": "ignore"})) == set()


@pytest.mark.parametrize(
    ("rows", "given", "fewest"),
    [(60, None, 60), (1_000, None, 100), (6_000, None, 300), (300_000, None, 10_000), (60, 7, 7)],
)
def test_min_rows(rows, given, fewest):
    source = pd.DataFrame({"x": np.arange(rows) % 3})
    cards = (validity(source[:made], source, min_rows=given) for made in (fewest, fewest - 1))
    assert [find(card, "min_rows").status for card in cards] == ["pass", "fail"]


@pytest.mark.parametrize("labels", [("usual", "rare"), (0, 1), (False, True)], ids=str)
def test_a_rare_label_cannot_vanish(labels):
    source, fresh = (t.assign(x=np.take(labels, t.index % 50 == 0)) for t in (SOURCE, FRESH))
    assert blockers(validity(fresh, source)) == set()
    card = validity(fresh.assign(x=labels[0]), source)
    assert blockers(card) == {("lost_categories", "x")}
    assert find(card, "lost_categories", "x").value == 0.02


def test_a_category_below_half_a_percent_may_be_lost():
    assert blockers(validity(FRESH, overwritten("region", 8, "island", SOURCE))) == set()


@pytest.mark.parametrize(
    ("side", "share", "name"), [("upper", 0.95, "top"), ("lower", 0.05, "bottom")]
)
def test_a_lost_tail(side, share, name):
    card = validity(FRESH.assign(income=FRESH.income.clip(**{side: FRESH.income.quantile(share)})))
    assert blockers(card) == {("lost_categories", "income")}
    assert name in find(card, "lost_categories", "income").message


@pytest.mark.parametrize("seed", range(4))
def test_a_heavy_tail_that_a_small_source_missed_is_no_fault(seed):
    rng = np.random.default_rng(seed)
    source, fresh = (pd.DataFrame({"x": rng.pareto(0.8, rows)}) for rows in (100, 5_000))
    assert blockers(validity(fresh, source)) == set()


def test_repeated_times_and_changing_metadata():
    source, fresh = visits(200), visits(200, 1)
    second = fresh.groupby("visit").cumcount() == 1
    faults = {
        ("repeated_times", "at"): fresh.assign(at=fresh["at"].mask(second, fresh["at"].shift())),
        ("changing_metadata", "device"): fresh.assign(
            device=fresh["device"].mask(
                second, np.where(fresh.device == "phone", "desktop", "phone")
            )
        ),
    }
    for name, synthetic in faults.items():
        card = validity(synthetic, source, sessions=VISITS)
        assert blockers(card) == {name}
        assert find(card, *name).value == pytest.approx(second.mean())


def test_infinite_session_times_block():
    synthetic = overwritten("hour", 75, np.inf, series(seed=1))
    card = validity(synthetic, series(), sessions=SERIES, families=["validity", "sessions"])
    assert any("hour" in name for name in blockers(card))


def test_session_times_far_outside_the_sources_range_block():
    source, fresh = visits(400), visits(400, 1)
    lost = fresh["visit"].isin(fresh["visit"].unique()[:32])
    synthetic = fresh.assign(at=fresh["at"].mask(lost, fresh["at"] - pd.Timedelta(days=19_700)))
    card = validity(synthetic, source, sessions=VISITS, families=["validity", "sessions"])
    assert any("at" in name for name in blockers(card))


def ruled(predicate, synthetic=FRESH):
    return find(validity(synthetic, rules={"mine": predicate}), "rule", "mine")


def test_one_breach_of_a_rule_fails():
    assert ruled('"left" > joined AND AGE >= 18').status == "pass"
    check = ruled("age >= 18", overwritten("age", 1, 17))
    assert (check.status, check.value) == ("fail", 1 / len(FRESH))


def test_a_rule_may_look_at_other_rows():
    source, fresh = visits(200), visits(200, 1).sample(frac=1, random_state=0, ignore_index=True)
    rules = {"mine": "clicks <> lag(clicks) OVER (PARTITION BY visit ORDER BY rowid)"}
    check = find(validity(fresh, source, rules=rules), "rule", "mine")
    assert check.value == pytest.approx((fresh.groupby("visit")["clicks"].diff() == 0).mean())


def test_null_is_no_breach():
    check = ruled("height > 0 AND height < 1000", overwritten("height", 50, np.nan))
    assert (check.status, check.value) == ("pass", 0)


def test_a_rule_that_the_source_breaks_fails_only_on_an_excess():
    check = ruled("age < 75")
    assert check.status == "pass"
    assert (check.value, check.reference) == tuple((t["age"] >= 75).mean() for t in (FRESH, SOURCE))
    assert ruled("age < 75", overwritten("age", 200, 77)).status == "fail"


def test_a_rule_may_use_pii():
    assert ruled("email LIKE '%@%'").status == "pass"
    assert ruled("email LIKE '%@%'", overwritten("email", 1, "nobody")).status == "fail"


def test_a_rule_that_cannot_be_worked_out_on_the_candidate_fails():
    assert ruled("age >= 18", FRESH.drop(columns="age")).status == "fail"
    check = ruled("email[5:16]::BIGINT > 0", overwritten("email", 1, "userMARKERMARKER"))
    assert check.status == "fail"
    assert "MARKER" not in check.message


@pytest.mark.parametrize(
    "predicate",
    ["age >", "aeg > 1", "age + 1", "", "age > 1; SELECT 1", "sum(age) > 0", "email::INT > 0"],
)
def test_bad_sql_is_an_input_error_that_quotes_no_value(predicate):
    with pytest.raises(InputError, match="mine") as caught:
        ruled(predicate)
    assert "example.org" not in str(caught.value)


@pytest.mark.parametrize("reader", ["read_csv('{}')", "read_text('{}')", "'{}'"])
def test_a_rule_cannot_read_a_file(reader, tmp_path):
    (tmp_path / "mine.csv").write_text("x\n1\n")
    with pytest.raises(InputError, match="mine"):
        ruled(f"(SELECT count(*) FROM {reader.format(tmp_path / 'mine.csv')}) > 0")


@pytest.mark.parametrize("rows", [40, len(HOLDOUT)])
def test_a_holdout_that_repeats_the_source_is_refused(rows):
    holdout = pd.concat([HOLDOUT[rows:], identified(SOURCE[:rows], 3)], ignore_index=True)
    with pytest.raises(InputError, match="holdout repeats"):
        validity(holdout=holdout)


@pytest.mark.parametrize(
    "holdout",
    [HOLDOUT[:0], HOLDOUT.drop(columns="age"), overwritten("age", 99, "oops", HOLDOUT.astype(str))],
    ids=["empty", "missing column", "text among numbers"],
)
def test_a_broken_holdout_is_refused(holdout):
    with pytest.raises(InputError, match="holdout"):
        validity(holdout=holdout)


def test_a_holdout_may_repeat_the_source_by_chance():
    source, fresh, holdout = (t[["region", "member", "age"]] for t in (SOURCE, FRESH, HOLDOUT))
    assert find(validity(fresh, source, holdout), "holdout_drift").status == "pass"


@pytest.mark.parametrize("problem", ["drift", "shared entities"])
def test_an_unsound_holdout_warns_and_privacy_goes_on_without_it(problem):
    members, strangers, others = trio(people, 200)
    holdout = purchases(others.assign(age=others["age"] + 30), 2)
    if problem == "shared entities":
        holdout = purchases(members, 2).assign(customer_id=purchases(members)["customer_id"])
    tables = purchases(strangers, 1), purchases(members)
    card, alone = (
        validity(*tables, given, families=["validity", "privacy"], sensitive=["region"])
        for given in (holdout, None)
    )
    assert blockers(card) == set()
    assert find(card, "holdout_drift").status == "warn"
    assert {("membership",), ("attribute_inference", "region")} <= having(card, "skipped")
    assert find(card, "dcr_score").value == pytest.approx(find(alone, "dcr_score").value)


def test_a_small_source_still_shows_absurd_values_and_a_cap():
    source, fresh = (
        pd.DataFrame({"x": np.random.default_rng(n).gamma(2, size=700)}) for n in (0, 1)
    )

    def failing(values):
        return blockers(evaluate(source, fresh.assign(x=values), families=["validity"]))

    assert failing(fresh["x"]) == set()
    assert failing(fresh["x"].mask(fresh.index < 7, 1e4 + fresh["x"])) == {("out_of_range", "x")}
    assert failing(fresh["x"].clip(upper=fresh["x"].quantile(0.95))) == {("lost_categories", "x")}


def test_a_rule_that_runs_out_of_memory_is_no_verdict():
    rules = {"mine": "age < (SELECT len(list(n)) FROM range(3000000) t(n))"}
    with pytest.raises(duckdb.OutOfMemoryException):
        evaluate(
            people(20),
            people(20, 1),
            families=["validity"],
            rules=rules,
            compute={"memory_limit": "20MB"},
        )
