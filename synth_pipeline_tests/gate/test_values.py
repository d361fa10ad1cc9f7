"""A real identifying value blocks wherever it is put, and one that chance explains does not."""

from base64 import b64encode
from hashlib import sha256
from urllib.parse import quote

import numpy as np
import pandas as pd
import pytest

from synth_pipeline import evaluate
from synth_pipeline_tests.samples import (
    LAST_NAMES,
    VISITS,
    blockers,
    customers,
    find,
    made_up_words,
    people,
    scrambled,
    trio,
    visits,
)

SOURCE, FRESH, HOLDOUT = trio(customers, 1_000)


def with_some(column, values, rows=30):
    """Fresh rows, of which the first few hold these values."""
    return FRESH.assign(**{column: FRESH[column].mask(FRESH.index < rows, values)})


def test_fresh_people_pass(leaks):
    assert leaks(SOURCE, FRESH, HOLDOUT) == set()


EMAIL, PHONE = SOURCE["email"], SOURCE["phone"]
HIDDEN = {
    "in capitals": ("email", with_some("email", EMAIL.str.upper(), 5)),
    "another domain": ("email", with_some("email", EMAIL.str.replace(".org", ".test"))),
    "a digest": ("email", with_some("email", [sha256(e.encode()).hexdigest() for e in EMAIL])),
    "inside a note": ("email", with_some("note", FRESH["note"] + " <" + EMAIL + ">.")),
    "in Base64": ("email", with_some("phone", [b64encode(e.encode()).decode() for e in EMAIL])),
    "in a link": ("email", with_some("note", "https://a.test/?to%3D" + EMAIL.map(quote))),
    "as a category": ("email", with_some("plan", EMAIL)),
    "where a number belongs": ("email", with_some("months", EMAIL).astype({"months": str})),
    "an extra column": ("email", FRESH.assign(debug=EMAIL)),
    "an extra nested column": ("email", FRESH.assign(raw=[{"to": [one]} for one in EMAIL])),
    "the candidate's only column": ("email", SOURCE[["email"]].add_prefix("old ")),
    "without punctuation": ("phone", with_some("phone", PHONE.str.replace(r"\D", "", regex=True))),
    "without its country": ("phone", with_some("phone", PHONE.str[3:].str.replace(" ", "-"))),
    "as a number": ("phone", FRESH.assign(n=PHONE.str.replace(r"\D", "", regex=True).astype(int))),
    "with accents": (
        "last_name",
        FRESH.assign(last_name=SOURCE["last_name"].str.replace("e", "é")),
    ),
}


@pytest.mark.parametrize("how", HIDDEN)
def test_a_real_value_is_found(how, leaks):
    column, synthetic = HIDDEN[how]
    assert ("replayed_values", column) in leaks(SOURCE, synthetic, HOLDOUT)


@pytest.mark.parametrize("kind", ["categorical", "id", "ignore", "pii", "text"])
def test_only_public_exempts_a_column(kind, leaks):
    tables, columns = (SOURCE, with_some("email", EMAIL), HOLDOUT), {"email": kind}
    assert leaks(*tables, columns=columns) == {("replayed_values", "email")}
    assert leaks(*tables, columns=columns, public=["email"]) == set()


def test_a_public_column_is_no_place_for_the_values_of_another(leaks):
    synthetic = with_some("postcode", EMAIL)
    assert leaks(SOURCE, synthetic, HOLDOUT, public=["postcode"]) == {("replayed_values", "email")}


def test_the_holdouts_values_are_sought_too_even_if_it_has_drifted():
    synthetic = with_some("phone", HOLDOUT["phone"])
    for holdout in (HOLDOUT, HOLDOUT.assign(months=HOLDOUT["months"] + 40)):
        check = find(
            evaluate(SOURCE, synthetic, holdout, families=["privacy"]), "replayed_values", "phone"
        )
        assert check.status == "fail"
        assert "30 of 1,000 values of the holdout" in check.message


