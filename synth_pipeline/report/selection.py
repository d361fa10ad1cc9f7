"""Which charts deserve the space."""

from synth_pipeline.gate.checks import Check
from synth_pipeline.metrics.base import Chart


def worst_charts(
    charts: dict[str, list[Chart]], checks: list[Check], most: int
) -> list[tuple[Chart, Check]]:
    """The charts of these checks, each with its check, the worst first."""
    by_subject = {(check.metric, tuple(check.subject)): check for check in checks}
    pairs = [
        (chart, by_subject[metric, chart.subject])
        for metric, own in charts.items()
        for chart in own
        if (metric, chart.subject) in by_subject
    ]
    # Among equals in status the whole-table charts come first, as there are few of them.
    pairs.sort(key=lambda pair: (pair[1].rank[0], bool(pair[1].subject), pair[1].rank[1]))
    return pairs[:most]
