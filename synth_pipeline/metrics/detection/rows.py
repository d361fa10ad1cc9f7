"""Adversarial validation on rows."""

from synth_pipeline.comparison import Column, Comparison, shared
from synth_pipeline.metrics.base import Output, Sampling, metric, skipped
from synth_pipeline.metrics.boosting import model_input
from synth_pipeline.metrics.detection.classifier import Detection, Input, detect, equal_classes

TELLING = "these columns have a shape or a relation that the generator did not learn"
_NOTHING = "no column is left to classify"


def unaccepted(tables: Comparison) -> list[Column]:
    """The features, less those that differ on purpose."""
    return [column for column in tables.features if column.name not in tables.settings.accept]


def unaccepted_time(tables: Comparison) -> Column | None:
    """The sessions' time, unless it or what follows from it differs on purpose."""
    time, accepted = tables.time, tables.settings.accept
    return time if time and not {"interarrival", "start_times", time.name} & set(accepted) else None


@shared
def _detection(tables: Comparison) -> tuple[Detection, Sampling]:
    rows, sampling = equal_classes(tables, None, "rows")
    inputs = [
        Input(column.name, model_input(column, rows, rows), not column.continuous)
        for column in unaccepted(tables)
    ]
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
