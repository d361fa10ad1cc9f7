"""The rows that models are trained and tested on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Measurement, Sampling, skipped, undefined
from synth_pipeline.metrics.utility.target import Target
from synth_pipeline.metrics.validity.holdout import holdout_problem
from synth_pipeline.settings import Role

_TEST_SHARE = 0.25
_SMALLER_REAL_MODELS = 3


@dataclass(frozen=True)
class Split:
    """Positions to train on: the source, the candidate, then parts of the source of its size."""

    trainings: list[np.ndarray]
    test: np.ndarray
    sampling: list[Sampling]


def split(
    tables: Comparison, usable: Callable[[Role], np.ndarray], most: int, augment: bool
) -> Split:
    """Test on the holdout, else on a quarter of the source's entities."""

    def take(rows: np.ndarray, size: int, purpose: str) -> np.ndarray:
        return rows[tables.sample_entities(rows, size, purpose)]

    real, made = usable("source"), usable("synthetic")
    if "holdout" in tables.roles:
        holdout_problem(tables)  # refuses one that repeats the source
        test = usable("holdout")
    else:
        entities, owners = len(tables.entities.numbers["source"]), tables.entities.of_row[real]
        held = tables.random("test").permutation(entities) < _TEST_SHARE * entities
        real, test = real[~held[owners]], real[held[owners]]
    given = {
        "real rows trained on": real,
        "synthetic rows trained on": made,
        "rows tested on": test,
    }
    real, made, test = taken = [take(rows, most, what) for what, rows in given.items()]
    sampling = [
        Sampling(what, len(rows), len(given[what])) for what, rows in zip(given, taken, strict=True)
    ]
    trainings = [real, np.r_[real, made] if augment else made]
    if len(trainings[1]) < 0.8 * len(real):
        trainings += [take(real, len(made), f"part {n}") for n in range(_SMALLER_REAL_MODELS)]
    return Split(trainings, test, sampling)


def cannot_train(target: Target, parts: Split) -> Measurement | None:
    """A skip if the real data leaves nothing to learn, or the worst value if the candidate does."""
    name = target.column.name
    real, made, test = (
        np.unique(values[~np.isnan(values)])
        for values in map(target.values, (*parts.trainings[:2], parts.test))
    )
    if min(len(real), len(test)) < 2:
        return skipped("the real data has only one value of the target to train or test on", name)
    if len(made) < 2 and (not len(made) or not _one_sided(target, parts.trainings[2:])):
        return undefined("the candidate has one value of the target, or none", name, reference=1.0)
    return None


def _one_sided(target: Target, parts: list[np.ndarray]) -> bool:
    """Whether as few real rows come close to having one value of the target too."""
    return any(
        len(rows) - np.unique(target.values(rows), return_counts=True)[1].max() < 5
        for rows in parts
    )
