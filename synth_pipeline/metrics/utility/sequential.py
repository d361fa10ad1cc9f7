"""Efficacy of an LSTM on sessions."""

import numpy as np

from synth_pipeline.algorithms.lstm import Sequences, Task, predict
from synth_pipeline.comparison import Column, Comparison
from synth_pipeline.comparison.entities import FEWEST_ENTITIES
from synth_pipeline.metrics.base import Output, metric, skipped
from synth_pipeline.metrics.boosting import by_frequency
from synth_pipeline.metrics.sessions.interarrival import gaps
from synth_pipeline.metrics.utility.device import resolve_device
from synth_pipeline.metrics.utility.efficacy import (
    DECLARED,
    Target,
    cannot_train,
    judge_efficacy,
    split,
)
from synth_pipeline.parallel import thread_count
from synth_pipeline.settings import Role

_SEEDS = 3
_MOST_ROWS = 60_000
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


@metric(
    "utility",
    applies=lambda settings: settings.target and settings.sessions,
    uses_device=True,
    **DECLARED,
)
def lstm_efficacy(tables: Comparison, augment: bool = False) -> Output:
    """The balanced accuracy on real sessions of an LSTM trained on the candidate, over that of one
    trained on the source."""
    target = Target.of(tables)
    name = target.column.name
    if not target.classes:
        yield skipped("the target is not discrete; make it categorical under `columns`", name)
        return
    sequencer = Sequencer(tables, target)
    if not sequencer.columns:
        yield skipped("there is no column to predict it from", name)
        return
    if not sequencer.per_step and sequencer.sessions < FEWEST_ENTITIES:
        yield skipped(f"the source has fewer than {FEWEST_ENTITIES} sessions", name)
        return
    parts = split(
        tables, lambda role: sequencer.labelled(sequencer.ordered(role)), _MOST_ROWS, augment
    )
    if problem := cannot_train(target, parts):
        yield problem
        return
    test, device = sequencer.labelled(parts.test), resolve_device(tables.settings.compute.device)
    tasks = [
        Task(sequencer.sequences(rows, rows), sequencer.sequences(test, rows))
        for rows in map(sequencer.labelled, parts.trainings)
        if len(rows)
    ]
    guesses = predict(
        tasks,
        classes=target.classes,
        per_step=sequencer.per_step,
        seeds=[tables.settings.seed + number for number in range(_SEEDS)],
        device=device,
        threads=thread_count(tables.threads),
    )
    truth = tasks[0].test.labels
    examples, known = test if sequencer.per_step else test[tasks[0].test.offsets[:-1]], truth >= 0
    yield from judge_efficacy(
        target,
        truth[known],
        tables.entities.of_row[examples[known]],
        [own[:, known] for own in guesses],
        device=device,
        predicted="per step" if sequencer.per_step else "per session",
    )
    yield from parts.sampling
