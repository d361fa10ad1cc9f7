"""Adversarial validation on whole sessions."""

from collections.abc import Iterator

import numpy as np

from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.base import Output, metric, skipped, undefined
from synth_pipeline.metrics.boosting import model_input
from synth_pipeline.metrics.detection.classifier import Input, detect, equal_classes
from synth_pipeline.metrics.detection.rows import TELLING, unaccepted, unaccepted_time
from synth_pipeline.metrics.validity.shape import entities_needed
from synth_pipeline.tables.kinds import FEWEST_ENTITIES


class Summaries:
    """Statistics of the rows of some sessions, one for each session."""

    def __init__(self, tables: Comparison, chosen: np.ndarray) -> None:
        self.lengths = np.diff(tables.starts)[chosen]
        self.firsts = np.cumsum(self.lengths) - self.lengths
        self.lasts = self.firsts + self.lengths - 1
        shift = np.repeat(tables.starts[chosen] - self.firsts, self.lengths)
        self.rows = tables.order[np.arange(len(shift)) + shift]

    def mean(self, values: np.ndarray) -> np.ndarray:
        present = ~np.isnan(values)
        with np.errstate(invalid="ignore", over="ignore"):
            sums = np.add.reduceat(np.where(present, values, 0), self.firsts)
            return sums / np.add.reduceat(present, self.firsts, dtype=np.int64)

    def changes(self, values: np.ndarray) -> np.ndarray:
        steps = np.diff(values, prepend=np.nan)
        steps[self.firsts] = np.nan
        return steps

    def of(self, column: Column) -> Iterator[Input]:
        name = column.name
        if column.continuous:
            values = column.numbers(self.rows)
            mean = self.mean(values)
            spread = self.mean(np.abs(values - np.repeat(mean, self.lengths)))
            moves = self.mean(np.abs(self.changes(values)))
            statistics = [values[self.firsts], values[self.lasts], mean, spread, moves]
            yield from (Input(name, statistic) for statistic in statistics)
            return
        for rows in (self.rows[self.firsts], self.rows[self.lasts]):
            yield Input(name, model_input(column, rows, rows), categorical=True)
        codes = column.codes[self.rows].astype(np.float64)
        yield Input(name, self.mean(np.sign(np.abs(self.changes(codes)))))


@metric(
    "detection",
    label="AUC of a classifier of sessions",
    tolerance=0.35,
    applies=lambda settings: settings.sessions,
    cause=TELLING,
)
def session_adversarial_auc(tables: Comparison) -> Output:
    """The out-of-fold AUC of LightGBM on one row for each session: its length, and each column's
    first and last value, mean, spread and rate of change."""
    if tables.part(tables.first_rows, "source").stop < FEWEST_ENTITIES:
        yield skipped(f"the source has fewer than {FEWEST_ENTITIES} sessions")
        return
    chosen, sampling = equal_classes(tables, tables.first_rows, "sessions")
    if len(chosen) // 2 < entities_needed(tables)[1]:
        yield undefined("the candidate has too few sessions", reference=0.5)
        return
    sessions, accepted = Summaries(tables, chosen), tables.settings.accept
    length = sessions.lengths * ("session_length" not in accepted)
    inputs = [Input("session_length", length.astype(np.float64))]
    for column in filter(None, (*unaccepted(tables), unaccepted_time(tables))):
        inputs.extend(sessions.of(column))
    yield from detect(tables, inputs, tables.first_rows[chosen]).outputs("sessions")
    yield sampling
