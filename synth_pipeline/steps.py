"""The steps of an evaluation. `evaluate` runs them in memory, and `store.run` on stored tables."""

from collections.abc import Mapping
from typing import Any

from synth_pipeline.comparison import Comparison, Layout, MemoryShelf, Shelf
from synth_pipeline.comparison.derived import derive, derived_tables
from synth_pipeline.comparison.prepare import prepare
from synth_pipeline.errors import InputError
from synth_pipeline.gate.names import (
    check_column_names,
    check_metric_names,
    check_threshold_subjects,
)
from synth_pipeline.metrics.base import Metric
from synth_pipeline.metrics.registry import metrics_for
from synth_pipeline.metrics.run import Result, run_metric
from synth_pipeline.metrics.utility.device import resolve_device
from synth_pipeline.settings import Device, Role, Settings
from synth_pipeline.settings.sdv import apply_sdv_metadata
from synth_pipeline.tables.read import read_table
from synth_pipeline.tables.schema import Original

FEWEST_SOURCE_ROWS = 20


def resolve_settings(given: dict[str, Any]) -> Settings:
    """Validated settings, with what an SDV metadata file adds to them."""
    settings = apply_sdv_metadata(Settings.parse(given))
    check_metric_names(settings)
    return settings


def check_device(device: Device) -> None:
    """Refuse a GPU that is not there, before any work starts."""
    if device == "cuda":
        resolve_device(device)


def align(originals: Mapping[Role, Original], settings: Settings, shelf: Shelf) -> Layout:
    """Infer the kinds from the source, and cast every table to them."""
    if (rows := originals["source"].num_rows) < FEWEST_SOURCE_ROWS:
        raise InputError(
            f"The source has {rows} rows, too few to judge anything. "
            f"It needs at least {FEWEST_SOURCE_ROWS}."
        )
    layout = prepare(originals, settings, shelf)
    check_column_names(settings, layout)
    return layout


def needed_tables(settings: Settings, metrics: list[Metric] | None = None) -> list[str]:
    """The derived tables that these metrics read, by default all that the settings call for."""
    needs = {name for metric in metrics or metrics_for(settings) for name in metric.needs}
    return [name for name in derived_tables(settings) if name == "sessions" or name in needs]


def measure(metric: Metric, tables: Comparison, **options: Any) -> Result:
    """Run one metric."""
    result = run_metric(metric, tables, **options)
    check_threshold_subjects(tables.settings, result)
    return result


def compare_in_memory(settings: Settings, metrics: list[Metric] | None = None) -> Comparison:
    """Every step before the metrics, with nothing stored."""
    check_device(settings.compute.device)
    originals = {role: read_table(table, role) for role, table in settings.tables.items()}
    shelf = MemoryShelf()
    tables = Comparison(settings, align(originals, settings, shelf), shelf, originals)
    for name in needed_tables(settings, metrics):
        derive(tables, name)
    return tables
