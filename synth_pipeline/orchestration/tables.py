"""Assets for the input tables and for what is derived from them."""

from collections.abc import Iterable, Iterator
from typing import Any

import dagster as dg

from synth_pipeline.comparison.derived import derived_tables
from synth_pipeline.orchestration.context import asset_key, spec, step, stored_run
from synth_pipeline.settings import Role, Settings
from synth_pipeline.steps import check_device
from synth_pipeline.store.run import StoredRun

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


def _schema(columns: Iterable[tuple[str, str]]) -> dg.TableSchema:
    return dg.TableSchema([dg.TableColumn(name, type) for name, type in columns])


def table_assets(settings: Settings) -> list[dg.AssetsDefinition]:
    """One step for the tables that wait for nothing, and one for each that follows an asset."""
    steps: dict[str, list[Role]] = {}
    for role in settings.tables:
        steps.setdefault(role if upstream_keys(settings, role) else "snapshots", []).append(role)
    return [_snapshots(settings, name, roles) for name, roles in steps.items()]


def _snapshots(settings: Settings, name: str, roles: list[Role]) -> dg.AssetsDefinition:
    upstream = {role: upstream_keys(settings, role) for role in roles}
    specs = [
        spec(settings, role, _ABOUT[role], [], upstream=upstream[role], kinds={"parquet"})
        for role in roles
    ]
    ins = {role: dg.AssetIn(upstream[role][-1]) for role in roles if settings.tables[role].asset}

    @step(settings, name, specs, ins=ins)
    def snapshots(
        context: dg.AssetExecutionContext, **loaded: Any
    ) -> Iterator[dg.MaterializeResult]:
        with stored_run(settings, context) as run:
            if not settings.compute.gpu_tags:  # else only the GPU worker can tell
                check_device(run.settings.compute.device)
            for role in roles:
                if (key := asset_key(settings, role)) in context.selected_asset_keys:
                    taken = run.take_snapshot(role, loaded.get(role))
                    yield dg.MaterializeResult(
                        asset_key=key,
                        data_version=dg.DataVersion(taken.hash),
                        metadata={
                            "dagster/row_count": taken.num_rows,
                            "dagster/column_schema": _schema(
                                (field.name, str(field.type)) for field in taken.schema
                            ),
                            "dagster/uri": run.folder.address(taken.name),
                        },
                    )

    return snapshots


def _make(run: StoredRun, name: str) -> dict[str, Any]:
    """Make a working table, and give its metadata."""
    if name == "aligned":
        layout = run.align()
        columns = _schema((one.name, f"{one.kind} ({one.type})") for one in layout.columns)
        return {"dagster/row_count": sum(layout.rows.values()), "dagster/column_schema": columns}
    rows = run.derive(name)
    by_role = {f"{role} rows": count for role, count in rows.items()}
    return by_role | {"dagster/row_count": sum(rows.values())}


def working_assets(settings: Settings) -> dg.AssetsDefinition:
    """The cast tables, and those that SQL derives from them."""
    specs = [spec(settings, "aligned", _ABOUT["aligned"], list(settings.tables))]
    for name in derived_tables(settings):
        parent = "aligned" if name == "sessions" else "sessions"
        specs.append(spec(settings, name, _ABOUT[name], [parent], kinds={"duckdb", "sql"}))

    @step(settings, "tables", specs)
    def working(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult]:
        with stored_run(settings, context) as run:
            for key in (one.key for one in specs if one.key in context.selected_asset_keys):
                yield dg.MaterializeResult(asset_key=key, metadata=_make(run, key.path[-1]))

    return working
