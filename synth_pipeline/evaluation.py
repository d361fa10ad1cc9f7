"""Evaluate a candidate in this process, with nothing stored."""

import os
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

from synth_pipeline.gate.card import Card
from synth_pipeline.gate.checks import Judged
from synth_pipeline.metrics.base import Chart
from synth_pipeline.metrics.registry import metrics_for
from synth_pipeline.steps import compare_in_memory, measure, resolve_settings
from synth_pipeline.tables.digest import content_hash
from synth_pipeline.tables.problems import origin_of


@dataclass(kw_only=True, repr=False)
class Scorecard(Card):
    """A scorecard with its plots, which can write its report and show itself in a notebook."""

    charts: dict[str, list[Chart]] = field(default_factory=dict)
    candidate: str | None = None  # where it was read from

    def to_html(self) -> str:
        """The report: one page that needs no network."""
        from synth_pipeline.report.page import render_report

        return render_report(self, self.charts, candidate=self.candidate)

    def write_report(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.to_html(), encoding="utf-8")

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 640px; border: 0"
        return f'<iframe sandbox style="{style}" srcdoc="{escape(self.to_html())}"></iframe>'

    def __repr__(self) -> str:
        failed = sum(check.blocks for check in self.checks)
        return f"<Scorecard {self.verdict}: {failed} of {len(self.checks)} checks failed>"


def evaluate(source: Any, synthetic: Any, holdout: Any = None, **settings: Any) -> Scorecard:
    """Score a candidate and give the verdict.

    A table is a path or URL, a DataFrame, an Arrow table, or a dict of its settings. The keywords
    are those of a settings file. Bad input raises `InputError`.
    """
    tables = {"source": source, "synthetic": synthetic, "holdout": holdout}
    resolved = resolve_settings(tables | settings)
    comparison = compare_in_memory(resolved)
    judged = [Judged.of(measure(metric, comparison), resolved) for metric in metrics_for(resolved)]
    hashes = {
        role: content_hash(table, comparison.threads)
        for role, table in comparison.originals.items()
    }
    card = Scorecard.of(judged, comparison.layout, hashes, resolved)
    card.charts = {result.metric: result.charts for result, _ in judged}
    card.candidate = origin_of(resolved.synthetic)
    return card
