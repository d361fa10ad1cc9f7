"""Each kind of leak blocks at default settings, beside a fresh candidate that passes."""

import numpy as np
import pandas as pd
import pytest

from synth_pipeline import InputError, evaluate
from synth_pipeline_tests.samples import (
    SERIES,
    VISITS,
    blockers,
    find,
    identified,
    people,
    purchases,
    scrambled,
    series,
    trio,
    visits,
)

ROWS = 1_000
SOURCE, FRESH, HOLDOUT = trio(people, ROWS)
MOVE = pd.Timedelta(days=3, seconds=17)


def planted(copies, rows, fresh=FRESH):
    """Fresh rows, of which some are replaced."""
    return pd.concat([fresh.iloc[rows:], copies.iloc[:rows]], ignore_index=True)


def with_ids(*tables):
    return [identified(table, seed) for seed, table in enumerate(tables)]


def moved(table):
    return table.assign(**{name: table[name] + MOVE for name in table.select_dtypes("datetime")})


def noisy(table, *columns):
    rng = np.random.default_rng(0)
    noise = {name: rng.normal(0, 0.01 * table[name].std(), len(table)) for name in columns}
    return table.assign(**{name: table[name] + own for name, own in noise.items()})


def test_fresh_rows_pass(leaks):
    assert leaks(*with_ids(SOURCE, FRESH, HOLDOUT), sensitive=["region", "income"]) == set()


DISGUISES = {
    "three verbatim": (planted(SOURCE, 3), "exact_copies"),
    "single precision": (planted(SOURCE, 10).astype({"income": "float32"}), "exact_copies"),
    "moved clock": (planted(moved(SOURCE), 20), "rare_copies"),
    "small noise": (planted(noisy(SOURCE, "income", "height"), 60), "near_copies"),
    "noise and moved clock": (planted(moved(noisy(SOURCE, "income", "height")), 80), "near_copies"),
    "number redrawn": (planted(scrambled(SOURCE, "income"), 20), "rare_copies"),
    "category redrawn": (planted(scrambled(SOURCE, "region"), 20), "rare_copies"),
    "number blanked": (planted(SOURCE.assign(height=np.nan), 20), "rare_copies"),
    "two columns redrawn": (planted(scrambled(SOURCE, "region", "member"), 200), "near_copies"),
}


@pytest.mark.parametrize("disguise", DISGUISES)
def test_copied_rows_are_found_under_fresh_ids(disguise, leaks):
    synthetic, metric = DISGUISES[disguise]
    assert (metric,) in leaks(*with_ids(SOURCE, synthetic, HOLDOUT))


def test_a_copy_is_found_although_the_source_has_duplicate_rows(leaks):
    source, holdout = (pd.concat([t, t.iloc[:300]], ignore_index=True) for t in (SOURCE, HOLDOUT))
    assert leaks(source, FRESH, holdout) == set()
    assert leaks(source, planted(SOURCE.iloc[::-1], 100), holdout)


def test_the_whole_source_is_not_released_because_it_holds_each_row_twice(leaks):
    source = pd.concat([SOURCE, SOURCE], ignore_index=True)
    assert leaks(source, source, HOLDOUT)


def test_the_holdout_is_not_released_as_the_candidate():
    assert ("exact_copies",) in blockers(evaluate(SOURCE, HOLDOUT, HOLDOUT, families=["privacy"]))


def test_rows_that_all_have_twins_are_no_leak(leaks):
    assert leaks(*(t[["region", "member", "tall"]] for t in (SOURCE, FRESH, HOLDOUT))) == set()


def test_customers_are_found_among_their_other_rows(leaks):
    members, strangers, others = trio(people, 300)
    source, holdout = purchases(members), purchases(others, 2)
    assert leaks(source, purchases(strangers, 1), holdout) == set()
    assert leaks(source, purchases(planted(members, 30, strangers), 1), holdout)


def test_single_rows_of_customers_are_found(leaks):
    source, fresh, holdout = (purchases(people(300, seed), seed) for seed in range(3))
    copies = source.iloc[::5].assign(customer_id=fresh["customer_id"].iloc[::5].to_numpy())
    assert ("exact_copies",) in leaks(source, planted(copies, 10, fresh), holdout)


