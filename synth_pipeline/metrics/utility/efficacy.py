"""Train on synthetic data, test on real data, and compare with training on real data."""

from typing import Any

import numpy as np

from synth_pipeline.metrics.base import Chart, Measurement, Output, skipped
from synth_pipeline.metrics.boosting import balanced
from synth_pipeline.metrics.utility.target import Target
from synth_pipeline.noise.shares import error_of_sum

DECLARED: dict[str, Any] = {
    "label": "score against a model trained on real data",
    "tolerance": 0.2,
    "worst": 0.0,
    "higher_is_better": True,
    "needs": ("interarrivals",),
    "cause": "the target's relation to the other columns was not learned",
}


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
