"""A check in words: what differs, by how much against real data, and the likely cause."""

from synth_pipeline.metrics.base import Measurement, Metric
from synth_pipeline.metrics.wording import percent


def number(metric: Metric | None, value: float | None) -> str:
    """A value of this metric, as a person reads it."""
    if value is None:
        return "–"
    if metric and metric.label.startswith("share") and value >= 0:
        return percent(value)
    return f"{value:,.0f}" if abs(value) >= 10 or value == round(value) else f"{value:z.3f}"


def explain(metric: Metric, found: Measurement, limit: float | None, status: str, note: str) -> str:
    """`note` is why the check is skipped, or why its failure is accepted."""
    about = f"{' and '.join(found.subject)}: " if found.subject else ""
    if status == "skipped":
        return f"{about}Skipped, because {note}."
    accepted = f" Accepted: {note}" if note else ""
    if found.undefined:
        outcome = "could not be measured" if found.value is None else "takes its worst value"
        return f"{about}The {metric.label} {outcome}, because {found.undefined}.{accepted}"
    unrelated = "chance" if metric.family == "privacy" else "real data"
    summary = (
        f"The {metric.label} is {number(metric, found.value)}, where {unrelated} gives "
        f"{number(metric, found.reference)} and the limit is {number(metric, limit)}."
    )
    if status == "pass":
        return about + summary
    parts = (
        found.summary or summary,
        found.detail,
        f"Likely cause: {found.cause or metric.cause}.",
    )
    return about + " ".join(part for part in parts if part) + accepted
