"""Numbers, tables and plots for the Dagster UI. Users' text goes in tables, never in Markdown."""

from typing import Any

import dagster as dg

from synth_pipeline.gate.checks import Check
from synth_pipeline.gate.messages import number
from synth_pipeline.metrics.base import Chart
from synth_pipeline.metrics.registry import METRICS
from synth_pipeline.report.selection import worst_charts
from synth_pipeline.report.summary import Group

_MOST_ROWS = 25
_MOST_PLOTS = 2


def text_table(rows: list[dict[str, str]]) -> dg.TableMetadataValue:
    columns = [dg.TableColumn(name) for name in (rows[0] if rows else ())]
    records = [dg.TableRecord(dict(row)) for row in rows[:_MOST_ROWS]]
    return dg.MetadataValue.table(records, dg.TableSchema(columns))


def _row(check: Check) -> dict[str, str]:
    numbers = {"value": check.value, "real data": check.reference, "limit": check.limit}
    return {
        "status": check.status,
        "check": " ".join([check.metric, " and ".join(check.subject)]).strip(),
        **{name: number(METRICS[check.metric], value) for name, value in numbers.items()},
    }


def group_metadata(group: Group) -> dict[str, Any]:
    """The worst check, whose numbers Dagster plots over time, and a table of the next worst."""
    if not group.checks:
        return {"status": "skipped", "worst": "The source has no column that this applies to."}
    worst = group.checks[0]
    numbers = {"value": worst.value, "reference": worst.reference, "limit": worst.limit}
    return {
        "status": group.status,
        "worst": worst.message,
        **{name: value for name, value in numbers.items() if value is not None},
        **{
            name: dg.MetadataValue.json(one) if isinstance(one, dict | list) else one
            for name, one in worst.figures.items()
        },
        "tally": group.tally,
        "checks": text_table([_row(check) for check in group.checks[:_MOST_ROWS]]),
    }


def plot_metadata(group: Group, charts: list[Chart]) -> dict[str, Any]:
    """The charts of a metric's worst checks or, if it has none, its values against their limits."""
    from synth_pipeline.report.canvas import data_url
    from synth_pipeline.report.figures import draw, draw_limits, image_of

    # A check on the whole table may have several charts; of the columns, only the worst is drawn.
    ranked = [chart for chart, _ in worst_charts({group.name: charts}, group.checks, _MOST_PLOTS)]
    chosen = [chart for chart in ranked if chart.subject == ranked[0].subject]
    urls = [image_of(chart) for chart in chosen]
    if chosen and group.name == "ks":
        urls.insert(1, data_url(draw(chosen[0], smooth=True)))
    if not urls and (measured := [check for check in group.checks if check.value is not None]):
        urls = [data_url(draw_limits(group.name, measured[:6]))]
    images = " ".join(f"![{group.name}]({url})" for url in urls)
    return {"plot": dg.MetadataValue.md(images)} if images else {}
