"""One evaluation as Dagster definitions."""

import os
from typing import Any

import dagster as dg

from synth_pipeline.errors import InputError
from synth_pipeline.orchestration.context import resources
from synth_pipeline.orchestration.measures import metric_assets
from synth_pipeline.orchestration.tables import table_assets, working_assets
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
    assets = [
        *table_assets(settings),
        working_assets(settings),
        *metric_assets(settings),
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
        resources=resources(settings),
    )
