"""Train on synthetic data, test on real data, and compare with training on real data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.base import Chart, Measurement, Output, Sampling, skipped, undefined
from synth_pipeline.metrics.boosting import balanced, by_frequency
from synth_pipeline.metrics.validity.holdout import holdout_problem
from synth_pipeline.noise.shares import error_of_sum
from synth_pipeline.settings import Role

DECLARED: dict[str, Any] = {
    "label": "score against a model trained on real data",
    "tolerance": 0.2,
    "worst": 0.0,
    "higher_is_better": True,
    "needs": ("interarrivals",),
    "cause": "the target's relation to the other columns was not learned",
}
_MOST_CLASSES = 24
_FEW_VALUES = 20
_TEST_SHARE = 0.25
_SMALLER_REAL_MODELS = 3


@dataclass(frozen=True)
class Target:
    """What is predicted: one of `classes` or, if there are none, a number."""

    column: Column
    classes: int
    seen: np.ndarray  # the source's codes, which rank the classes

    @classmethod
    def of(cls, tables: Comparison) -> "Target":
        column = tables.columns[str(tables.settings.target)]
        counts = tables.counts(column, "source")[:-1]
        distinct = int(np.count_nonzero(counts))
        if column.continuous:
            values = column.levels[counts > 0]
            if distinct > _FEW_VALUES or (distinct > 2 and (values != np.rint(values)).any()):
                return cls(column, 0, np.empty(0))
        common = np.argsort(-counts, kind="stable")[: min(distinct, _MOST_CLASSES)]
        return cls(column, min(distinct, _MOST_CLASSES + 1), common)

    def values(self, rows: np.ndarray) -> np.ndarray:
        """Class numbers or numbers, with NaN for nulls and for classes that the source lacks."""
        if not self.classes:
            return self.column.numbers(rows)
        codes = self.column.codes[rows]
        labels = by_frequency(codes, self.seen, len(self.seen)).astype(np.float64)
        labels[(codes == self.column.null) | (labels == self.classes)] = np.nan
        return labels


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


def _credit(
    target: Target, truth: np.ndarray, guesses: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """Each test example's part in each score, its weight, and the score of chance."""
    if target.classes:
        weights = balanced(truth.astype(np.int64))
        return (guesses == truth) * weights, weights, 1 / len(np.unique(truth))
    spread = np.square(truth - truth.mean())
    return (spread - np.square(guesses - truth)) / spread.sum(), spread, 0.0


def judge_efficacy(
    target: Target, truth: np.ndarray, owners: np.ndarray, guesses: list[np.ndarray], **figures: Any
) -> Output:
    """Score `guesses[training][seed, example]`, by balanced accuracy or by R² of at least 0."""
    name, score_name = target.column.name, "balanced accuracy" if target.classes else "R²"
    credit, weights, chance = _credit(target, truth, np.array(guesses))
    scores = np.maximum(credit.sum(axis=2), 0)
    credit = credit.mean(axis=1) * (scores.mean(axis=1) > 0)[:, None]
    real, made = map(float, scores[:2].mean(axis=1))
    if real - chance <= 2 * error_of_sum(credit[0], owners, weights):
        reason = (
            f"a model trained on real data does no better than chance ({score_name} {real:.2f})"
        )
        yield skipped(reason, name)
        return
    peers = slice(2, None) if len(scores) > 2 else slice(0, 1)
    variances = [
        error_of_sum(credit[1] - credit[peers].mean(axis=0), owners, weights) ** 2,
        scores[:2].var(axis=1).sum() / max(scores.shape[1] - 1, 1),
        2 * scores[peers].mean(axis=1).var(),
    ]
    shown = {"real": real, "synthetic": made, "chance": chance}
    yield Measurement(
        made / real,
        float(scores[peers].mean()) / real,
        float(np.sqrt(sum(variances))) / real,
        subject=(name,),
        tolerance=DECLARED["tolerance"] * (real - chance) / real,
        detail=f"Trained on the candidate, its {score_name} is {made:.2f}; on the source, "
        f"{real:.2f}; by chance, {chance:.2f}.",
        figures={"score": score_name, **shown, "spread": float(scores[:2].std(axis=1).max())}
        | figures,
    )
    series = {"source": [real], "synthetic": [made], "chance": [chance]}
    yield Chart(
        "bars", f"Predicting {name} on real data", [score_name], series, (name,), scale="signed"
    )
