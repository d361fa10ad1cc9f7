"""Efficacy of gradient boosting on rows."""

import numpy as np

from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Output, metric, skipped
from synth_pipeline.metrics.boosting import fit, model_input, predict
from synth_pipeline.metrics.utility.efficacy import DECLARED, judge_efficacy
from synth_pipeline.metrics.utility.split import cannot_train, split
from synth_pipeline.metrics.utility.target import Target
from synth_pipeline.parallel import thread_map
from synth_pipeline.settings import Role

_MOST_ROWS, _MOST_ROWS_FOR_MANY_CLASSES = 50_000, 15_000


@metric("utility", applies=lambda settings: settings.target and not settings.sessions, **DECLARED)
def tabular_efficacy(tables: Comparison, augment: bool = False) -> Output:
    """The score on real rows of LightGBM trained on the candidate, over that of one trained on the
    source."""
    target = Target.of(tables)
    columns = [column for column in tables.features if column is not target.column]
    if not columns:
        yield skipped("there is no column to predict it from", target.column.name)
        return

    def labelled(role: Role) -> np.ndarray:
        rows = tables.positions(role)
        return rows[~np.isnan(target.values(rows))]

    most = _MOST_ROWS if target.classes <= 2 else _MOST_ROWS_FOR_MANY_CLASSES
    parts = split(tables, labelled, most, augment)
    if problem := cannot_train(target, parts):
        yield problem
        return

    def guess(rows: np.ndarray) -> np.ndarray:
        train, test = (
            np.column_stack([model_input(column, own, rows) for column in columns])
            for own in (rows, parts.test)
        )
        values, kinds = target.values(rows), [not column.continuous for column in columns]
        if not target.classes:  # centred, since LightGBM holds targets in single precision
            centre, scale = np.median(values), np.ptp(values) or 1.0
            model = fit(train, (values - centre) / scale, kinds, 0, tables.settings.seed)
            return predict(model, test)[None] * scale + centre
        present, labels = np.unique(values, return_inverse=True)
        scores = predict(
            fit(train, labels, kinds, max(len(present), 2), tables.settings.seed), test
        )
        return present[scores.argmax(axis=1) if scores.ndim > 1 else (scores > 0.5) * 1][None]

    guesses = thread_map(guess, parts.trainings, tables.threads)
    owners = tables.entities.of_row[parts.test]
    yield from judge_efficacy(target, target.values(parts.test), owners, guesses)
    yield from parts.sampling
