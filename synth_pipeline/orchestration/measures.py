"""An asset for each metric. One step makes many, as starting a process costs more than most do."""

from collections.abc import Iterator

import dagster as dg

from synth_pipeline.metrics.base import Metric
from synth_pipeline.metrics.registry import metrics_for
from synth_pipeline.orchestration.context import asset_key, spec, step, stored_run
from synth_pipeline.orchestration.metadata import group_metadata, plot_metadata
from synth_pipeline.report.summary import Group
from synth_pipeline.settings import Settings
from synth_pipeline.steps import check_device, needed_tables

GPU_TAG = "synth_pipeline/gpu"
_STEPS = {"detection": "models", "utility": "models", "privacy": "privacy"}


def metric_asset_name(metric: Metric) -> str:
    """The metric's name, unless a derived table has it."""
    return "transition_distance" if metric.name == "transitions" else metric.name


def metric_assets(settings: Settings) -> list[dg.AssetsDefinition]:
    """Metrics that share work share a step. One that may use a GPU has its own."""
    steps: dict[str, list[Metric]] = {}
    for metric in metrics_for(settings):
        name = metric.name if metric.uses_device else _STEPS.get(metric.family, "fidelity")
        steps.setdefault(name, []).append(metric)
    return [_measures(settings, name, metrics) for name, metrics in steps.items()]


def _measures(settings: Settings, name: str, metrics: list[Metric]) -> dg.AssetsDefinition:
    on_device = any(metric.uses_device for metric in metrics)

    def deps(metric: Metric) -> list[str]:
        derived = needed_tables(settings, [metric])
        return derived[1:] or derived or ["aligned"]

    @step(
        settings,
        name,
        [spec(settings, metric_asset_name(m), m.about, deps(m), group=m.family) for m in metrics],
        op_tags={GPU_TAG: "true", **settings.compute.gpu_tags} if on_device else None,
    )
    def measured(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult]:
        with stored_run(settings, context) as run:
            if on_device:
                check_device(run.settings.compute.device)
            for metric in metrics:
                key = asset_key(settings, metric_asset_name(metric))
                if key in context.selected_asset_keys:
                    judged = run.measure(metric)
                    group = Group.of(metric.name, judged.checks)
                    metadata = group_metadata(group) | plot_metadata(group, judged.result.charts)
                    run.keep(judged)  # with the images, which the report shows too
                    yield dg.MaterializeResult(asset_key=key, metadata=metadata)

    return measured
