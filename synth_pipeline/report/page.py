"""The report: one HTML page that needs no network and runs no script."""

from importlib import import_module

from synth_pipeline.gate.card import Card
from synth_pipeline.gate.checks import Check
from synth_pipeline.gate.messages import number
from synth_pipeline.metrics.base import Chart
from synth_pipeline.metrics.registry import FAMILIES, METRICS
from synth_pipeline.report import summary
from synth_pipeline.report.figures import image_of
from synth_pipeline.report.selection import worst_charts
from synth_pipeline.report.templates import template

_MOST_CHARTS = {"marginals": 18, "sessions": 9}
_USUAL_CHARTS = 6


def _changed_kinds(card: Card, released: Card) -> list[str]:
    before, now = (
        {column["name"]: f"{column['kind']} ({column['type']})" for column in one.columns}
        for one in (released, card)
    )
    return [
        f"{name}: {before.get(name, 'absent')} → {now.get(name, 'absent')}"
        for name in before | now
        if before.get(name) != now.get(name)
    ]


def render_report(
    card: Card,
    charts: dict[str, list[Chart]],
    released: Card | None = None,
    candidate: str | None = None,
) -> str:
    """The page. Given the last release's scorecard, it also shows what has changed since.

    `candidate` says where the candidate was read from.
    """
    before = {(c.metric, tuple(c.subject)): c.value for c in (released.checks if released else ())}

    def change(check: Check) -> str:
        earlier = before.get((check.metric, tuple(check.subject)))
        if earlier is None or check.value is None:
            return "–"
        size = number(METRICS[check.metric], round(abs(check.value - earlier), 5))
        return "same" if not size.strip("0.%") else ("+" if check.value > earlier else "−") + size

    groups = summary.families(card)
    figures = {
        group.name: [
            (chart, check, image_of(chart))
            for chart, check in worst_charts(
                charts, group.checks, _MOST_CHARTS.get(group.name, _USUAL_CHARTS)
            )
        ]
        for group in groups
    }
    return template("report.html").render(
        candidate=candidate,
        card=card,
        released=released,
        groups=groups,
        figures=figures,
        questions={
            name: import_module(f"synth_pipeline.metrics.{name}").__doc__ for name in FAMILIES
        },
        not_run=[name for name in FAMILIES if name not in figures],
        changed_kinds=_changed_kinds(card, released) if released else [],
        metrics=METRICS,
        summary=summary,
        number=number,
        change=change,
    )
