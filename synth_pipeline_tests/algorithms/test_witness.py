"""Relative living times against gudhi's own witness complex."""

import gudhi
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from synth_pipeline.algorithms.witness import living_times, mrlt, one_draw
from synth_pipeline.algorithms.witness.times import pack_points
from synth_pipeline.errors import InputError

NO_HOLES = np.eye(100)[0]


def circle(rng, count):
    angle = rng.uniform(0, 2 * np.pi, count)
    return np.c_[np.cos(angle), np.sin(angle)] + rng.normal(0, 0.05, (count, 2))


CLOUDS = {
    "circle": circle,
    "line": lambda rng, count: rng.random((count, 1)),
    "wide": lambda rng, count: rng.normal(size=(count, 33)),
    "grid": lambda rng, count: rng.integers(0, 4, (count, 3)).astype(float),
    "outliers": lambda rng, count: rng.standard_cauchy((count, 6)),
    "far from the origin": lambda rng, count: rng.random((count, 5)) + 1e7,
}


def draw_living_times(points, chosen, gamma):
    cloud = np.ascontiguousarray(points, float)
    return one_draw(pack_points(cloud), cloud[chosen], gamma)


def by_gudhi(points, landmarks, gamma):
    distances = cdist(points, points[landmarks])
    alpha = gamma * distances.max()
    table = [sorted(enumerate(row), key=lambda pair: pair[1]) for row in distances.tolist()]
    tree = gudhi.WitnessComplex(table).create_simplex_tree(alpha, limit_dimension=2)
    tree.compute_persistence(homology_coeff_field=2, persistence_dim_max=True)
    holes = np.minimum(tree.persistence_intervals_in_dimension(1).reshape(-1, 2), alpha)
    times = np.unique(np.r_[0, alpha, holes.ravel()])
    shares = np.zeros(100)
    for start, length in zip(times, np.diff(times), strict=False):
        alive = ((holes[:, 0] <= start) & (start < holes[:, 1])).sum()
        if alive < 100:
            shares[alive] += length / alpha
    return shares


@pytest.mark.parametrize("cloud", CLOUDS)
@pytest.mark.parametrize(
    ("count", "landmarks", "gamma"),
    [
        (150, 64, 1 / 128),
        (300, 24, 1 / 8),
        (60, 12, 2),
        (30, 30, 1 / 16),
        (20, 4, 1 / 2),
        (200, 70, 1 / 1000),
    ],
)
def test_a_draw_equals_gudhi(cloud, count, landmarks, gamma):
    rng = np.random.default_rng(count)
    points = CLOUDS[cloud](rng, count)
    chosen = rng.choice(count, landmarks, replace=False)
    expected = by_gudhi(points, chosen, gamma)
    np.testing.assert_allclose(
        draw_living_times(points, chosen, gamma), expected, rtol=0, atol=1e-9
    )


@pytest.mark.parametrize("seed", range(60))
def test_small_clouds_with_ties_and_repeats_equal_gudhi(seed):
    rng = np.random.default_rng(seed)
    count, axes = rng.integers(16, 120), rng.integers(2, 7)
    points = rng.integers(0, rng.choice([2, 3, 6, 1_000]), (count, axes))
    chosen, gamma = rng.choice(count, rng.integers(4, 17), replace=False), rng.choice([0.05, 0.3])
    expected = by_gudhi(points, chosen, gamma)
    np.testing.assert_allclose(
        draw_living_times(points, chosen, gamma), expected, rtol=0, atol=1e-9
    )


def test_time_with_a_hundred_holes_or_more_is_left_out():
    points, chosen = np.random.default_rng(0).normal(size=(1_000, 40)), np.arange(140)
    expected = by_gudhi(points, chosen, 1 / 64)
    assert expected.sum() < 0.99
    np.testing.assert_allclose(
        draw_living_times(points, chosen, 1 / 64), expected, rtol=0, atol=1e-9
    )


@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_a_circle_has_one_hole_at_any_scale(scale):
    points = circle(np.random.default_rng(0), 1_000) * scale
    assert mrlt(points, landmarks=32, gamma=1 / 8, draws=10)[1] > 0.9


def test_draws_depend_on_the_seed_and_not_on_threads():
    points = np.random.default_rng(0).normal(size=(900, 4))
    options = {"landmarks": 64, "gamma": 1 / 128, "draws": 6, "max_points": 500, "seed": 0}
    times = living_times(points, threads=1, **options)
    assert times.shape == (6, 100)
    np.testing.assert_array_equal(living_times(points, threads=4, **options), times)
    np.testing.assert_array_equal(mrlt(pd.DataFrame(points), **options), times.mean(axis=0))
    assert (living_times(points, threads=1, **options | {"seed": 1}) != times).any()


def test_fewer_points_than_landmarks_are_all_used():
    points = circle(np.random.default_rng(0), 20)
    expected = by_gudhi(points, np.arange(20), 1 / 8)
    np.testing.assert_allclose(
        mrlt(points.tolist(), gamma=1 / 8, draws=3), expected, rtol=0, atol=1e-9
    )


@pytest.mark.parametrize(
    "points", [np.ones((200, 3)), np.zeros((200, 1)), [[1, 2]], [[0], [1]], np.eye(3)]
)
def test_identical_or_too_few_points_have_no_holes(points):
    np.testing.assert_array_equal(mrlt(points, draws=2), NO_HOLES)


@pytest.mark.parametrize(
    "points", [[[0, np.nan]], [[np.inf]], [1, 2], [], [[]], [[1], [1, 2]], [["a"]], None]
)
def test_bad_points_are_refused(points):
    with pytest.raises(InputError, match="points"):
        mrlt(points)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("landmarks", 0),
        ("landmarks", 2.5),
        ("landmarks", 2_000),
        ("gamma", 0),
        ("gamma", np.nan),
        ("gamma", "1/8"),
        ("draws", 0),
        ("max_points", -1),
        ("seed", -1),
        ("threads", 0),
    ],
)
def test_bad_options_are_refused(name, value):
    with pytest.raises(InputError, match=name):
        mrlt(np.arange(2_000)[:, None], **{name: value})
