"""Assets for the input tables and for what is derived from them."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from synth_pipeline.comparison.derived import derived_tables
from synth_pipeline.orchestration.context import asset_key, device_key, spec, stored_run
from synth_pipeline.settings import Role, Settings
from synth_pipeline.steps import check_device

_ABOUT = {
    "source": "The real table that the generator was trained on, as an immutable snapshot.",
    "synthetic": "The candidate, as it was read, as an immutable snapshot.",
    "holdout": "Real rows that the generator never saw, as an immutable snapshot.",
    "aligned": "All tables, cast to the kinds that the source's columns have.",
    "sessions": "Every row with its session and its step in it, ordered by time and file position.",
    "interarrivals": "The gaps between consecutive rows of a session.",
    "transitions": "Per state column: runs of k states, the same without repeats, and whole paths.",
}


def upstream_keys(settings: Settings, role: Role) -> list[dg.AssetKey]:
    """The user's assets that a table follows."""
    table = settings.tables[role]
    return [dg.AssetKey.from_user_string(key) for key in (*table.deps, table.asset) if key]


def table_asset(settings: Settings, role: Role) -> dg.AssetsDefinition:
    given = settings.tables[role]
    ins = {"loaded": dg.AssetIn(upstream_keys(settings, role)[-1])} if given.asset else {}

    @dg.multi_asset(
        name=f"{settings.name}__{role}",
        specs=[
            spec(
                settings,
                role,
                _ABOUT[role],
                [],
                upstream=upstream_keys(settings, role),
                kinds={"parquet"},
            )
        ],
        ins=ins,
        required_resource_keys={device_key(settings)},
    )
    def snapshot(context: dg.AssetExecutionContext, **inputs: Any) -> dg.MaterializeResult:
        with stored_run(settings, context) as run:
            if not settings.compute.gpu_tags:  # else only the GPU worker can tell
                check_device(run.settings.compute.device)
            taken = run.take_snapshot(role, inputs.get("loaded"))
        columns = [dg.TableColumn(field.name, str(field.type)) for field in taken.schema]
        return dg.MaterializeResult(
            data_version=dg.DataVersion(taken.hash),
            metadata={
                "dagster/row_count": taken.num_rows,
                "dagster/column_schema": dg.TableSchema(columns),
                "dagster/uri": run.folder.address(taken.name),
            },
        )

    return snapshot


def aligned_asset(settings: Settings) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name=f"{settings.name}__aligned",
        specs=[spec(settings, "aligned", _ABOUT["aligned"], list(settings.tables))],
    )
    def aligned(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        with stored_run(settings, context) as run:
            layout = run.align()
        columns = [dg.TableColumn(one.name, f"{one.kind} ({one.type})") for one in layout.columns]
        return dg.MaterializeResult(
            metadata={
                "dagster/row_count": sum(layout.rows.values()),
                "dagster/column_schema": dg.TableSchema(columns),
            }
        )

    return aligned


def derived_assets(settings: Settings) -> dg.AssetsDefinition:
    names = derived_tables(settings)

    @dg.multi_asset(
        name=f"{settings.name}__derived",
        specs=[
            spec(
                settings,
                name,
                _ABOUT[name],
                ["aligned" if name == "sessions" else "sessions"],
                kinds={"duckdb", "sql"},
                skippable=True,
            )
            for name in names
        ],
        can_subset=True,
    )
    def derived(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult]:
        with stored_run(settings, context) as run:
            for name in names:
                if asset_key(settings, name) in context.selected_asset_keys:
                    rows = run.derive(name)
                    metadata = {f"{role} rows": count for role, count in rows.items()}
                    metadata["dagster/row_count"] = sum(rows.values())
                    yield dg.MaterializeResult(
                        asset_key=asset_key(settings, name), metadata=metadata
                    )

    return derived
