"""The one rule that judges every measurement."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from synth_pipeline.gate.messages import explain
from synth_pipeline.metrics.base import Measurement, Metric
from synth_pipeline.metrics.registry import METRICS, metrics_for
from synth_pipeline.metrics.run import NO_ROWS, Result
from synth_pipeline.noise.estimate import FALSE_BLOCKS, margin
from synth_pipeline.settings import Settings

Status = Literal["error", "fail", "warn", "pass", "skipped"]
WORST_FIRST: dict[str, int] = {"error": 0, "fail": 1, "warn": 2, "pass": 3, "skipped": 4}
BLOCKING = ("error", "fail")
_ROUNDING = 1e-12
_COULD_NOT_FAIL = "fresh real data of this size could score as badly"
# Keys of a check's `figures`.
DEFAULT_STATUS = "default_status"  # of a privacy check that has a threshold, without it
PARTLY_SKIPPED = "partly_skipped"  # why one of a passing check's measurements was skipped


@dataclass(slots=True)
class Check:
    """One judged number. `reference` is what fresh real data of the same size scores."""

    family: str
    metric: str
    subject: list[str]
    value: float | None
    reference: float | None
    limit: float | None
    status: Status
    message: str
    blames: list[str] = field(default_factory=list)
    figures: dict[str, Any] = field(default_factory=dict)

    @property
    def blocks(self) -> bool:
        return self.status in BLOCKING

    @property
    def severity(self) -> float:
        """How far the value is from the reference (0) towards the limit (1), or beyond it."""
        if self.value is None or self.reference is None or self.limit is None:
            return 10.0 * self.blocks
        if abs(self.limit - self.reference) < _ROUNDING:
            return 10.0 * (self.status not in ("pass", "skipped"))
        return round((self.value - self.reference) / (self.limit - self.reference), 9)

    @property
    def rank(self) -> tuple[int, float]:
        """A sort key that puts the worst check first."""
        return WORST_FIRST[self.status], -self.severity


def _threshold(metric: Metric, subject: tuple[str, ...], settings: Settings) -> float | None:
    given = settings.thresholds.get(metric.name)
    if not isinstance(given, dict):
        return given
    strictest = max if metric.higher_is_better else min
    return strictest((given[name] for name in subject if name in given), default=None)


def _accepted(metric: Metric, found: Measurement, settings: Settings) -> str:
    if metric.family == "privacy" or not settings.accept:
        return ""
    names = (metric.name, *found.subject, *filter(None, [found.name]))
    return next((settings.accept[name] for name in names if name in settings.accept), "")


def _limits(metric: Metric, found: Measurement, chance: float) -> tuple[float | None, float | None]:
    """The value beyond which it fails, and the one beyond which it warns."""
    if found.limit is not None or found.reference is None:
        return found.limit, found.limit
    tolerance = metric.tolerance if found.tolerance is None else found.tolerance
    worse = -1 if metric.higher_is_better else 1
    return (
        found.reference + worse * margin(found.noise, tolerance, chance),
        found.reference + worse * margin(0.8 * found.noise, metric.warns_at * tolerance, chance),
    )


def _judge(metric: Metric, found: Measurement, chance: float, settings: Settings) -> Check:
    def beyond(value: float | None, bound: float | None) -> bool:
        if value is None or bound is None:
            return False
        return (bound - value if metric.higher_is_better else value - bound) > _ROUNDING

    threshold = _threshold(metric, found.subject, settings)
    limit, warning = _limits(metric, found, chance) if threshold is None else (threshold, threshold)
    status: Status = "pass"
    note = ""
    if found.skipped and (threshold is None or found.value is None):
        status, note, limit = "skipped", found.skipped, None
    elif found.undefined or beyond(found.value, limit):
        status = "fail"
    elif threshold is None and not beyond(metric.worst, limit):
        status, note, limit = "skipped", _COULD_NOT_FAIL, None
    elif beyond(found.value, warning):
        status = "warn"

    if status == "fail" and found.undefined != NO_ROWS:
        note = _accepted(metric, found, settings)
        if note or not found.blocks or not (metric.blocks or threshold is not None):
            status = "warn"
    value, reference = found.value, None if found.reference is None else float(found.reference)
    message = explain(metric, found, limit, status, note)
    blames = list(found.blames) if status in ("fail", "warn") else []
    subject, limit = list(found.subject), None if limit is None else float(limit)
    return Check(
        metric.family,
        metric.name,
        subject,
        value,
        reference,
        limit,
        status,
        message,
        blames,
        found.figures,
    )


def judge(result: Result, settings: Settings) -> list[Check]:
    """One check for each subject of a metric.

    The allowance for false blocks is shared equally among the metrics that can block, and a
    metric's share among all its looks at the data.
    """
    metric = METRICS[result.metric]
    if result.error:
        message = f"{metric.name} could not be computed: {result.error}."
        return [Check(metric.family, metric.name, [], None, None, None, "error", message)]
    blocking = max(sum(one.blocks for one in metrics_for(settings)), 1)
    chance = FALSE_BLOCKS / blocking / max(sum(found.looks for found in result.measurements), 1)
    by_subject: dict[tuple[str, ...], list[Measurement]] = {}
    for found in result.measurements:
        by_subject.setdefault(found.subject, []).append(found)
    checks = [_one_check(metric, own, chance, settings) for own in by_subject.values()]
    if metric.family == "privacy" and metric.name in settings.thresholds:
        defaults = judge(result, settings.model_copy(update={"thresholds": {}}))
        for check, default in zip(checks, defaults, strict=True):
            check.figures = check.figures | {DEFAULT_STATUS: default.status}
    return checks


def _one_check(
    metric: Metric, measurements: list[Measurement], chance: float, settings: Settings
) -> Check:
    """The first of the measurements that fare worst. A pass never hides one that was skipped."""
    checks = [_judge(metric, found, chance, settings) for found in measurements]
    worst = min(checks, key=lambda check: WORST_FIRST[check.status])
    skipped = [check.status == "skipped" for check in checks]
    if worst.status != "pass" or not any(skipped):
        return worst
    if skipped[0] and metric.family == "privacy":  # the first is the attack's main form
        return checks[0]
    reason = measurements[skipped.index(True)].skipped or _COULD_NOT_FAIL
    worst.message += f" A part of it was skipped, because {reason}."
    worst.figures = worst.figures | {PARTLY_SKIPPED: reason}
    return worst


class Judged(NamedTuple):
    """A metric's result with its checks."""

    result: Result
    checks: list[Check]

    @classmethod
    def of(cls, result: Result, settings: Settings) -> "Judged":
        return cls(result, judge(result, settings))
