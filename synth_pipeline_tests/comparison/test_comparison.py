"""The stacked tables: shared codes, entities, and seeded samples."""

import time
from threading import Barrier

import numpy as np
import pandas as pd
import pytest

from synth_pipeline import InputError
from synth_pipeline.comparison import shared
from synth_pipeline.memory import column_threads
from synth_pipeline.parallel import thread_map
from synth_pipeline.steps import compare_in_memory, resolve_settings
from synth_pipeline_tests.samples import (
    SERIES,
    VISITS,
    identified,
    people,
    purchases,
    series,
    trio,
    visits,
)


def compare(source, synthetic, holdout=None, **settings):
    tables = {"source": source, "synthetic": synthetic, "holdout": holdout}
    return compare_in_memory(resolve_settings(tables | settings))


def entities(tables, role):
    return pd.Series(tables.entities.of_row[tables.span(role)])


def partition(labels):
    return pd.factorize(np.asarray(labels))[0].tolist()


def test_every_table_can_be_read_back_from_the_shared_codes():
    given = trio(people, 50)
    tables = compare(*given)
    for role, table in zip(tables.roles, given, strict=True):
        span, region = tables.span(role), tables.columns["region"]
        np.testing.assert_array_equal(tables.columns["height"].numbers(span), table["height"])
        assert [region.label(code) for code in region.codes[span]] == table["region"].tolist()
        joined = tables.columns["joined"]
        assert joined.label(joined.codes[span][0]) == str(table["joined"][0])


def test_identifiers_are_no_features_and_have_no_label():
    tables = compare(identified(people(50)), identified(people(50, 1), 1))
    assert [column.name for column in tables.features] == list(people(50))
    assert tables.columns["email"].label(0) == tables.columns["row_id"].label(0) == "(hidden)"


def test_a_source_of_identifiers_alone_is_refused():
    with pytest.raises(InputError, match="nothing to compare"):
        compare(*[identified(people(50))[["row_id", "email"]]] * 2)


@pytest.mark.parametrize(
    ("table", "settings", "key"),
    [
        (visits(40), {"sessions": VISITS}, "visit"),
        (purchases(people(120)), {}, "customer_id"),
        (people(200), {"entity": "age"}, "age"),
        (identified(people(50)), {}, "row_id"),
    ],
    ids=["session key", "repeated id", "declared", "row"],
)
def test_whose_row_it_is(table, settings, key):
    tables = compare(table, table, **settings)
    source, synthetic = entities(tables, "source"), entities(tables, "synthetic")
    assert partition(source) == partition(synthetic) == partition(table[key])
    assert not set(source) & set(synthetic)


def test_a_row_without_a_key_is_its_own_entity_and_in_no_session():
    table = visits(40)
    keyless = table.index % 10 == 0
    table = table.assign(visit=table["visit"].mask(keyless))
    tables = compare(table, table, sessions=VISITS)
    assert entities(tables, "source").nunique() == table["visit"].nunique() + keyless.sum()
    assert set(tables.order[tables.part(tables.order, "source")]) == set(table.index[~keyless])


def test_blocks_of_consecutive_times_stand_in_for_a_single_series():
    table = series(640).sample(frac=1, random_state=0)
    tables = compare(table, series(100, 1), sessions=SERIES)
    assert partition(entities(tables, "source")) == partition(table["hour"] // 20)


def test_a_candidates_giant_entity_is_cut_up():
    tables = compare(visits(40), visits(40, 1).assign(visit="one"), sessions=VISITS)
    largest = [entities(tables, role).value_counts().max() for role in tables.roles]
    assert largest[1] <= 2 * largest[0]


def test_holders_are_entities_not_rows():
    table = visits(60)
    tables = compare(table, visits(60, 1), sessions=VISITS)
    page = tables.columns["page"]
    expected = table.groupby("page")["visit"].nunique().tolist()
    assert tables.holders(page.codes, page.cells).tolist() == [*expected, 0]


def test_a_sample_takes_whole_entities_and_depends_on_seed_and_purpose_alone():
    def sample(purpose, seed=0):
        tables = compare(purchases(people(120)), purchases(people(120, 1), 1), seed=seed)
        return tables.sample_entities(tables.positions("synthetic"), 103, purpose).tolist()

    assert sorted(pd.Series(sample("a")).floordiv(5).value_counts()) == [3] + [5] * 20
    assert sample("b") != sample("a") == sample("a") != sample("a", seed=1)


def test_shared_work_is_done_once_however_many_threads_ask():
    tables, calls, together = compare(people(50), people(50, 1)), [], Barrier(4)

    @shared
    def slow(tables):
        calls.append(time.sleep(0.05))
        return object()

    results = thread_map(lambda _: (together.wait(), slow(tables))[1], range(4), threads=4)
    assert len(calls) == len(set(results)) == 1


@pytest.mark.parametrize(("rows", "expected"), [(0, 64), (3_000_000, 4), (30_000_000, 1)])
def test_longer_tables_are_worked_on_fewer_columns_at_once(rows, expected):
    assert column_threads(rows, 64) == expected


def test_a_stand_in_for_missing_addresses_is_not_one_person():
    emails = [f"p{n // 4}@example.org" if n < 200 else "none@example.org" for n in range(300)]
    tables = compare(*[people(300).assign(email=emails)] * 2)
    assert (tables.layout.entity, len(tables.owners.numbers["source"])) == ("email", 50 + 100)
