"""Sessions as the LSTM's inputs."""

import numpy as np

from synth_pipeline.algorithms.lstm import Sequences
from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.metrics.boosting import by_frequency
from synth_pipeline.metrics.sessions.interarrival import gaps
from synth_pipeline.metrics.utility.target import Target
from synth_pipeline.settings import Role

_MOST_CATEGORIES = 32
_FARTHEST = 10  # standard deviations


def _inputs(
    column: Column, rows: np.ndarray, training: np.ndarray, log: bool = False
) -> np.ndarray:
    """One column as the LSTM's inputs, imputed and scaled by the training rows."""
    if not column.continuous and column.facts.type != "boolean":
        codes, seen = column.codes[rows], column.codes[training]
        width = min(len(np.unique(seen)), _MOST_CATEGORIES)
        return by_frequency(codes, seen, width)[:, None] == np.arange(width)
    values, seen = column.numbers(rows), column.numbers(training)
    if log:
        values, seen = np.log1p(values), np.log1p(seen)
    seen = seen[~np.isnan(seen)]
    if not len(seen):
        return np.zeros((len(rows), 1))
    values[np.isnan(values)] = seen.mean() if column.continuous else seen.mean() > 0.5
    return np.clip((values - seen.mean()) / (seen.std() or 1), -_FARTHEST, _FARTHEST)[:, None]


class Sequencer:
    """Turns positions in session order into sequences. The target is never among the inputs."""

    def __init__(self, tables: Comparison, target: Target) -> None:
        self.tables, self.target = tables, target
        self.columns = [c for c in (*tables.features, tables.time) if c and c is not target.column]
        self.place = np.empty(tables.total_rows, np.int32)
        self.place[tables.order] = np.arange(len(tables.order), dtype=np.int32)
        source = tables.part(tables.first_rows, "source")
        labels, firsts = target.values(self.ordered("source")), tables.starts[source]
        self.sessions = len(firsts)
        highest, lowest = np.fmax.reduceat(labels, firsts), np.fmin.reduceat(labels, firsts)
        self.per_step = bool((highest > lowest).any())

    def ordered(self, role: Role) -> np.ndarray:
        return self.tables.order[self.tables.part(self.tables.order, role)]

    def labelled(self, rows: np.ndarray) -> np.ndarray:
        """The rows of the sequences that have a label somewhere."""
        offsets = self.offsets(rows)
        known = np.logical_or.reduceat(~np.isnan(self.target.values(rows)), offsets[:-1])
        return rows[np.repeat(known, np.diff(offsets))]

    def offsets(self, rows: np.ndarray) -> np.ndarray:
        """A sequence starts with each session, and wherever rows were left out."""
        places = self.place[rows]
        starts = (self.tables.steps[places] == 0) | (np.diff(places, prepend=-2) != 1)
        return np.append(np.flatnonzero(starts), len(rows))

    def sequences(self, rows: np.ndarray, training: np.ndarray) -> Sequences:
        parts = [_inputs(column, rows, training) for column in self.columns]
        if self.tables.time:
            parts.append(_inputs(gaps(self.tables), rows, training, log=True))
        offsets, labels = self.offsets(rows), self.target.values(rows)
        if not self.per_step:
            places = np.where(np.isnan(labels), len(rows), np.arange(len(rows)))
            labels = np.append(labels, np.nan)[np.minimum.reduceat(places, offsets[:-1])]
        values = np.nan_to_num(np.hstack(parts, dtype=np.float32, casting="unsafe"))
        return Sequences(values, offsets, np.nan_to_num(labels, nan=-1).astype(np.int64))
