"""Kinds and types follow from the source's values, stored as they are or as text."""

from uuid import UUID

import numpy as np
import pandas as pd
import pytest

from synth_pipeline.errors import InputError
from synth_pipeline_tests.tables.loading import load, orders

ROWS = 1_000
COUNT = np.arange(ROWS)
RNG = np.random.default_rng(0)
AMOUNTS = RNG.gamma(2, 700, ROWS).round(2)
EMAILS = np.array([f"p{n}@example.org" for n in COUNT])


def kinds(columns, /, **settings):
    schema, _ = load(pd.DataFrame(columns), **settings)
    return {column.name: column.kind for column in schema.columns}


def entity(columns, /, **settings):
    return load(pd.DataFrame(columns), **settings)[0].entity


def cycle(*values):
    return np.resize(np.array(values, object), ROWS)


CASES = {
    "labels with digits": ("n", cycle("zone 1", "zone 2", "p3", "may 4"), "categorical text"),
    "dates after a weekday": ("n", cycle("Mon, 1 Jan 2024", "Sun, 4 Feb 2024"), "continuous time"),
    "dates that begin with the month": (
        "n",
        cycle("Jan 1, 2024", "DEC 4, 2024"),
        "continuous time",
    ),
    "ISO durations": ("n", cycle("PT5M", "P1DT2H"), "continuous number"),
    "counter": ("n", COUNT + 500, "id number"),
    "counter as floats": ("n", COUNT * 1.0, "id number"),
    "shuffled part of a counter": ("n", RNG.permutation(4 * ROWS)[:ROWS], "id number"),
    "merely unique": ("n", RNG.choice(10**7, ROWS, replace=False), "continuous number"),
    "merely sorted": ("n", np.sort(RNG.integers(2_000, size=ROWS)), "continuous number"),
    "an even grid": ("n", COUNT * 5, "continuous number"),
    "named id": ("CustomerID", COUNT % 100 * 977, "id number"),
    "named id in text": ("user_id", [f"u{n % 100}" for n in COUNT], "id text"),
    "named id with odd values": ("id", np.where(COUNT == 3, "x", COUNT.astype(str)), "id text"),
    "named id of few values": ("store_id", COUNT % 99, "continuous number"),
    "named id of fractions": ("id", AMOUNTS, "continuous number"),
    "ends in id": ("paid", COUNT % 200, "continuous number"),
    "addresses": ("a", EMAILS, "pii text"),
    "few addresses": ("a", np.where(COUNT % 30, None, EMAILS), "pii text"),
    "addresses and a stand-in": ("a", np.where(COUNT % 2, "unknown", EMAILS), "pii text"),
    "phone numbers": ("a", [f"+4915{n * 7919:08}" for n in COUNT], "pii text"),
    "three addresses": ("a", EMAILS[COUNT % 3], "pii text"),
    "repeated phones": ("a", [f"(555) 010-{n % 50:04}" for n in COUNT], "pii text"),
    "repeated cards": ("a", [f"4000 1234 5678 {n % 50:04}" for n in COUNT], "pii text"),
    "repeated streets": ("a", [f"{n % 50} Mill Road" for n in COUNT], "pii text"),
    "repeated UUIDs": ("a", [str(UUID(int=7**40 + n % 50)) for n in range(ROWS)], "pii text"),
    "long codes of products": ("sku", [f"A-{n % 50:08}" for n in COUNT], "categorical text"),
    "named surnames": ("LastName", [f"n{n % 50}" for n in COUNT], "pii text"),
    "named phones": ("home_phone_no", 5_550_100_000 + COUNT % 50 * 7, "pii number"),
    "about a phone": ("phone_type", [f"n{n % 50}" for n in COUNT], "categorical text"),
    "whether there is one": ("phone", cycle("some", "other"), "categorical text"),
    "card numbers": ("a", 4_000_123_456_780_001 + COUNT % 50 * 7, "pii number"),
    "long numbers of one length": ("a", 230_000_001 + COUNT % 50 * 7_777_777, "pii number"),
    "seconds since 1970": ("a", 1_700_000_001 + COUNT * 977, "continuous number"),
    "large amounts": ("revenue", 230_000_001 + COUNT * 777_777, "continuous number"),
    "a short account number": ("account_no", 100_003 + COUNT % 50 * 977, "pii number"),
    "addresses with a name": ("a", [f"A B <{e}>" for e in EMAILS[COUNT % 50]], "pii text"),
    "IP addresses": ("a", [f"10.0.{n % 50}.7" for n in COUNT], "pii text"),
    "models of a card": ("graphics_card", [f"model {n % 40}" for n in COUNT], "categorical text"),
    "not a street": ("a", cycle("4 wheel drive", "2 wheel drive"), "categorical text"),
    "postcodes": ("a", [f"{n * 7:05}" for n in COUNT], "categorical text"),
    "Thai notes": ("a", [f"ลูกค้าโทรมา{n}ครั้ง" for n in COUNT], "text text"),
    "long notes that repeat": ("a", [f"{n % 200}" + " and so on" * 4 for n in COUNT], "text text"),
    "bands": ("a", [f"{n % 50}0000-{n % 50}9999" for n in COUNT], "categorical text"),
    "notes": ("a", [f"we called them {n} times" for n in COUNT], "text text"),
    "notes among stock phrases": (
        "a",
        [f"we called them {n} times" if n < 50 else "no answer" for n in COUNT],
        "text text",
    ),
    "long labels": ("a", [f"cause of death no. {n % 300}" for n in COUNT], "categorical text"),
    "many categories": ("a", [f"shop {n % 300}" for n in COUNT], "categorical text"),
    "a thin tail": ("a", np.where(COUNT % 30, "US", EMAILS), "categorical text"),
    "codes": ("a", cycle("007", "7"), "categorical text"),
    "an open class": ("a", cycle("1", "2", "3", "4+"), "categorical text"),
    "mixed codes": ("a", [f"{'' if n % 4 else 'A'}{n % 200}" for n in COUNT], "categorical text"),
    "zero and one": ("a", COUNT % 2, "continuous number"),
    "yes and no": ("a", cycle("Yes", "no", "N/A"), "categorical boolean"),
    "yes, no and maybe": ("a", cycle("yes", "no", "maybe"), "categorical text"),
    "one letter": ("a", cycle("F"), "categorical text"),
    "only NA": ("a", cycle("NA"), "categorical text"),
    "nothing": ("a", cycle(None), "categorical text"),
    "versions": ("a", cycle("1.2.10", "1.10.3"), "categorical text"),
    "unique times": ("a", pd.date_range("2024", periods=ROWS, freq="h"), "continuous time"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_column_has_one_kind_in_memory_and_in_text(case, tmp_path):
    name, values, expected = CASES[case]
    table = pd.DataFrame({name: values, "other": 1})
    table.to_csv(tmp_path / "a.csv", index=False)
    for source in (table, tmp_path / "a.csv"):
        column = load(source)[0].columns[0]
        assert f"{column.kind} {column.type}" == expected


def test_no_type_is_decided_on_a_sample():
    def with_one(usual, odd):
        return pd.DataFrame({"a": [usual] * 20_123 + [odd] + [usual] * 20_000})

    assert load(with_one("1", "1.7"))[1]["a"][20_123] == 1.7
    assert load(with_one("1", "007"))[1]["a"][20_123] == "007"
    assert load(with_one("yes", "maybe"))[1]["a"][20_123] == "maybe"
    assert load(with_one("NA", "2"))[1]["a"][20_122:20_124] == [None, 2]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.where(COUNT == 700, "secret", (COUNT % 5).astype(str)), "row 700 .*not a number"),
        (np.where(COUNT % 3, (COUNT % 90).astype(str), "secret"), "not a number"),
        ([f"secret {n}" if n % 10 == 0 else str(x) for n, x in enumerate(AMOUNTS)], "not a number"),
        (np.where(COUNT == 5, "secret", "2024-01-31"), "not a time"),
        (cycle("01/02/2024", "03/04/2024"), "date_format"),
        ([f"{amount} kg" for amount in AMOUNTS], "unit"),
        ([f"{'$€'[n % 2]}{amount:.2f}" for n, amount in enumerate(AMOUNTS)], "unit"),
        ([{"secret": 1}] * ROWS, "nested"),
        ([{}, "secret"] * (ROWS // 2), "nested"),
    ],
)
def test_a_fault_of_the_source_is_refused_until_the_column_is_declared(values, cause):
    with pytest.raises(InputError, match=f"column 'a'.*{cause}") as refusal:
        kinds({"a": values})
    assert "secret" not in str(refusal.value)
    kind = "ignore" if cause == "nested" else "categorical"
    assert kinds({"a": values}, columns={"a": kind}) == {"a": kind}


def test_declared_kinds_decide_how_values_are_read():
    table = pd.DataFrame({"hour": ["07", "12"], "zip": [10115, 80331], "day": [20240131, 20240201]})
    schema, values = load(
        {"data": table, "date_format": {"day": "%Y%m%d"}},
        columns={"hour": "continuous", "zip": "categorical"},
    )
    assert [column.type for column in schema.columns] == ["number", "number", "time"]
    assert values["hour"] == [7, 12]
    with pytest.raises(InputError, match=r"'city'.*`continuous`"):
        load(orders(), columns={"city": "continuous"})


def test_sessions_and_the_target_set_kinds():
    table = {"k": COUNT // 200, "t": COUNT, "state": COUNT % 3, "y": COUNT, "note": EMAILS}
    settings = {"sessions": {"key": "k", "time": "t", "states": ["state"]}, "target": "y"}
    expected = ["id", "continuous", "categorical", "continuous", "pii"]
    assert list(kinds(table, **settings).values()) == expected
    assert entity(table, **settings) == "k"
    with pytest.raises(InputError, match=r"'note'.*session time"):
        kinds(table, sessions={"time": "note"})


def test_text_is_near_unique_among_entities_not_rows():
    owner = COUNT // 25
    table = {"owner": owner, "tag": [f"t{n}" for n in owner], "shop": [f"s{n}" for n in COUNT % 60]}
    assert kinds(table)["tag"] == "categorical"
    assert kinds(table, entity="owner") == {"owner": "id", "tag": "pii", "shop": "categorical"}


def test_a_personal_column_that_repeats_is_the_entity_only_if_it_names_one_person():
    table = {"contact": EMAILS[COUNT // 4], "surname": [f"n{n % 300}" for n in COUNT]}
    assert entity(table) == entity(table | {"order_id": COUNT // 2}) == "contact"
    assert entity(table | {"customer_id": COUNT // 4}) == "customer_id"
    assert entity(table | {"customer_id": COUNT}) is None
    assert entity(table | {"txn": [f"T{n * 7919:09}" for n in COUNT]}) == "contact"
    gaps = np.where(COUNT % 8 < 4, "none@example.org", table["contact"])
    assert entity({"contact": gaps, "ref": [f"C{n // 4 * 7919:09}" for n in COUNT]}) == "ref"
    assert entity({"surname": table["surname"], "store_email": table["contact"]}) is None


def test_the_entity_is_the_id_that_repeats_and_names_a_person():
    ids = {"row": COUNT, "order_id": COUNT // 2, "customer_id": COUNT // 8}
    assert entity(ids) == "customer_id"
    assert entity(ids, entity="order_id") == "order_id"
    assert entity({"row": COUNT, "order_id": COUNT // 2}) == "order_id"
    assert entity({"row_id": np.maximum(COUNT, 1)}) is None


@pytest.mark.parametrize(
    "settings",
    [
        {"columns": {"cty": "pii"}},
        {"sessions": {"key": "cty"}},
        {"sessions": {"time": "day", "states": "cty"}},
        {"sessions": {"metadata": "cty"}},
        {"entity": "cty"},
        {"public": "cty"},
        {"target": "cty"},
        {"sensitive": "cty"},
        {"holdout": {"path": "a.csv", "date_format": {"cty": "%Y"}}},
    ],
)
def test_an_unknown_column_is_named_with_the_nearest(settings):
    with pytest.raises(InputError, match=f"^{next(iter(settings))}.*'cty'. Did you mean 'city'"):
        load(orders(), **settings)
