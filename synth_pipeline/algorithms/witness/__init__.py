"""Relative living times of the holes in a point cloud (Khrulkov and Oseledets, 2018)."""

from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from synth_pipeline.algorithms.witness.complex import Simplices, witness_complex
from synth_pipeline.algorithms.witness.times import pack_points
from synth_pipeline.errors import InputError
from synth_pipeline.parallel import thread_map

HOLE_COUNTS = 100

_MOST_LANDMARKS = 1024  # a draw keeps a bit for each triple of landmarks


def mrlt(
    points: ArrayLike,
    *,
    landmarks: int = 64,
    gamma: float = 1 / 128,
    draws: int = 100,
    max_points: int = 5000,
    seed: int = 0,
    threads: int | None = None,
) -> np.ndarray:
    """Mean relative living times: entry i is how long the cloud shows exactly i holes, i < 100.

    `points` has one row for each point; at most `max_points` of them are used. Each of `draws`
    draws picks `landmarks` points, or all if there are fewer, and grows their witness complex
    up to `gamma` times the largest distance from a point to a landmark.
    """
    return living_times(points, landmarks, gamma, draws, max_points, seed, threads).mean(axis=0)


def living_times(
    points: ArrayLike,
    landmarks: int,
    gamma: float,
    draws: int,
    max_points: int,
    seed: int,
    threads: int | None,
) -> np.ndarray:
    """The relative living times of each draw, [draws, 100]. The options are those of `mrlt`."""
    cloud = _read_points(points)
    _check_whole(1, landmarks=landmarks, draws=draws, max_points=max_points)
    _check_whole(0, seed=seed)
    if threads is not None:
        _check_whole(1, threads=threads)
    if not isinstance(gamma, Real) or not 0 < float(gamma) < np.inf:
        raise InputError(f"gamma must be a positive number, not {gamma!r}.")

    rng = np.random.default_rng(seed)
    if len(cloud) > max_points:
        cloud = cloud[rng.choice(len(cloud), max_points, replace=False)]
    size = min(landmarks, len(cloud))
    if size > _MOST_LANDMARKS:
        raise InputError(f"landmarks must be at most {_MOST_LANDMARKS}, not {landmarks}.")
    cloud = _rescale(cloud)
    witnesses = pack_points(cloud)
    chosen = [rng.choice(len(cloud), size, replace=False) for _ in range(draws)]
    return np.array(
        thread_map(lambda rows: one_draw(witnesses, cloud[rows], gamma), chosen, threads)
    )


def _read_points(points: ArrayLike) -> np.ndarray:
    try:
        cloud = np.asarray(points, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError("points must be a table of numbers, with none missing.") from error
    if cloud.ndim != 2 or not cloud.size:
        raise InputError(f"points must have rows and columns, but its shape is {cloud.shape}.")
    if not np.isfinite(cloud).all():
        raise InputError("points must be finite, but it holds NaN or infinity.")
    return cloud


def _check_whole(least: int, **options: object) -> None:
    for name, value in options.items():
        if not isinstance(value, Integral) or int(value) < least:
            raise InputError(f"{name} must be a whole number from {least} up, not {value!r}.")


def _rescale(cloud: np.ndarray) -> np.ndarray:
    """Scale by a power of two, which loses no digits, so that squares stay within range."""
    return np.ldexp(cloud, -np.frexp(np.abs(cloud).max())[1], order="C")


def one_draw(witnesses: np.ndarray, landmarks: np.ndarray, gamma: float) -> np.ndarray:
    """The relative living times for these landmarks. `witnesses` come from `pack_points`."""
    if len(landmarks) < 4 or (landmarks == landmarks[0]).all():
        return np.eye(1, HOLE_COUNTS)[0]
    alpha, edges, triangles = witness_complex(witnesses, landmarks, float(gamma))
    holes = _holes(len(landmarks), edges, triangles)
    times = np.minimum(holes / alpha, 1).ravel()
    order = np.argsort(times, kind="stable")
    alive = np.cumsum(np.r_[0, np.tile([1, -1], len(holes))[order]])
    spans = np.diff(times[order], prepend=0, append=1)
    return np.bincount(alive, spans, HOLE_COUNTS)[:HOLE_COUNTS]


def _holes(vertices: int, edges: Simplices, triangles: Simplices) -> np.ndarray:
    """The birth and death of each one-dimensional hole. One that never closes dies at infinity."""
    import gudhi

    tree = gudhi.SimplexTree()
    tree.insert_batch(np.arange(vertices)[None], np.zeros(vertices))
    for corners, times in (edges, triangles):
        if len(times):
            tree.insert_batch(corners.T, times)
    tree.compute_persistence(homology_coeff_field=2, persistence_dim_max=tree.dimension() < 2)
    return tree.persistence_intervals_in_dimension(1)
