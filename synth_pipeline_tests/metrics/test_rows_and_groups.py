"""Repeated rows, combinations that never occur, subgroups and regions."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synth_pipeline import InputError, evaluate, metrics
from synth_pipeline.algorithms.regions import Axis, Search, inside
from synth_pipeline.metrics.validity.repeated_rows import expected_repeats
from synth_pipeline_tests.metrics import plain
from synth_pipeline_tests.samples import (
    VISITS,
    blockers,
    find,
    identified,
    people,
    purchases,
    visits,
)

SOURCE, FRESH = people(4_000), people(4_000, 1)
SEEDS = st.integers(0, 10**6)


def only(card, metric):
    (check,) = (check for check in card.checks if check.metric == metric)
    return check


def draws(seed, rows, values):
    """One column whose values fall off as words do."""
    shares = 1 / np.arange(1, values + 1)
    chosen = np.random.default_rng(seed).choice(values, rows, p=shares / shares.sum())
    return pd.DataFrame({"x": chosen + 0.5})


def repeats(source, synthetic, **given):
    return only(evaluate(source, synthetic, families=["validity"], **given), "repeated_rows")


@plain.quick
@given(seed=SEEDS, rows=st.integers(100, 900), values=st.integers(2, 5_000))
def test_repeated_rows_are_those_that_pandas_counts(seed, rows, values):
    source, synthetic = draws(seed, rows, values), draws(seed + 1, rows, values)
    check = repeats(source, synthetic)
    assert check.value == pytest.approx(synthetic.duplicated().mean())
    assert check.reference == pytest.approx(source.duplicated().mean())


@plain.quick
@given(seed=SEEDS, rows=st.sampled_from([100, 2_000, 20_000]), values=st.integers(2, 50_000))
def test_fresh_rows_repeat_no_more_than_expected_at_any_size(seed, rows, values):
    assert not repeats(draws(seed, 1_000, values), draws(seed + 1, rows, values)).blocks


def test_the_repeats_of_a_larger_sample_are_foreseen():
    values = np.random.default_rng(0).integers(20_000, size=20_000)
    expected = pd.Series(values).duplicated().mean()
    assert expected_repeats(values[:5_000], 20_000) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    ("source_rows", "repeated", "status"),
    [(4_000, 80, "pass"), (4_000, 400, "fail"), (1_000, 600, "fail")],
)
def test_a_batch_written_twice_under_new_ids(source_rows, repeated, status):
    synthetic = identified(pd.concat([FRESH[repeated:], FRESH[-repeated:]], ignore_index=True), 1)
    check = repeats(identified(SOURCE[:source_rows]), synthetic)
    assert (check.status, check.value) == (status, pytest.approx(repeated / 4_000))


def test_sessions_repeated_under_new_keys_and_times():
    fresh = visits(300, 1)
    again = fresh[fresh["visit"].isin(fresh["visit"].unique()[:100])]
    again = again.assign(visit=again["visit"] + "b", at=again["at"] + pd.Timedelta("1h"))
    check = repeats(visits(400), pd.concat([fresh, again]), sessions=VISITS)
    assert (check.status, check.value) == ("fail", 0.25)
    assert "sessions" in check.message


def test_rows_that_stick_in_a_session():
    fresh = visits(300, 1)
    stuck = (fresh.groupby("visit").cumcount() > 2) & (pd.factorize(fresh["visit"])[0] % 4 == 0)
    values = fresh[["page", "load", "clicks"]].mask(stuck, axis=0).ffill()
    check = repeats(visits(300), fresh.assign(**values), sessions=VISITS)
    assert (check.status, check.value) == ("fail", pytest.approx(stuck.mean()))


def households(seed, rows=4_000, wrong=0.0):
    """No husband is a woman, and no wife a man, but for the `wrong` share of all rows."""
    rng = np.random.default_rng([20, seed])
    role = rng.choice(["husband", "wife", "child", "lodger"], rows)
    sex = np.where(
        role == "wife", "f", np.where(role == "husband", "m", rng.choice(["f", "m"], rows))
    )
    turned = np.arange(rows) < wrong * rows
    role[turned], sex[turned] = "husband", "f"
    return pd.DataFrame({"role": role, "sex": sex, "age": rng.integers(20, 70, rows)})


@pytest.mark.parametrize(("wrong", "status"), [(0, "pass"), (0.03, "warn"), (0.06, "fail")])
def test_combinations_that_never_occur(wrong, status):
    card = evaluate(households(0), households(1, wrong=wrong), families=["dependence"])
    check = only(card, "unseen_combinations")
    assert (check.subject, check.status) == (["role", "sex"], status)
    assert check.value == pytest.approx(wrong)
    assert ("role 'husband' with sex 'f'" in check.message) == bool(wrong)


@plain.quick
@given(seed=SEEDS, width=st.integers(3, 20))
def test_unseen_combinations_agree_with_a_cross_table(seed, width):
    rng = np.random.default_rng(seed)
    first, second = rng.integers(width, size=(2, 2, 8_000))
    second[0] = (first[0] + rng.integers(2, size=8_000)) % width
    source, synthetic = (
        pd.DataFrame({"a": a, "b": b}).map("v{}".format) for a, b in zip(first, second, strict=True)
    )
    counts = pd.crosstab(source["a"], source["b"])
    expected = np.outer(counts.sum(axis=1), counts.sum()) / len(source)
    never = (counts <= 0.01 * expected) & (expected >= 5)
    share = (pd.crosstab(synthetic["a"], synthetic["b"]) * never).sum().sum() / len(synthetic)
    assert metrics.unseen_combinations(source, synthetic)["a", "b"] == pytest.approx(share)


def test_combinations_that_few_entities_happen_to_lack_block_nothing():
    def fleets(seed):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.integers(6, size=(25, 2)), columns=["make", "base"])
        return table.map("v{}".format).reset_index(names="plane").loc[np.arange(5_000) % 25]

    card = evaluate(fleets(0), fleets(1), entity="plane", families=["dependence"])
    check = only(card, "unseen_combinations")
    assert check.value > 0.2 and check.reference > 0.2 and not check.blocks


@plain.quick
@given(seed=SEEDS, groups=st.integers(2, 25), values=st.integers(2, 8))
def test_the_worst_subgroup_agrees_with_pandas(seed, groups, values):
    rng = np.random.default_rng(seed)
    tables = [
        pd.DataFrame({"g": rng.integers(groups, size=6_000), "x": rng.binomial(values, p, 6_000)})
        for p in (0.5, 0.4)
    ]
    tables = [table.map("v{}".format) for table in tables]

    def distances(by, other):
        sizes = tables[0][by].value_counts()
        for group in sizes.index[sizes >= 120].intersection(tables[1][by].unique()):
            yield plain.tv(*(table[other][table[by] == group] for table in tables))

    worst = max(distances("g", "x"))
    if groups <= 11:  # beyond that, its categories share bins
        worst = max(worst, *distances("x", "g"))
    found = metrics.subgroup(*tables)["g", "x"]
    assert found == pytest.approx(worst) or (groups > 11 and found > worst)


def with_small_group(table, share):
    return table.assign(region=table["region"].mask(table.index < share * len(table), "isle"))


def test_a_wrong_subgroup_blocks_and_is_named():
    source, fresh = (with_small_group(table, 0.05) for table in (SOURCE, FRESH))
    taller = fresh["height"] + 15 * (fresh["region"] == "isle")
    card = evaluate(source, fresh.assign(height=taller), families=["marginals", "dependence"])
    assert blockers(card) == {("subgroup", "height", "region")}
    assert "region is 'isle'" in find(card, "subgroup", "height", "region").message


def test_a_subgroup_needs_a_hundred_entities_however_many_rows_they_have():
    source, fresh = (purchases(people(150, seed)[["member", "region"]], seed) for seed in (0, 1))
    assert metrics.subgroup(source, fresh) is None
    assert metrics.subgroup(*(t.drop(columns="customer_id") for t in (source, fresh)))


def test_a_subgroup_that_a_small_candidate_barely_holds_blocks_nothing():
    source = with_small_group(people(8_000), 0.02)
    for rows in (0, 1, 3):
        fresh = with_small_group(FRESH[:150], rows / 150)
        assert blockers(evaluate(source, fresh, families=["dependence"])) == set()


def regions(synthetic, source=SOURCE, **given):
    card = evaluate(source, synthetic, families=["detection"], **given)
    return only(card, "invented_region"), only(card, "lost_region")


def test_a_pile_is_an_invented_region_in_words():
    piled = FRESH.assign(income=FRESH["income"].mask(FRESH.index % 16 == 0, 30_000.0))
    invented, lost = regions(piled)
    assert (invented.status, invented.subject, lost.status) == ("fail", ["income"], "pass")
    assert invented.value == pytest.approx(1 / 16, abs=0.015)
    assert "of synthetic rows have income" in invented.message and "30,000" in invented.message


def test_a_lost_corner_of_three_columns():
    def corner(table):
        return (table["age"] > 55) & table["member"] & (table["region"] == "north")

    _, lost = regions(FRESH[~corner(FRESH)])
    assert (lost.status, lost.subject) == ("fail", ["age", "region", "member"])
    assert lost.value == pytest.approx(corner(SOURCE).mean(), abs=0.02)
    assert "age above 55 and region 'north' and member 'True', against 0%" in lost.message


@pytest.mark.parametrize(
    "kept",
    [
        lambda t: ~t["age"].between(40, 42),
        lambda t: t["joined"].dt.hour != 3,
        lambda t: t["height"].notna() | (t["age"] < 30),
    ],
    ids=["a hole", "an hour", "nulls"],
)
def test_small_lost_regions(kept):
    assert regions(FRESH[kept(FRESH)])[1].status == "fail"


def test_a_region_of_a_duration_or_of_a_change():
    hasty = FRESH["left"].mask(FRESH.index % 20 == 0, FRESH["joined"] + pd.Timedelta("1min"))
    invented, _ = regions(FRESH.assign(left=hasty))
    assert (invented.status, invented.subject) == ("fail", ["joined", "left"])
    assert "seconds from joined to left" in invented.message
    fresh = visits(600, 1)
    jumps = (fresh.groupby("visit").cumcount() >= 3) * np.where(fresh["device"] == "phone", -6, 6)
    invented, _ = regions(fresh.assign(load=fresh["load"] + jumps), visits(600), sessions=VISITS)
    assert invented.status == "fail" and "load" in invented.subject


def test_a_region_in_which_a_category_should_stay():
    def with_tab(table, on_cart):
        opens = (table["page"] == "home") | (on_cart & (table["page"] == "cart"))
        return table.assign(tab=(opens.cumsum() % 3).map("tab {}".format))

    source = with_tab(visits(600), False)
    invented, _ = regions(with_tab(visits(600, 1), True), source, sessions=VISITS)
    assert (invented.status, set(invented.subject)) == ("fail", {"page", "tab"})
    assert "another tab than the row before" in invented.message


def test_a_region_that_is_thinned_or_small_is_no_fault():
    thinned = FRESH[(FRESH["age"] < 70) | (FRESH.index % 2 == 0)]
    for synthetic in (thinned, FRESH[FRESH["age"] != 50]):
        assert not any(check.blocks for check in regions(synthetic))


def test_lost_rounding_is_no_region():
    source, fresh = (t[["height"]].assign(stars=t["age"] // 10 / 2) for t in (SOURCE, FRESH))
    noise = np.random.default_rng(0).normal(0, 0.02, len(fresh))
    synthetic = fresh.assign(stars=(fresh["stars"] + noise).clip(0.5, 3.5))
    assert [check.status for check in regions(synthetic, source)] == ["pass", "pass"]


def test_regions_leave_out_accepted_columns_and_take_any_columns_threshold():
    older = FRESH.assign(age=FRESH["age"] + 30)
    assert [c.status for c in regions(older)] == ["fail", "fail"]
    assert [c.status for c in regions(older, accept={"age": "older"})] == ["pass", "pass"]
    assert regions(FRESH, thresholds={"lost_region": {"age": 0.5}})[1].status == "pass"
    with pytest.raises(InputError, match="aeg"):
        regions(FRESH, thresholds={"lost_region": {"aeg": 0.5}})


@settings(plain.quick, max_examples=10)
@given(seed=SEEDS, rows=st.integers(200, 1_000), values=st.integers(20, 600))
def test_categories_that_a_small_source_lacks_are_no_region(seed, rows, values):
    source, fresh = (draws(seed + n, rows, values).astype(str).add(" x") for n in (0, 1))
    assert not any(c.blocks for c in regions(fresh, source, columns={"x": "categorical"}))


@plain.quick
@given(seed=SEEDS, size=st.integers(2, 30))
def test_the_best_range_is_the_best_of_all_ranges(seed, size):
    rng = np.random.default_rng(seed)
    full, empty = (rng.choice(size, (1, 500), p=rng.dirichlet(np.ones(size) / 3)) for _ in range(2))
    gains = [
        ((full >= low) & (full <= high)).mean() - 5 * ((empty >= low) & (empty <= high)).mean()
        for low in range(size)
        for high in range(low, size)
    ]
    found = Search(full, empty, [Axis(size)], 5).best_condition(0, ())
    if max(gains) <= 1e-9:
        assert found is None or max(gains) > -1e-9
    else:
        gain = inside((found,), full).mean() - 5 * inside((found,), empty).mean()
        assert gain == pytest.approx(max(gains), abs=0.004)
