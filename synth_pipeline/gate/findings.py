"""Checks that share a root fault, gathered into one finding."""

from collections import Counter
from dataclasses import dataclass, field

from synth_pipeline.gate.checks import WORST_FIRST, Check
from synth_pipeline.metrics.registry import METRICS
from synth_pipeline.settings import Settings

_LEAK = "\0leak"  # the topic of copied records, which no column can be named
_RULES = ("rule", "learned_rule")  # they say what is wrong with a row, so they precede distances


@dataclass
class Finding:
    """One fault: the check that explains it best, and how many others follow from it, by metric."""

    status: str
    family: str
    metric: str
    subject: list[str]
    message: str
    related: dict[str, int] = field(default_factory=dict)


def _topics(check: Check, by_column: bool) -> list[str]:
    """What a check is about. A leak is never put down to a fault of fidelity."""
    if check.family == "privacy":
        return check.blames or check.subject if by_column else [_LEAK + "".join(check.subject)]
    return check.subject or check.blames or [check.metric]


def _place(check: Check) -> tuple[int, bool, bool, float]:
    status, severity = check.rank
    return status, check.family != "privacy", check.metric not in _RULES, severity


def findings(checks: list[Check], settings: Settings) -> list[Finding]:
    """The findings among checks in the registry's order: leaks, broken rules, then the worst."""
    flagged = [check for check in checks if check.status in ("error", "fail", "warn")]
    empty = any(check.metric == "min_rows" and check.value == 0 for check in flagged)
    lacking = {name for check in flagged if check.metric == "schema" for name in check.subject}
    pairs = Counter(
        (name, check.status)
        for check in flagged
        if len(check.subject) > 1
        for name in check.subject
    )
    flat = settings.model_copy(update={"sessions": None})
    roots: dict[str, Finding] = {}
    found: list[tuple[Check, Finding]] = []

    def precedence(check: Check) -> tuple[int, int, float]:
        """A rule or one column explains pairs of columns, and those explain the whole table."""
        breadth = len(check.subject) or (3 if check.blames else 1)
        if check.metric in _RULES:
            breadth = 1
        return WORST_FIRST[check.status], breadth, -check.severity * (breadth == 2)

    for check in sorted(flagged, key=precedence):
        topics = _topics(check, bool(check.blames) or bool(lacking & set(check.subject)))
        # A broken key or time explains whatever is measured on sessions.
        metric = METRICS[check.metric]
        on_sessions = not metric.applies(flat) or metric.name == "overall" or metric.picks_subject
        causes = settings.structure * (on_sessions and check.family != "privacy") + topics
        root = next((roots[topic] for topic in causes if topic in roots), None)
        if empty and found:
            root = found[0][1]
        if root and check.status != "error":
            root.related[check.metric] = root.related.get(check.metric, 0) + 1
            continue
        finding = Finding(check.status, check.family, check.metric, check.subject, check.message)
        found.append((check, finding))
        if check.status != "error":  # a pair stands for the column that more pairs fail on
            roots[max(topics, key=lambda topic: pairs[topic, check.status])] = finding

    return [finding for _, finding in sorted(found, key=lambda pair: _place(pair[0]))]
