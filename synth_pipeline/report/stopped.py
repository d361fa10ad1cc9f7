"""The page that stands in for the report when a run stops before its verdict."""

from datetime import UTC, datetime

from synth_pipeline.report.templates import template
from synth_pipeline.settings import Settings
from synth_pipeline.tables.problems import origin_of


def render_stopped(settings: Settings, reason: str, last_report: str | None) -> str:
    """The page. `last_report` is the relative address of the last report that has a verdict."""
    return template("stopped.html").render(
        name=settings.name,
        candidate=origin_of(settings.synthetic),
        time=f"{datetime.now(UTC):%Y-%m-%d %H:%M}",
        reason=reason,
        last_report=last_report,
    )
