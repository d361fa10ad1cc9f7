"""LightGBM with its default trees and bins, made repeatable."""

from typing import TYPE_CHECKING, Any

import numpy as np

from synth_pipeline.comparison import Column
from synth_pipeline.faults import machine_faults

if TYPE_CHECKING:
    from lightgbm import Booster

_MOST_CATEGORIES = 254


def by_frequency(codes: np.ndarray, seen: np.ndarray, most: int) -> np.ndarray:
    """Each code's rank among the `most` commonest in `seen`, and `most` for any other."""
    values, counts = np.unique(seen, return_counts=True)
    if not len(values):
        return np.full(len(codes), most)
    ranks = np.empty(len(values), np.int64)
    ranks[np.argsort(-counts, kind="stable")] = np.minimum(np.arange(len(values)), most)
    places = np.minimum(np.searchsorted(values, codes), len(values) - 1)
    return np.where(values[places] == codes, ranks[places], most)


def model_input(column: Column, rows: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Numbers as they are, and categories ranked by how common they are in the rows `seen`."""
    if column.continuous:
        return column.numbers(rows)
    return by_frequency(column.codes[rows], column.codes[seen], _MOST_CATEGORIES).astype(np.float64)


def balanced(labels: np.ndarray) -> np.ndarray:
    """Weights that give each class the same total, and add up to 1."""
    counts = np.bincount(labels)
    return 1 / (counts[labels] * np.count_nonzero(counts))


def fit(
    inputs: np.ndarray, targets: np.ndarray, categorical: list[bool], classes: int, seed: int
) -> "Booster":
    """Train on one thread, with classes weighted equally. No classes means regression."""
    with machine_faults():  # its import fails where the system has no OpenMP library
        import lightgbm

    objective: dict[str, Any] = {"objective": "binary" if classes else "regression"}
    if classes > 2:
        objective = {"objective": "multiclass", "num_class": classes}
    fixed = {"num_threads": 1, "deterministic": True, "force_col_wise": True, "verbosity": -1}
    data = lightgbm.Dataset(
        inputs,
        targets,
        weight=balanced(targets) * len(targets) if classes else None,
        categorical_feature=np.flatnonzero(categorical).tolist(),
        params={"feature_pre_filter": False},
    )
    return lightgbm.train({**objective, **fixed, "seed": seed}, data)


def predict(model: "Booster", inputs: np.ndarray) -> np.ndarray:
    return np.asarray(model.predict(inputs, num_threads=1))
