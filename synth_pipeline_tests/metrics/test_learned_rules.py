"""Rules are learned from the source alone, count their breaches exactly, and spare fresh data."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synth_pipeline import InputError, evaluate, metrics
from synth_pipeline.metrics.shares import excess_by_row_or_entity
from synth_pipeline.metrics.validity.learned.learn import learn_rules
from synth_pipeline.noise import compare_shares
from synth_pipeline.steps import compare_in_memory, resolve_settings
from synth_pipeline_tests.metrics import plain
from synth_pipeline_tests.samples import START, blockers, find, having, people, scrambled

ROWS = 3_000
CASES = {"key": "case", "time": "at", "states": ["stage"]}


def orders(seed, rows=ROWS):
    """A rule of every kind that needs no sessions."""
    rng = np.random.default_rng([10, seed])
    units, price = rng.integers(1, 12, rows), rng.gamma(2, 9, rows).round(2)
    net, shipping = (units * price).round(2), rng.gamma(2, 4, rows).round(2)
    town, customer = rng.integers(150, size=rows), rng.integers(600, size=rows)
    placed = START + pd.to_timedelta(rng.integers(200 * 86_400, size=rows), "s")
    minutes, paid = rng.integers(5, 900, rows), rng.choice(["cash", "card", "voucher"], rows)
    sent, score = rng.random(rows) < 0.8, rng.normal(50, 15, rows)
    gift, urgent = rng.random((2, rows)) < 0.5
    return pd.DataFrame(
        {
            "customer_id": customer + 10_000 * seed,
            "tier": rng.choice(["gold", "plain"], 600)[customer],
            "units": units,
            "price": price,
            "net": net,
            "shipping": shipping,
            "gross": (net + shipping).round(2),
            "returned": rng.binomial(units, 0.5),
            "town": [f"town {number}" for number in town],
            "county": [f"county {number % 9}" for number in town],
            "placed": placed,
            "packed": placed + pd.to_timedelta(minutes, "min"),
            "minutes": minutes,
            "weekday": placed.day_name(),
            "paid": paid,
            "tip": rng.gamma(2, 2, rows).round(2) * (paid != "cash"),
            "carrier": np.where(sent, rng.choice(["post", "van"], rows), None),
            "weight": np.where(sent, rng.normal(size=rows), np.nan),
            "score": score,
            "grade": np.where(score > 60, "high", np.where(score > 35, "middle", "low")),
            "gift": gift,
            "urgent": urgent,
            "wrapped": gift ^ urgent,
        }
    )


def cases(seed, count=500):
    """Sessions that open, are worked on and close, with a meter that runs and a fixed owner."""
    rng = np.random.default_rng([11, seed])
    lengths = rng.integers(3, 9, count)
    case = np.repeat(np.arange(count), lengths)
    step = np.arange(len(case)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    work = rng.choice(["call", "visit"], len(case))
    return pd.DataFrame(
        {
            "case": case + 10_000 * seed,
            "at": START + pd.to_timedelta(rng.integers(9_000, size=count)[case] + step, "h"),
            "stage": np.where(step == 0, "open", np.where(step == lengths[case] - 1, "done", work)),
            "meter": pd.Series(rng.gamma(2, 5, len(case))).groupby(case).cumsum(),
            "owner": rng.choice(list("abcde"), count)[case],
        }
    )


SOURCE, FRESH = orders(0), orders(1)
SOME = np.random.default_rng(0).random(ROWS) < 0.08


def rules_of(source, synthetic=None, **given):
    tables = {"source": source, "synthetic": source if synthetic is None else synthetic}
    learned = learn_rules(compare_in_memory(resolve_settings(tables | given)))
    return {one.rule.name: one.rule.predicate for one in learned.rules}


def validity(synthetic, source=SOURCE, **given):
    return evaluate(source, synthetic, **{"families": ["validity"]} | given)


def changed(column, values, table=FRESH, rows=SOME):
    return table.assign(**{column: table[column].mask(rows, values)})


@cache
def learned():
    return rules_of(SOURCE)


def test_fresh_rows_break_nothing():
    card = validity(FRESH)
    assert having(card, "fail", "warn", "error") == set()
    assert max(c.value for c in card.checks if c.metric == "learned_rule") < 0.003


# The column, its new values, the check's subject, and the plain test of a broken row.
FAULTS = {
    "negative": ("tip", -1.0, ["tip"], lambda t: t.tip < 0),
    "floor": ("units", 0, ["units"], lambda t: t.units < 1),
    "ceiling": ("units", 12, ["units"], lambda t: t.units > 11),
    "null": ("paid", None, ["paid"], lambda t: t.paid.isna()),
    "null together": (
        "weight",
        np.nan,
        ["carrier", "weight"],
        lambda t: t.weight.isna() != t.carrier.isna(),
    ),
    "zero for a category": (
        "tip",
        2.5,
        ["paid", "tip"],
        lambda t: (t.paid == "cash") & (t.tip > 0),
    ),
    "order": ("returned", FRESH.units + 1, ["units", "returned"], lambda t: t.returned > t.units),
    "order of times": (
        "packed",
        FRESH.placed - pd.Timedelta("1s"),
        ["placed", "packed"],
        lambda t: t.packed < t.placed,
    ),
    "sum": (
        "gross",
        FRESH.gross + 0.05,
        ["net", "shipping", "gross"],
        lambda t: (t.gross - t.net - t.shipping).abs() > 0.02,
    ),
    "product": (
        "price",
        FRESH.price + 0.05,
        ["units", "price", "net"],
        lambda t: (t.net - t.units * t.price).abs() > 0.02,
    ),
    "duration": (
        "minutes",
        FRESH.minutes + 2,
        ["placed", "packed", "minutes"],
        lambda t: (t.packed - t.placed).dt.total_seconds() != 60 * t.minutes,
    ),
    "lookup": (
        "county",
        "county 0",
        ["town", "county"],
        lambda t: t.town.str[5:].astype(int) % 9 != t.county.str[7:].astype(int),
    ),
    "lookup of two": (
        "wrapped",
        True,
        ["gift", "urgent", "wrapped"],
        lambda t: t.wrapped != t.gift ^ t.urgent,
    ),
    "calendar": (
        "weekday",
        "Monday",
        ["placed", "weekday"],
        lambda t: t.weekday != t.placed.dt.day_name(),
    ),
    "ranges": ("grade", "high", ["score", "grade"], lambda t: (t.grade == "high") & (t.score < 60)),
    "constant for an id": (
        "tier",
        "gold",
        ["tier"],
        lambda t: t.groupby("customer_id").tier.transform(
            lambda own: 1 - own.value_counts(normalize=True).max()
        ),
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_kind_of_breach_is_counted_and_blocks(fault):
    column, values, subject, is_broken = FAULTS[fault]
    synthetic = changed(column, values)
    check = find(validity(synthetic), "learned_rule", *subject)
    assert check.status == "fail"
    assert check.value == pytest.approx(is_broken(synthetic).astype(float).mean(), abs=0.002)


@pytest.mark.parametrize(("rows", "status"), [(0, "pass"), (100, "warn"), (250, "fail")])
def test_a_rule_warns_beyond_chance_and_fails_at_one_percent(rows, status):
    source, fresh = (people(20_000, seed)[["income"]] for seed in (0, 1))
    card = validity(changed("income", -5.0, fresh, fresh.index < rows), source)
    assert find(card, "learned_rule", "income").status == status


def test_the_limit_is_wider_for_a_small_source():
    small, large = (validity(FRESH, orders(0, rows)[:rows]) for rows in (300, 20_000))
    limits = [find(card, "learned_rule", "net").limit for card in (small, large)]
    assert limits[0] > 0.03 and limits[1] == pytest.approx(0.01)


def test_a_rule_that_a_few_real_rows_break_still_holds():
    dirty = changed("gross", 1e6, SOURCE, SOURCE.index % 300 == 0)
    subject = ("learned_rule", "net", "shipping", "gross")
    assert find(validity(FRESH, dirty), *subject).status == "pass"
    check = find(validity(changed("gross", 1.0), dirty), *subject)
    assert check.status == "fail" and 0 < check.reference < 0.01


def test_a_total_with_an_unlisted_fee_stays_in_a_band():
    def with_fee(table):
        fee = np.random.default_rng(len(table)).choice([0.5, 1, 3], len(table))
        return table[["net", "shipping"]].assign(gross=table["gross"] + fee)

    source, fresh = with_fee(SOURCE), with_fee(FRESH)
    assert blockers(validity(fresh, source)) == set()
    card = validity(changed("gross", fresh["gross"] + 6, fresh), source)
    assert find(card, "learned_rule", "net", "shipping", "gross").value == SOME.mean()


def test_lost_rounding_and_formats_only_warn():
    source, fresh = (
        t[["tip"]].assign(fee=5 * t["minutes"], card=[f"AB-{n:06}" for n in t.index + 9_000 * seed])
        for seed, t in enumerate((SOURCE, FRESH))
    )
    card = validity(fresh.assign(tip=fresh.tip * 1.0123, fee=fresh.fee.clip(50, 4000) + 1), source)
    assert {("learned_rule", "tip"), ("learned_rule", "fee")} <= having(card, "warn")
    card = validity(fresh.assign(card=fresh["card"].str[3:]), source)
    assert (having(card, "warn"), blockers(card)) == ({("learned_rule", "card")}, set())


def test_single_precision_breaks_no_rule():
    single = FRESH.astype(dict.fromkeys(FRESH.select_dtypes("float"), "float32"))
    assert having(validity(single), "fail", "warn") == set()


@pytest.mark.parametrize(
    "synthetic",
    [FRESH[:0], FRESH.astype({"net": "float32"}), scrambled(FRESH, *FRESH), FRESH[["units"]]],
    ids=["empty", "single precision", "scrambled", "one column"],
)
def test_the_candidate_has_no_say_in_the_rules(synthetic):
    assert rules_of(SOURCE, synthetic) == learned()


def test_the_order_of_the_source_has_no_say_in_the_rules():
    assert rules_of(SOURCE.sample(frac=1, random_state=0).iloc[:, ::-1]) == learned()


def test_of_rules_that_imply_one_another_one_is_kept():
    rng = np.random.default_rng(0)
    low, middle, high = np.sort(rng.normal(size=(3, ROWS)), axis=0)
    town = rng.integers(40, size=ROWS)
    names = rules_of(
        pd.DataFrame({"low": low, "middle": middle, "high": high}).assign(
            town="town " + town.astype(str),
            county="county " + (town // 4).astype(str),
            north=town < 20,
        )
    )
    assert {name for name in names if "never" not in name} == {
        "low is at most middle",
        "middle is at most high",
        "town determines county",
        "county determines north",
    }
    assert sum("follows from" in name for name in learned()) == 3


@settings(plain.quick, max_examples=10)
@given(seed=st.integers(0, 10**6), rows=st.integers(200, 1_500), width=st.integers(2, 400))
def test_unrelated_columns_have_no_rule_between_them(seed, rows, width):
    rng = np.random.default_rng(seed)
    source = pd.DataFrame(
        {
            "near unique": rng.integers(rows, size=rows) * 1.5,
            "many": rng.integers(width, size=rows).astype(str) + " x",
            "skewed": rng.random(rows) < 0.03,
            "small": rng.normal(5, 1, rows),
            "large": rng.normal(500, 1, rows),
            "sparse": rng.poisson(0.1, rows),
        }
    )
    values = metrics.learned_rule(source, source, columns={"many": "categorical"})
    assert [subject for subject in values if isinstance(subject, tuple)] == []


@settings(plain.quick, max_examples=10)
@given(seed=st.integers(0, 10**6), signs=st.lists(st.sampled_from([1, -1]), min_size=2, max_size=8))
def test_any_sum_is_found(seed, signs):
    rng = np.random.default_rng(seed)
    parts = rng.gamma(2, rng.uniform(2, 50, len(signs) + 2), (2_000, len(signs) + 2)).round(2)
    table = pd.DataFrame(parts).add_prefix("x").assign(total=(parts[:, 2:] @ signs).round(2))
    fresh = table[1_000:].assign(total=table["total"] + (table.index % 10 == 0))
    values = metrics.learned_rule(table[:1_000], fresh)
    assert values[tuple(table.columns[2:])] == pytest.approx(0.1)


@pytest.mark.parametrize(("holders", "shown"), [(4, False), (5, True)])
def test_a_rule_holds_a_value_only_from_five_entities(holders, shown):
    rare = SOURCE["customer_id"].isin(SOURCE["customer_id"].value_counts().index[:holders])
    source = changed("minutes", 987_654, changed("town", "zqrare", SOURCE, rare), rare)
    text = repr(rules_of(changed("county", "county 1", source, rare)))
    assert ("zqrare" in text, "987654" in text) == (shown, shown)


def test_names_and_values_stay_text():
    def awkward(table):
        towns = table["town"] + "'); --\"\\\0"
        return pd.DataFrame(
            {'known0"; --': towns, "rowid": table["county"], "ROWID ": table["tip"]}
        )

    card = validity(awkward(changed("county", "county 0")), awkward(SOURCE))
    assert ("learned_rule", 'known0"; --', "rowid") in blockers(card)
    assert having(card, "error") == set()


def test_columns_that_differ_only_in_case_get_no_rule():
    source = SOURCE[["net", "units"]].assign(NET=-SOURCE["net"])
    assert {name.split()[0] for name in rules_of(source)} == {"units"}


def test_accept_names_one_rule_and_what_it_explains():
    families = ["validity", "dependence", "detection"]
    synthetic, name = changed("tip", -FRESH["tip"]), "tip is never negative"
    assert {"learned_rule", "invented_region", "unseen_combinations"} == {
        failed[0] for failed in blockers(validity(synthetic, families=families))
    }
    card = validity(synthetic, families=families, accept={name: "refunds"})
    assert blockers(card) == set()
    assert "Accepted: refunds" in find(card, "learned_rule", "tip").message
    gaps = changed("tip", np.nan, synthetic, FRESH.index < 150)
    assert blockers(validity(gaps, accept={name: "refunds"})) == {("learned_rule", "tip")}
    with pytest.raises(InputError, match=name):
        validity(synthetic, accept={"tip is never negativ": "refunds"})


def test_a_broken_rule_is_the_first_finding_and_explains_the_distances():
    synthetic = FRESH.assign(shipping=FRESH["shipping"] - 6, score=FRESH["score"] * 1e-3)
    synthetic = synthetic[["shipping", "score"]]
    card = validity(synthetic, SOURCE[list(synthetic)], families=["validity", "marginals"])
    share = (synthetic["shipping"] < 0).mean()
    assert f"{share:.0%} of shipping is negative; no real value is." in card.findings[0].message
    assert "ks" in card.findings[0].related


def _in_some_cases(table, column, values, step):
    rows = (table["case"] % 5 == 0) & (table.groupby("case").cumcount(step >= 0) == max(step, 0))
    return changed(column, values, table, rows), rows


@pytest.mark.parametrize(
    ("column", "value", "step", "whole_sessions"),
    [
        ("stage", "done", 0, True),
        ("stage", "open", -1, True),
        ("meter", 0.0, 2, False),
        ("owner", "z", 1, False),
    ],
)
def test_rules_of_sessions(column, value, step, whole_sessions):
    synthetic, rows = _in_some_cases(cases(1), column, value, step)
    shuffled = synthetic.sample(frac=1, random_state=0)
    check = find(validity(shuffled, cases(0), sessions=CASES), "learned_rule", column)
    broken = synthetic["case"] % 5 == 0 if whole_sessions else rows
    assert (check.status, check.value) == ("fail", pytest.approx(broken.mean()))


def test_the_order_of_tied_rows_breaks_no_rule():
    source, fresh = (t.assign(at=t["at"].dt.floor("3h")) for t in (cases(0), cases(1)))
    values = metrics.learned_rule(source, fresh[::-1], sessions=CASES)
    assert values["stage"] == values["meter"] == 0
    assert "meter never falls in a session" in rules_of(source, sessions=CASES)


def journeys(seed):
    """Each leg starts where and after the last one ended, and its fare is paid from a balance."""
    table, rng = cases(seed)[["case", "at"]], np.random.default_rng([12, seed])
    table = table.assign(to=rng.choice(list("abcdef"), len(table)))
    table["fare"] = rng.gamma(2, 5, len(table)).round(2)
    table["start"] = table.groupby("case")["to"].shift(fill_value="a")
    table["until"] = table["at"] + pd.to_timedelta(rng.integers(60, 3_500, len(table)), "s")
    credit = rng.integers(100, 900, 500)[table["case"] % 10_000]
    return table.assign(balance=(credit - table.groupby("case")["fare"].cumsum()).round(2))


@pytest.mark.parametrize(
    ("column", "values", "other"),
    [
        ("fare", lambda t: t["fare"] + 1, "balance"),
        ("start", lambda t: t["start"].map(dict(zip("abcdef", "bcdefa", strict=True))), "to"),
        ("until", lambda t: t["at"] + pd.Timedelta("61min"), "at"),
    ],
)
def test_rules_from_one_row_to_the_next(column, values, other):
    sessions, fresh = {"key": "case", "time": "at"}, journeys(1)
    assert having(validity(fresh, journeys(0), sessions=sessions), "fail", "warn") == set()
    synthetic, rows = _in_some_cases(fresh, column, values(fresh), 1)
    card = validity(synthetic[::-1], journeys(0), sessions=sessions)
    check = find(card, "learned_rule", column, other)
    assert (check.status, check.value) == ("fail", pytest.approx(rows.mean()))


def test_one_id_has_one_address():
    source, fresh = (
        t[["customer_id", "net"]].assign(email=t.customer_id.map("u{}@x.org".format))
        for t in (SOURCE, FRESH)
    )
    assert blockers(validity(fresh, source)) == set()
    synthetic = changed("email", fresh["email"].shift(1, fill_value="u0@x.org"), fresh)
    assert blockers(validity(synthetic, source)) == {("learned_rule", "email")}


def test_columns_that_are_never_filled_together_have_no_order():
    first = SOURCE.index % 2 == 0
    source = pd.DataFrame({"a": SOURCE["net"].where(first), "b": SOURCE["gross"].mask(first)})
    assert not any("at most" in name for name in rules_of(source))


def test_breaches_in_a_few_long_sessions_do_not_hide_those_in_many_short_ones():
    hits, owners = np.arange(20_000) < 1_040, np.r_[np.zeros(1_000, int), np.arange(19_000) + 1]
    sides = hits, owners, np.zeros(20_000, bool), owners
    assert compare_shares(*sides).noise > hits.mean() > 5 * excess_by_row_or_entity(*sides).noise


def test_a_clock_time_written_as_a_number_has_no_minute_60():
    source, fresh = (
        (100 * t.placed.dt.hour + t.placed.dt.minute).to_frame("at") for t in (SOURCE, FRESH)
    )
    synthetic = (fresh + 7).clip(upper=2359)
    assert (
        metrics.learned_rule(source, synthetic)["at"] == (synthetic["at"] % 100 > 59).mean() > 0.1
    )


def test_only_gross_errors_break_a_formula_that_is_not_exact():
    def trips(seed, blur):
        rng = np.random.default_rng(seed)
        miles = rng.lognormal(6, 0.8, ROWS)
        return pd.DataFrame({"miles": miles, "minutes": miles**0.8 * rng.lognormal(0, blur, ROWS)})

    source, fresh, subject = trips(0, 0.06), trips(1, 0.06), ("learned_rule", "miles", "minutes")
    assert find(validity(trips(1, 0.12), source), *subject).status == "pass"
    check = find(validity(changed("minutes", fresh["minutes"] / 3, fresh), source), *subject)
    assert (check.status, check.value) == ("fail", SOME.mean())


def test_infinity_may_be_a_value_in_a_rule():
    def with_limit(table):
        return table[["paid", "tip"]].assign(limit=np.where(table["paid"] == "cash", np.inf, 50))

    source, fresh = (with_limit(table).drop(columns="paid") for table in (SOURCE, FRESH))
    assert blockers(validity(fresh, source)) == set()
    assert ("learned_rule", "tip", "limit") in blockers(
        validity(changed("tip", 1.0, fresh), source)
    )
