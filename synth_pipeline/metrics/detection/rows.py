"""Adversarial validation on rows."""

import numpy as np

from synth_pipeline.comparison import Column, Comparison, shared
from synth_pipeline.metrics.base import Output, Sampling, metric, skipped
from synth_pipeline.metrics.boosting import model_input
from synth_pipeline.metrics.detection.classifier import Detection, Input, detect, equal_classes
from synth_pipeline.metrics.distributions.crowd import CROWD

TELLING = "these columns have a shape or a relation that the generator did not learn"
_HAIR = 0.1  # of the gap to the next common value: rounding to a digit finer than the gap
_NOTHING = "no column is left to classify"


def unaccepted(tables: Comparison) -> list[Column]:
    """The features, less those that differ on purpose."""
    return [column for column in tables.features if column.name not in tables.settings.accept]


def unaccepted_time(tables: Comparison) -> Column | None:
    """The sessions' time, unless it or what follows from it differs on purpose."""
    time, accepted = tables.time, tables.settings.accept
    return time if time and not {"interarrival", "start_times", time.name} & set(accepted) else None


def shared_time(tables: Comparison) -> Column | None:
    """The sessions' time, if it is a calendar that both tables share. A single series may run for
    longer than the source's, or in another period."""
    return None if tables.in_blocks else unaccepted_time(tables)


def _without_slips(tables: Comparison, column: Column, values: np.ndarray) -> np.ndarray:
    """Numbers within a hair of a common real value, as that value. Otherwise the classifier would
    tell 11.51 from 11.5078, and a change of rounding would block."""
    common = column.levels[(tables.counts(column, "source")[:-1] >= CROWD)]
    common = common[np.isfinite(common)]
    if len(common) < 2:
        return values
    nearest = np.searchsorted(common[1:] / 2 + common[:-1] / 2, values)
    gaps = np.diff(common, prepend=-np.inf, append=np.inf)
    reach = _HAIR * np.minimum(gaps[:-1], gaps[1:])
    return np.where(np.abs(values - common[nearest]) <= reach[nearest], common[nearest], values)


def _input(tables: Comparison, column: Column, rows: np.ndarray) -> Input:
    values = model_input(column, rows, rows)
    if column.continuous:
        return Input(column.name, _without_slips(tables, column, values))
    return Input(column.name, values, categorical=True)


@shared
def _detection(tables: Comparison) -> tuple[Detection, Sampling]:
    rows, sampling = equal_classes(tables, None, "rows")
    inputs = [_input(tables, column, rows) for column in unaccepted(tables)]
    return detect(tables, inputs, rows), sampling


@metric("detection", label="AUC of a classifier of rows", tolerance=0.35, cause=TELLING)
def adversarial_auc(tables: Comparison) -> Output:
    """The out-of-fold AUC of LightGBM telling source rows from synthetic ones. Chance is 0.5."""
    if not unaccepted(tables):
        yield skipped(_NOTHING)
        return
    detection, sampling = _detection(tables)
    yield from detection.outputs("rows")
    yield sampling


@metric(
    "detection",
    label="accuracy of a classifier of rows",
    tolerance=0.35,
    blocks=False,
    cause=TELLING,
)
def adversarial_accuracy(tables: Comparison) -> Output:
    """The out-of-fold accuracy of the same classifier, on equal classes. Chance is 0.5."""
    if not unaccepted(tables):
        yield skipped(_NOTHING)
        return
    detection, sampling = _detection(tables)
    yield detection.measurement(detection.accuracy)
    yield sampling