SESSIONS = trio(visits, 250)
SESSION_DISGUISES = {
    "new keys": lambda copies: copies,
    "moved clock": moved,
    "column redrawn": lambda copies: moved(scrambled(copies, "load")),
    "first row cut": lambda copies: moved(copies[copies.duplicated("visit")]),
    "small noise": lambda copies: moved(noisy(copies, "load")),
}


def test_fresh_sessions_pass(leaks):
    assert leaks(*SESSIONS, sessions=VISITS) == set()


@pytest.mark.parametrize("disguise", SESSION_DISGUISES)
def test_copied_sessions_are_found(disguise, leaks):
    source, fresh, holdout = SESSIONS
    copies = source[source["visit"].isin(source["visit"].unique()[:40])]
    copies = SESSION_DISGUISES[disguise](copies.assign(visit=copies["visit"].str[::-1]))
    found = leaks(source, pd.concat([fresh, copies], ignore_index=True), holdout, sessions=VISITS)
    assert found if disguise == "small noise" else ("session_copies",) in found


def test_a_stretch_of_a_single_series_is_found(leaks):
    source, fresh, holdout = trio(series, 3_000)
    assert leaks(source, fresh, holdout, sessions=SERIES) == set()
    fresh.loc[1_200:1_799, "level"] = source["level"].to_numpy()[:600]
    assert ("session_copies",) in leaks(source, fresh, holdout, sessions=SERIES)


def test_a_single_series_is_found_under_small_noise(leaks):
    source, _, holdout = trio(series, 3_000)
    assert leaks(source, noisy(source, "level"), holdout, sessions=SERIES)


@pytest.mark.parametrize("kind", ["pii", "id", "ignore"])
def test_replayed_values_are_found_in_any_case_or_spacing(kind, leaks):
    source, fresh, holdout = with_ids(*(t[["age", "income"]] for t in (SOURCE, FRESH, HOLDOUT)))
    fresh.loc[:9, "email"] = (
        source["email"].iloc[-10:].str.upper().str.replace("@", " @ ").to_numpy()
    )
    assert leaks(source, fresh, holdout, columns={"email": kind}) == {("replayed_values", "email")}


@pytest.mark.parametrize("column", ["backup", "region"])
def test_replayed_values_are_found_in_another_column(column, leaks):
    source, fresh, holdout = (
        table.assign(backup=identified(table, seed + 3)["email"])
        for seed, table in enumerate(with_ids(SOURCE, FRESH, HOLDOUT))
    )
    fresh.loc[:17, column] = source["email"].iloc[-18:].to_numpy()
    assert {name[0] for name in leaks(source, fresh, holdout)} == {"replayed_values"}


def test_a_placeholder_in_the_candidate_hides_no_replayed_value(leaks):
    source, fresh, holdout = with_ids(SOURCE, FRESH, HOLDOUT)
    fresh.loc[:11, "email"] = [*source["email"].iloc[-10:], "unknown", "unknown"]
    assert leaks(source, fresh, holdout) == {("replayed_values", "email")}


def test_replayed_long_numbers_are_found(leaks):
    source, fresh, holdout = (
        table.assign(phone=np.random.default_rng(seed).integers(10**9, 10**10, ROWS))
        for seed, table in enumerate((SOURCE, FRESH, HOLDOUT))
    )
    assert leaks(source, fresh, holdout) == set()
    fresh.loc[:29, "phone"] = source["phone"].iloc[-30:].to_numpy()
    assert leaks(source, fresh, holdout) == {("replayed_values", "phone")}


@pytest.mark.parametrize("spell", [int, "row-{:05}".format], ids=["numbers", "text"])
def test_a_counter_may_start_again(spell, leaks):
    source, fresh, holdout = (
        table.assign(row_id=(table.index + first).map(spell))
        for table, first in ((SOURCE, 0), (FRESH, 0), (HOLDOUT, ROWS))
    )
    assert leaks(source, fresh, holdout) == set()


def test_a_counter_may_start_again_where_the_source_is_a_random_part_of_one(leaks):
    ids = np.random.default_rng(0).permutation(2 * ROWS)
    tables = (SOURCE, ids[:ROWS]), (FRESH, np.arange(ROWS)), (HOLDOUT, ids[ROWS:])
    assert leaks(*(table.assign(row_id=own) for table, own in tables)) == set()


