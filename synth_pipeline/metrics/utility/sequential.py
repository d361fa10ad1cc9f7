"""Efficacy of an LSTM on sessions."""

from synth_pipeline.algorithms.lstm import Task, predict
from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Output, metric, skipped
from synth_pipeline.metrics.utility.device import resolve_device
from synth_pipeline.metrics.utility.efficacy import DECLARED, judge_efficacy
from synth_pipeline.metrics.utility.sequences import Sequencer
from synth_pipeline.metrics.utility.split import cannot_train, split
from synth_pipeline.metrics.utility.target import Target
from synth_pipeline.parallel import thread_count
from synth_pipeline.tables.kinds import FEWEST_ENTITIES

_SEEDS = 3
_MOST_ROWS = 60_000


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
