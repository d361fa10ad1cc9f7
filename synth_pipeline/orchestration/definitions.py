"""One evaluation as Dagster definitions."""

import os
from typing import Any

import dagster as dg

from synth_pipeline.errors import InputError
from synth_pipeline.metrics.registry import FAMILIES, metrics_for
from synth_pipeline.orchestration.context import DeviceResource, device_key
from synth_pipeline.orchestration.measures import family_assets
from synth_pipeline.orchestration.tables import aligned_asset, derived_assets, table_asset
from synth_pipeline.orchestration.triggers import schedules, sensors
from synth_pipeline.orchestration.verdict import release_asset, scorecard_asset
from synth_pipeline.settings import Settings
from synth_pipeline.settings.files import load_settings
from synth_pipeline.steps import resolve_settings


def build_definitions(
    file: str | os.PathLike[str] | None = None, /, **settings: Any
) -> dg.Definitions:
    """The assets, checks, job and triggers of one evaluation.

    The settings come from a YAML `file`, from keywords, or from both, where keywords win. No table
    is read until a run starts.
    """
    return definitions_for(resolve_settings((load_settings(file) if file else {}) | settings))


def definitions_for(settings: Settings) -> dg.Definitions:
    try:
        dg.GraphDefinition(settings.name)
    except dg.DagsterInvalidDefinitionError:
        raise InputError(f"name: Dagster reserves {settings.name!r}. Choose another.") from None
    metrics = metrics_for(settings)
    by_family = ([metric for metric in metrics if metric.family == name] for name in FAMILIES)
    assets = [
        *(table_asset(settings, role) for role in settings.tables),
        aligned_asset(settings),
        *([derived_assets(settings)] if settings.sessions else []),
        *(family_assets(settings, own) for own in by_family if own),
        scorecard_asset(settings),
        release_asset(settings),
    ]
    job = dg.define_asset_job(
        settings.name,
        selection=assets,
        description="Scores the candidate, and releases it if it passes.",
    )
    return dg.Definitions(
        assets=assets,
        jobs=[job],
        schedules=schedules(settings),
        sensors=sensors(settings),
        resources={device_key(settings): DeviceResource(device=settings.compute.device)},
    )
