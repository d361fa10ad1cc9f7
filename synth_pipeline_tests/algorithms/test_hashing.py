"""Row hashes, run hashes and their holders against Python's sets."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from synth_pipeline.algorithms.hashing import (
    add_column,
    count_other_holders,
    hash_runs,
    other_holders,
    sample_by_value,
)
from synth_pipeline_tests.metrics.plain import quick


def hashed(codes):
    hashes = np.zeros(len(codes), np.uint64)
    for place, column in enumerate(codes.T):
        add_column(hashes, column.astype(np.int32), place, 1)
    return hashes


def test_different_rows_have_different_hashes_even_with_their_columns_swapped():
    rows = np.indices((12, 12, 12, 12)).reshape(4, -1).T
    assert len(set(hashed(rows))) == len(rows)
    assert hashed(rows[::-1]).tolist() == hashed(rows)[::-1].tolist()


def test_a_column_can_be_taken_out_again():
    rows = np.random.default_rng(0).integers(1_000, size=(50, 3))
    hashes = hashed(rows)
    add_column(hashes, rows[:, 2].astype(np.int32), 2, -1)
    assert hashes.tolist() == hashed(rows[:, :2]).tolist()


def test_runs_are_equal_only_with_the_same_rows_in_the_same_order():
    rng = np.random.default_rng(0)
    values, order = rng.integers(3, size=400), rng.permutation(400).astype(np.int32)
    ends, sizes = np.arange(4, 400, dtype=np.int32), rng.integers(2, 6, 396).astype(np.uint8)
    runs = hash_runs(hashed(values[:, None]), order, ends, sizes)
    plain = [
        tuple(values[order][: end + 1][-int(size) :]) for end, size in zip(ends, sizes, strict=True)
    ]
    assert len(set(plain)) == len(set(runs)) == len(set(zip(plain, runs, strict=True)))


def test_a_sample_by_value_keeps_the_same_hashes_in_any_table():
    hashes = hashed(np.arange(100_000)[:, None])
    kept, other = set(hashes[sample_by_value(hashes, 0.1)]), hashes[::-3].copy()
    assert 9_500 < len(kept) < 10_500
    assert set(other[sample_by_value(other, 0.1)]) == kept & set(other)


HELD = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 3)), max_size=25)


@settings(quick, max_examples=150)
@given(HELD, HELD)
def test_other_holders_in_another_table(known, asked):
    def arrays(rows):
        hashes, owners = np.array(rows).reshape(-1, 2).T
        return hashes.astype(np.uint64), owners.astype(np.int32)

    expected = [
        min(2, len({other for held, other in known if held == value} - {owner}))
        for value, owner in asked
    ]
    assert count_other_holders(*arrays(known), *arrays(asked)).tolist() == expected


@settings(quick, max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 8), st.integers(0, 4)), max_size=40), st.integers(0, 40))
def test_other_holders(rows, known):
    known = min(known, len(rows))
    rows = [(value, owner + 5 * (at >= known)) for at, (value, owner) in enumerate(rows)]
    expected = [
        min(2, len({other for held, other in rows[:known] if held == value} - {owner}))
        for value, owner in rows
    ]
    hashes, owners = np.array(rows).reshape(-1, 2).T
    assert (
        other_holders(hashes.astype(np.uint64), owners.astype(np.int32), known).tolist() == expected
    )
