"""Refuse settings that name a metric or a column that is not there, and so would do nothing."""

from collections.abc import Iterable

from synth_pipeline.comparison import Layout
from synth_pipeline.errors import InputError, unknown
from synth_pipeline.metrics.registry import METRICS, metrics_for
from synth_pipeline.metrics.run import Result
from synth_pipeline.settings import MODELLED, Settings


def check_metric_names(settings: Settings) -> None:
    """What can be checked before any table is read."""
    running = {metric.name for metric in metrics_for(settings)}
    if not running:
        raise InputError(
            "families: none of them applies. `sessions` needs `sessions`, and `utility` a `target`."
        )
    for name in settings.thresholds.keys() - running:
        if name in METRICS:
            raise InputError(f"thresholds: {name!r} does not run with these settings.")
        raise InputError(f"thresholds: {unknown('metric', name, METRICS)}")


def _may_be_learned(name: str, columns: Iterable[str], settings: Settings) -> bool:
    """Whether a name is a sentence about a column. `learned_rule` checks that it is a rule's."""
    runs = any(metric.name == "learned_rule" for metric in metrics_for(settings))
    return runs and any(f"{column} " in name for column in columns)


def check_column_names(settings: Settings, layout: Layout) -> None:
    """What needs the source's columns."""
    kinds = {facts.name: facts.kind for facts in layout.columns}
    for name in settings.weights:
        if name not in (terms := [*kinds, "session_length", "interarrival"]):
            raise InputError(f"weights: {unknown('column', name, terms)}")
    privacy = ["privacy", *(name for name, metric in METRICS.items() if metric.family == "privacy")]
    for name in settings.accept.keys() - kinds.keys() - settings.rules.keys():
        if name in privacy:
            raise InputError(f"accept: {name!r} cannot be accepted. Privacy failures always block.")
        if name not in METRICS and not _may_be_learned(name, kinds, settings):
            raise InputError(f"accept: {unknown('column or metric', name, [*kinds, *METRICS])}")
    for metric, given in settings.thresholds.items():
        if isinstance(given, dict) and METRICS[metric].picks_subject:
            for name in given.keys() - kinds.keys():
                raise InputError(f"thresholds.{metric}: {unknown('column', name, kinds)}")
    structure = settings.structure
    for name in filter(None, (settings.target, *settings.sensitive)):
        if kinds[name] not in MODELLED or name in structure:
            role = "the sessions' key or time" if name in structure else f"of kind {kinds[name]}"
            raise InputError(f"{name!r} is {role}, so it cannot be the target or sensitive.")


def check_threshold_subjects(settings: Settings, result: Result) -> None:
    """What needs a metric's checks."""
    given = settings.thresholds.get(result.metric)
    if isinstance(given, dict) and not (result.error or METRICS[result.metric].picks_subject):
        subjects = {name for found in result.measurements for name in found.subject}
        for name in given.keys() - subjects:
            raise InputError(f"thresholds.{result.metric}: {unknown('column', name, subjects)}")
