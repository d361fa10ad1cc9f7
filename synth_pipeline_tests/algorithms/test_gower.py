"""The nearest-record search against a plain comparison of every pair."""

import gc
import weakref

import numpy as np
import pytest

from synth_pipeline.algorithms.gower import GowerIndex, Records


def records(rng, rows, p, q, *, levels=None, codes=4, nulls=0.1):
    numbers = rng.normal(0.5, 0.4, (rows, p))
    if levels:
        numbers = np.round(numbers * levels) / levels
    numbers[rng.random((rows, p)) < nulls] = np.nan
    return Records(numbers.astype(np.float32), rng.integers(0, codes, (rows, q), dtype=np.int32))


def all_distances(queries, reference):
    ours, theirs = queries.numbers[:, None].astype(float), reference.numbers[None].astype(float)
    gaps = np.minimum(abs(ours - theirs), 1)
    gaps = np.where(np.isnan(gaps), np.isnan(ours) != np.isnan(theirs), gaps)
    differ = queries.categories[:, None] != reference.categories[None]
    return np.concatenate([gaps, differ], axis=2).mean(axis=2)


def assert_exact(queries, reference, owners=None, exclude=None):
    distances, found = GowerIndex(reference, owners).search(queries, exclude)
    pairs = all_distances(queries, reference)
    if exclude is not None:
        pairs[exclude[:, None] == owners] = np.inf
    least = pairs.min(axis=1)
    matched = np.isfinite(least)
    np.testing.assert_array_equal(found >= 0, matched)
    np.testing.assert_allclose(distances, np.minimum(least, 1), rtol=2e-6)
    np.testing.assert_allclose(pairs[matched, found[matched]], least[matched], rtol=2e-6)


@pytest.mark.parametrize("seed", range(80))
def test_random_tables_match_a_search_of_every_pair(seed):
    rng = np.random.default_rng(seed)
    p, q = [(1, 0), (0, 1), (5, 0), (0, 6), (3, 3), (1, 8), (20, 10)][seed % 7]
    rows = rng.choice([1, 2, 32, 33, 700, 3_000])
    shape = {
        "levels": rng.choice([0, 1, 8]),
        "codes": rng.choice([1, 2, 40, 5_000_000]),
        "nulls": rng.choice([0, 0.1, 0.9, 1]),
    }
    reference = records(rng, rows, p, q, **shape)
    queries = records(rng, 40, p, q, **shape | {"nulls": 0.2})
    entities = rng.choice([1, 3, rows])
    owners = rng.integers(0, entities, rows, dtype=np.int32)
    assert_exact(queries, reference)
    assert_exact(queries, reference, owners, rng.integers(-1, entities, 40, dtype=np.int32))


def test_a_deep_tree_leaves_out_owners_that_fill_whole_branches():
    table = records(np.random.default_rng(0), 40_000, 2, 1, nulls=0.01)
    owners = np.digitize(table.numbers[:, 0], np.linspace(0, 1, 7)).astype(np.int32)
    assert_exact(Records(table.numbers[:60], table.categories[:60]), table, owners, owners[:60])


def test_excluding_no_owner_keeps_rows_that_have_none():
    table, nobody = records(np.random.default_rng(0), 100, 2, 1), np.full(100, -1, np.int32)
    assert not GowerIndex(table, nobody).search(table, nobody)[0].any()


def test_rare_rows_are_found_among_duplicates():
    rng = np.random.default_rng(0)
    reference = Records(np.full((20_000, 2), 0.5, np.float32), np.ones((20_000, 1), np.int32))
    rare = records(rng, 30, 2, 1)
    reference.numbers[::700], reference.categories[::700] = rare.numbers[1:], rare.categories[1:]
    assert_exact(rare, reference)


def test_identical_rows_are_at_exactly_zero():
    table = records(np.random.default_rng(0), 5_000, 7, 3)
    distances, found = GowerIndex(table).search(table)
    assert (distances.dtype, found.dtype) == (np.float64, np.int64)
    assert not distances.any()
    np.testing.assert_array_equal(table.numbers[found], table.numbers)