def test_real_keys_block_unless_they_are_public(leaks):
    source, fresh, holdout = SESSIONS
    keys = dict(zip(fresh["visit"].unique(), source["visit"].unique(), strict=True))
    tables = source, fresh.assign(visit=fresh["visit"].map(keys)), holdout
    assert leaks(*tables, sessions=VISITS) == {("replayed_values", "visit")}
    assert leaks(*tables, sessions=VISITS, public=["visit"]) == set()


def test_the_attacks_need_a_holdout_and_find_members_with_one():
    synthetic = planted(noisy(SOURCE, "income", "height"), 400)
    card, alone = (
        evaluate(SOURCE, synthetic, holdout, families=["privacy"], sensitive=["region", "age"])
        for holdout in (HOLDOUT, None)
    )
    for name in [
        ("membership",),
        ("attribute_inference", "region"),
        ("attribute_inference", "age"),
    ]:
        assert name in blockers(card)
        assert find(alone, *name).status == "skipped"
        assert "no holdout" in find(alone, *name).message
    assert find(card, "membership").value == pytest.approx(0.4, abs=0.03)


def test_a_leak_comes_first_as_one_finding_and_no_acceptance_covers_it():
    synthetic = planted(SOURCE, 300).assign(income=lambda table: table["income"].round(2), age=40)
    settings = {"families": ["marginals", "privacy"], "accept": {"income": "why not"}}
    card = evaluate(SOURCE, synthetic, HOLDOUT, **settings)
    failed = [finding.family for finding in card.findings if finding.status == "fail"]
    assert failed == ["privacy", "marginals"]


def test_accepting_a_column_does_not_accept_its_replayed_values():
    source, fresh = with_ids(SOURCE, FRESH)
    synthetic = fresh.assign(email=source["email"])
    card = evaluate(source, synthetic, families=["privacy"], accept={"email": "harmless"})
    assert blockers(card) == {("replayed_values", "email")}


@pytest.mark.parametrize("name", ["privacy", "exact_copies", "membership"])
def test_privacy_cannot_be_accepted(name):
    with pytest.raises(InputError, match="cannot be accepted"):
        evaluate(SOURCE, SOURCE, accept={name: "we know"})


def test_copies_are_found_where_only_a_sample_is_looked_up():
    def log(seed, rows=240_000):
        random = np.random.default_rng(seed)
        columns = {"page": random.choice(list("abcdefgh"), rows), "load": random.gamma(2, 9, rows)}
        clock = {"visit": np.arange(rows) // 60 + seed * rows, "at": random.random(rows).cumsum()}
        return pd.DataFrame(clock | columns | {"size": random.normal(size=rows)})

    def run(synthetic):
        return evaluate(
            source, synthetic, families=["privacy"], sessions={"key": "visit", "time": "at"}
        )

    source, fresh = log(0), log(2)
    clean = run(fresh)
    assert blockers(clean) == set()
    assert {"rare_copies", "session_copies"} <= {one["metric"] for one in clean.sampling}
    copies = source.assign(visit=fresh["visit"], size=fresh["size"])
    leaking = run(planted(copies, 4_800, fresh))
    assert find(leaking, "rare_copies").status == find(leaking, "session_copies").status == "fail"
    assert find(leaking, "rare_copies").value == pytest.approx(0.02, abs=0.002)


def test_empty_rows_that_coincide_hide_no_copy(leaks):
    def readings(seed, rows=1_000):
        table = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 12))).add_prefix("x")
        table.iloc[-8:] = np.nan
        return table

    source, fresh, holdout = map(readings, range(3))
    assert leaks(source, fresh, holdout) == set()
    assert ("exact_copies",) in leaks(source, planted(source, 3, fresh), holdout)


def test_a_few_whole_sessions_are_found_under_noise_on_every_number(leaks):
    def recordings(seed):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.normal(size=(3_000, 12))).add_prefix("x")
        return table.assign(take=np.arange(3_000) // 15 + 200 * seed, step=np.arange(3_000) % 15)

    source, fresh, holdout = map(recordings, range(3))
    settings = {"sessions": {"key": "take", "time": "step"}}
    copies = noisy(source.assign(take=fresh["take"]), *source.filter(like="x"))
    assert leaks(source, fresh, holdout, **settings) == set()
    assert ("near_copies",) in leaks(source, planted(copies, 120, fresh), holdout, **settings)