def test_an_address_among_categories_is_found(leaks):
    source, fresh, holdout = (
        t[["plan", "spent"]].assign(plan=t["plan"].mask(t.index < 30, t["email"]))
        for t in (SOURCE, FRESH, HOLDOUT)
    )
    assert leaks(source, fresh, holdout) == set()
    assert ("replayed_values", "plan") in leaks(source, fresh.assign(plan=source["plan"]), holdout)


def test_an_address_is_found_with_its_street_type_abbreviated(leaks):
    source, fresh, holdout = (
        t[["months", "spent"]].assign(home=t["phone"].str[-3:] + " " + t["last_name"] + " Street")
        for t in (SOURCE, FRESH, HOLDOUT)
    )
    home = fresh["home"].mask(fresh.index < 60, source["home"]).str.replace("Street", "St")
    assert leaks(source, fresh.assign(home=home), holdout) == {("replayed_values", "home")}


@pytest.mark.parametrize("spell", [int, str])
def test_a_long_number_is_found_under_another_check_digit(spell, leaks):
    source, fresh, holdout = (
        people(1_000, seed).assign(imei=np.random.default_rng(seed).integers(10**14, 10**15, 1_000))
        for seed in range(3)
    )
    fresh.loc[:49, "imei"] = source["imei"] ^ 1
    tables = (table.astype({"imei": spell}) for table in (source, fresh, holdout))
    assert leaks(*tables) == {("replayed_values", "imei")}


def test_one_person_copied_with_their_contact_details_is_found(leaks):
    assert ("exact_copies",) in leaks(SOURCE, pd.concat([FRESH, SOURCE[:1]]), HOLDOUT)


def test_real_pairs_of_common_names_are_found(leaks):
    source, fresh, holdout = (t.drop(columns="email") for t in (SOURCE, FRESH, HOLDOUT))
    names = source[["first_name", "last_name"]]
    assert ("rare_copies",) in leaks(source, fresh.assign(**names), holdout)


def test_names_from_a_list_that_real_ones_are_on_are_no_leak(leaks):
    def named(table, seed):
        ranks = np.random.default_rng(seed).zipf(1.3, len(table)) % len(LAST_NAMES)
        return table[["months", "spent"]].assign(last_name=LAST_NAMES[ranks])

    made = customers(3_000, 5)[["months", "spent", "last_name"]]
    assert leaks(named(SOURCE, 0), made, named(HOLDOUT, 2)) == set()


def orders(owners, seed, column="email"):
    """About four rows for each of 250 people, with no id to say so."""
    values = np.random.default_rng(seed).choice(owners[column][:250], 1_000)
    return people(1_000, seed).assign(buyer=values)


@pytest.mark.parametrize("declared", [{}, {"buyer": "pii"}, {"buyer": "categorical"}])
@pytest.mark.parametrize("column", ["email", "phone", "name"])
def test_values_that_repeat_are_one_persons(column, declared, leaks):
    real, made, others = (
        t.assign(name=t["first_name"] + " " + t["last_name"]) for t in (SOURCE, FRESH, HOLDOUT)
    )
    name = {"buyer": "customer_name" if column == "name" else "buyer"}
    source, fresh, leaky, holdout = (
        orders(owners, seed, column).rename(columns=name)
        for seed, owners in enumerate((real, made, real, others))
    )
    declared = {name[key]: kind for key, kind in declared.items()}
    assert leaks(source, fresh, holdout, columns=declared) == set()
    assert ("replayed_values", name["buyer"]) in leaks(source, leaky, holdout, columns=declared)


def test_values_that_the_holdout_lacks_are_personal_whatever_they_look_like():
    handles = [pd.DataFrame({"handle": made_up_words(250, seed, 4)}) for seed in range(3)]
    source, fresh, holdout = (orders(own, seed, "handle") for seed, own in enumerate(handles))
    card = evaluate(source, fresh, holdout, families=["privacy"])
    assert (card.entity, blockers(card)) == ("buyer", set())
    card = evaluate(source, orders(handles[0], 5, "handle"), holdout, families=["privacy"])
    assert ("replayed_values", "buyer") in blockers(card)