def test_extreme_numbers_and_neighbouring_large_codes_stay_distinct():
    top = np.finfo(np.float32).max
    numbers = np.array([[top], [-top], [np.nan], [0], [1e-30]], np.float32)
    table = Records(numbers, np.arange(100_000_000, 100_000_005, dtype=np.int32)[:, None])
    owners = np.arange(5, dtype=np.int32)
    assert_exact(table, table, owners, owners)


def test_results_do_not_depend_on_threads_or_on_other_queries():
    rng = np.random.default_rng(0)
    reference, queries = (records(rng, rows, 2, 3, levels=2) for rows in (150_000, 3_000))
    expected = GowerIndex(reference, threads=1).search(queries)
    index = GowerIndex(reference, threads=5)
    np.testing.assert_array_equal(index.search(queries), expected)
    some = Records(queries.numbers[::-7], queries.categories[::-7])
    np.testing.assert_array_equal(index.search(some), np.array(expected)[:, ::-7])


def test_empty_tables():
    rng = np.random.default_rng(0)
    none, some = records(rng, 0, 2, 1), records(rng, 3, 2, 1)
    np.testing.assert_array_equal(GowerIndex(none).search(some), [[1, 1, 1], [-1, -1, -1]])
    np.testing.assert_array_equal(GowerIndex(some).search(none), [[], []])


def test_rows_without_columns_are_identical():
    table = records(np.random.default_rng(0), 100, 0, 0)
    distances, found = GowerIndex(table).search(table)
    assert not distances.any() and (found >= 0).all()


def test_the_reference_is_neither_changed_nor_kept():
    table, same = (records(np.random.default_rng(0), 500, 2, 2) for _ in range(2))
    owners = np.arange(500, dtype=np.int32)
    index = GowerIndex(table, owners)
    np.testing.assert_array_equal(table.numbers, same.numbers)
    inputs = [weakref.ref(array) for array in (table.numbers, table.categories, owners)]
    del table, owners
    gc.collect()
    assert all(array() is None for array in inputs)
    assert not index.search(same)[0].any()


def test_mismatched_shapes_are_refused():
    rng = np.random.default_rng(0)
    table = records(rng, 5, 2, 1)
    with pytest.raises(ValueError, match="columns"):
        GowerIndex(table).search(records(rng, 5, 1, 2))
    with pytest.raises(ValueError, match="each row"):
        GowerIndex(table, np.zeros(4, np.int32))
    with pytest.raises(ValueError, match="each query"):
        GowerIndex(table, np.zeros(5, np.int32)).search(table, np.zeros(4, np.int32))


@pytest.mark.parametrize("seed", range(24))
def test_the_two_nearest_owners_match_a_search_of_every_pair(seed):
    rng = np.random.default_rng(seed)
    rows, entities = [1, 40, 6_000][seed % 3], [1, 2, 7, 3_000][seed % 4]
    table, queries = (records(rng, n, 2, 1, levels=seed // 12 * 6) for n in (rows, 50))
    # Owners lie in bands, so that some fill whole branches.
    bands = np.nan_to_num(table.numbers[:, 0]).argsort().argsort() * entities // rows
    owners, exclude = bands.astype(np.int32), rng.integers(-1, entities, 50, dtype=np.int32)
    pairs = np.where(exclude[:, None] == owners, 1, all_distances(queries, table))
    by_owner = [pairs[:, owners == owner].min(axis=1) for owner in np.unique(owners)]
    expected = np.sort([*by_owner, np.ones(50)], axis=0)[:2]
    first, nearest, second = GowerIndex(table, owners).search_two(queries, exclude)
    np.testing.assert_allclose([first, second], expected, rtol=2e-6)
    np.testing.assert_allclose(pairs[np.arange(50), nearest], first, rtol=2e-6)
