"""An asset for each metric. One step makes a whole family, since its metrics share their work."""

from collections.abc import Iterator

import dagster as dg

from synth_pipeline.gate.checks import judge
from synth_pipeline.metrics.base import Metric
from synth_pipeline.orchestration.context import asset_key, device_key, spec, stored_run
from synth_pipeline.orchestration.metadata import group_metadata, plot_metadata
from synth_pipeline.report.summary import Group
from synth_pipeline.settings import Settings
from synth_pipeline.steps import check_device, needed_tables

GPU_TAG = "synth_pipeline/gpu"


def metric_asset_name(metric: Metric) -> str:
    """The metric's name, unless a derived table has it."""
    return "transition_distance" if metric.name == "transitions" else metric.name


def family_assets(settings: Settings, metrics: list[Metric]) -> dg.AssetsDefinition:
    family = metrics[0].family
    on_device = any(metric.uses_device for metric in metrics)

    def deps(metric: Metric) -> list[str]:
        derived = needed_tables(settings, [metric])
        return derived[1:] or derived or ["aligned"]

    @dg.multi_asset(
        name=f"{settings.name}__{family}",
        specs=[
            spec(
                settings,
                metric_asset_name(m),
                m.about,
                deps(m),
                group=family,
                skippable=True,
            )
            for m in metrics
        ],
        can_subset=True,
        required_resource_keys={device_key(settings)} if on_device else None,
        op_tags={GPU_TAG: "true", **settings.compute.gpu_tags} if on_device else None,
    )
    def measured(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult]:
        with stored_run(settings, context) as run:
            if on_device:
                check_device(run.settings.compute.device)
            for metric in metrics:
                key = asset_key(settings, metric_asset_name(metric))
                if key in context.selected_asset_keys:
                    result = run.measure(metric)
                    group = Group.of(metric.name, judge(result, settings))
                    metadata = group_metadata(group) | plot_metadata(group, result.charts)
                    yield dg.MaterializeResult(asset_key=key, metadata=metadata)

    return measured
