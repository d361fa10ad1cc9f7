"""Codes lead back to their values, and sort as they do."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synth_pipeline.tables.encode import comparable, encode_numbers, encode_text, merge_equal
from synth_pipeline_tests.metrics.plain import quick


@quick
@given(st.lists(st.lists(st.none() | st.text("abé", max_size=2)), min_size=1, max_size=3))
def test_text_in_any_chunks(chunks):
    values = [value for chunk in chunks for value in chunk]
    codes, levels = encode_text(pa.chunked_array(chunks, pa.large_string()))
    assert levels.to_pylist() == sorted(set(values) - {None})
    assert [[*levels.to_pylist(), None][code] for code in codes] == values


def assert_round_trip(values):
    codes, levels = encode_numbers(values)
    np.testing.assert_array_equal(levels, np.unique(values[~np.isnan(values)]))
    np.testing.assert_array_equal(np.append(levels, np.nan)[codes], values)


@quick
@given(st.lists(st.floats() | st.sampled_from([0.0, -0.0, np.nan, np.inf, -np.inf])))
def test_a_few_numbers(values):
    assert_round_trip(np.array(values, float))


@pytest.mark.parametrize("nulls", [0, 0.05, 1])
@pytest.mark.parametrize("digits", [1, 6], ids=["repeated", "near-unique"])
def test_many_numbers(digits, nulls):
    rng = np.random.default_rng(0)
    values = np.r_[0.0, -0.0, np.inf, rng.normal(size=110_000).round(digits)]
    assert_round_trip(np.where(rng.random(len(values)) < nulls, np.nan, values))


def test_large_integers_keep_every_digit():
    codes, levels = encode_numbers(pa.chunked_array([[2**62 + 1, None, 2**62]]))
    assert (codes.tolist(), levels.tolist()) == ([1, 2, 0], [2**62, 2**62 + 1])


def test_merging_keeps_null_last():
    codes, levels = merge_equal(np.array([3, 2, 1, 0]), np.array([1.0, 1.0, 2.0]))
    assert (codes.tolist(), levels.tolist()) == ([2, 1, 0, 0], [1, 2])


@pytest.mark.parametrize(
    ("first", "second", "single", "equal"),
    [
        (0.1 + 0.2, 0.3, False, True),
        (1.00000000001, 1, False, False),
        (1e-30 * (1 + 1e-14), 1e-30, False, True),
        (10**15 + 1, 10**15, False, False),
        (np.float32(0.1), 0.1, True, True),
        (1e300, 2e300, True, False),
    ],
)
def test_which_numbers_are_equal(first, second, single, equal):
    rounded = comparable(np.array([first, second], float), single)
    assert (rounded[0] == rounded[1]) == equal


@quick
@given(st.lists(st.floats(allow_nan=False)), st.booleans())
def test_rounding_keeps_order_and_finiteness(values, single):
    levels = np.unique(values)
    rounded = comparable(levels, single)
    assert (rounded[1:] >= rounded[:-1]).all()
    assert (np.isfinite(rounded) == np.isfinite(levels)).all()