def test_a_personal_category_is_never_shown():
    source, fresh = (orders(owners[:60], seed) for seed, owners in enumerate((SOURCE, FRESH)))
    source, fresh = (table.assign(row_of=np.arange(1_000)) for table in (source, fresh))
    card = evaluate(source, fresh, columns={"buyer": "categorical"}, entity="row_of")
    assert find(card, "tv", "buyer").status == "fail"
    assert "example.org" not in repr(card.to_dict()) + repr(card.charts)


def test_a_value_that_a_household_shares_is_found_with_a_holdout():
    def couples(table, phones):
        return table.assign(phone=phones.to_numpy()[table.index // 2])

    source, fresh, holdout = (couples(t, t["phone"]) for t in (SOURCE, FRESH, HOLDOUT))
    assert blockers(evaluate(source, fresh, holdout, families=["privacy"])) == set()
    card = evaluate(source, couples(FRESH, PHONE), holdout, families=["privacy"])
    assert ("replayed_values", "phone") in blockers(card)


def test_people_with_several_sessions_are_the_entities(leaks):
    def signed_in(table, owners):
        return table.assign(email=owners["email"].to_numpy()[pd.factorize(table["visit"])[0] // 3])

    source, fresh, holdout = map(signed_in, trio(visits, 300), (SOURCE, FRESH, HOLDOUT))
    assert leaks(source, fresh, holdout, sessions=VISITS) == set()
    found = leaks(source, signed_in(fresh, SOURCE), holdout, sessions=VISITS)
    assert ("replayed_values", "email") in found


def test_the_keys_of_a_few_long_sessions_are_found(leaks):
    source, fresh, holdout = (visits(10, seed, longest=300) for seed in range(3))
    keys = dict(zip(fresh["visit"].unique(), source["visit"].unique(), strict=True))
    found = leaks(source, fresh.assign(visit=fresh["visit"].map(keys)), holdout, sessions=VISITS)
    assert found == {("replayed_values", "visit")}


def test_the_addresses_of_staff_are_no_leak_where_each_row_is_a_customer(leaks):
    staff = customers(40, 9)["email"].to_numpy()
    tables = (t.assign(agent=staff[t["months"] % 40]) for t in (SOURCE, FRESH, HOLDOUT))
    assert leaks(*tables) == set()


@pytest.mark.parametrize(
    ("column", "first", "leak"),
    [("customer_id", 1, False), ("invoice", 4_000_001, False), ("customer_id", 4_000_001, True)],
)
def test_only_a_persons_high_serial_number_is_more_than_a_counter(column, first, leak, leaks):
    source, fresh, holdout = (
        people(1_000, seed).assign(**{column: [f"K-{first + start + n}" for n in range(1_000)]})
        for seed, start in enumerate((0, 0, 1_000))
    )
    assert leaks(source, fresh, holdout) == ({("replayed_values", column)} if leak else set())


def edited(notes, change):
    return notes.str.split().map(lambda words: " ".join(change(words)))


NOTES = SOURCE["note"]
PASSAGES = {
    "ten whole": with_some("note", NOTES, 10),
    "with a greeting": with_some("note", "Hello, " + NOTES.str.upper() + "!"),
    "cut short": with_some("note", edited(NOTES, lambda words: words[:8]), 100),
    "one word in seven changed": with_some(
        "note", edited(NOTES, lambda words: [w if n % 7 else "x" for n, w in enumerate(words)]), 100
    ),
    "joined to a fresh one": with_some("note", FRESH["note"] + " " + NOTES.str[20:]),
    "in an extra column": FRESH.assign(prompt="Rewrite: " + NOTES.str[5:]),
}


@pytest.mark.parametrize("how", PASSAGES)
def test_a_real_passage_is_found(how, leaks):
    assert ("replayed_passages", "note") in leaks(SOURCE, PASSAGES[how], HOLDOUT)


def test_real_words_in_a_new_order_are_no_leak(leaks):
    words = scrambled(NOTES.str.split().explode().to_frame(), "note")["note"]
    assert leaks(SOURCE, FRESH.assign(note=words.groupby(level=0).agg(" ".join)), HOLDOUT) == set()


BROKEN_TEXT = {
    "text_length": edited(FRESH["note"], lambda words: words[:6]),
    "text_vocabulary": FRESH["note"].str[::-1],
    "text_repeats": FRESH["note"][:200].to_numpy().repeat(5),
}


@pytest.mark.parametrize("metric", BROKEN_TEXT)
def test_broken_text_blocks_and_no_word_is_shown(metric):
    card = evaluate(SOURCE, FRESH.assign(note=BROKEN_TEXT[metric]), families=["marginals"])
    assert (metric, "note") in blockers(card)
    shown = repr(card.to_dict()) + repr(card.charts)
    assert not [word for word in NOTES[0].split() if word in shown]


@pytest.mark.parametrize("name", ["spouse_email", "guest"])
def test_other_peoples_values_that_repeat_are_found(name, leaks):
    def with_others(table, seed):
        others = customers(250, seed + 10)
        values = (
            others["email"] if "email" in name else others["first_name"] + " " + others["last_name"]
        )
        return table.assign(**{name: np.random.default_rng(seed).choice(values, len(table))})

    source, fresh, holdout = map(with_others, (SOURCE, FRESH, HOLDOUT), range(3))
    assert leaks(source, fresh, holdout) == set()
    assert ("replayed_values", name) in leaks(source, fresh.assign(**source[[name]]), holdout)


def numbered(column, draw):
    return [people(1_000, n).assign(**{column: draw(np.random.default_rng(n))}) for n in range(3)]


def test_a_placeholder_hides_no_long_number(leaks):
    source, fresh, holdout = numbered(
        "ref", lambda rng: rng.integers(10**7, 10**8, 1_000) * (rng.random(1_000) < 0.4)
    )
    assert leaks(source, fresh, holdout) == set()
    assert leaks(source, fresh.assign(ref=source["ref"]), holdout) == {("replayed_values", "ref")}


def test_a_short_id_is_found_in_another_column(leaks):
    source, fresh, holdout = numbered("patient_id", lambda rng: rng.integers(10**5, 10**6, 1_000))
    assert (
        leaks(source, fresh.assign(old=fresh["patient_id"][::-1].to_numpy() + 7), holdout) == set()
    )
    found = leaks(source, fresh.assign(old=source["patient_id"]), holdout)
    assert found == {("replayed_values", "patient_id")}


ORDINARY = {
    "price": lambda rng: rng.integers(10**6, 10**7, 1_000),
    "created": lambda rng: rng.integers(16 * 10**8, 17 * 10**8, 1_000),
    "product_id": lambda rng: rng.integers(150, size=1_000) * 977,
    "part": lambda rng: [f"{n * 7_919:012}" for n in rng.integers(150, size=1_000)],
}


@pytest.mark.parametrize("column", ORDINARY)
def test_reusing_ordinary_numbers_and_catalogue_codes_is_no_leak(column):
    source, fresh, holdout = numbered(column, ORDINARY[column])
    card = evaluate(source, fresh.assign(**source[[column]]), holdout, families=["privacy"])
    assert blockers(card) == set()


def test_one_hot_columns_of_real_values_are_not_named():
    synthetic = pd.get_dummies(
        with_some("last_name", SOURCE["last_name"])[:30], columns=["last_name"]
    )
    card = evaluate(SOURCE, synthetic, families=["validity"])
    assert "last_name_" not in repr(card.to_dict())
