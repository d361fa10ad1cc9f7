"""Columns, sessions and date formats from an SDV metadata file."""

import json
from pathlib import PurePosixPath
from typing import Any

from synth_pipeline.errors import InputError
from synth_pipeline.nesting import TOO_DEEP, json_is_too_deep
from synth_pipeline.settings.evaluation import Kind, Sessions, Settings

_KINDS: dict[str, Kind] = {
    "numerical": "continuous",
    "datetime": "continuous",
    "categorical": "categorical",
    "ordinal": "categorical",
    "boolean": "categorical",
    "id": "id",
}


def apply_sdv_metadata(settings: Settings) -> Settings:
    """Fill in what `sdv_metadata` says, wherever the settings are silent."""
    if settings.sdv_metadata is None:
        return settings
    table = _described_table(settings.sdv_metadata, settings)
    sessions = _sessions(table, settings.sessions)
    # The part that a column plays gives its kind: SDV may call a sequence key numerical.
    parts = {
        settings.entity,
        *((sessions.key, sessions.time, *sessions.states) if sessions else ()),
    }
    keys = [table.get("primary_key"), table.get("sequence_key"), *table.get("alternate_keys", [])]
    kinds = {
        name: _kind(column, is_key=name in keys)
        for name, column in table["columns"].items()
        if name not in parts
    }
    formats = {
        name: column["datetime_format"]
        for name, column in table["columns"].items()
        if isinstance(column.get("datetime_format"), str)
    }
    changes: dict[str, Any] = {"columns": kinds | settings.columns, "sessions": sessions}
    for role, spec in settings.tables.items():
        if formats and not isinstance(spec.date_format, str):
            merged = formats | (spec.date_format or {})
            changes[role] = spec.model_copy(update={"date_format": merged})
    return settings.model_copy(update=changes)


def _described_table(path: str, settings: Settings) -> dict[str, Any]:
    import fsspec

    try:
        filesystem, target = fsspec.url_to_fs(path)
        if json_is_too_deep(text := filesystem.cat_file(target)):
            raise ValueError(TOO_DEEP)
        metadata = json.loads(text)
    except (OSError, ValueError, ImportError) as error:
        raise InputError(f"sdv_metadata: {path} cannot be read as JSON: {error}") from None
    if isinstance(metadata, dict) and isinstance(tables := metadata.get("tables"), dict):
        source = settings.source
        own = (source.table or "").rpartition(".")[2], PurePosixPath(source.path or "").name
        names = [
            name for name in tables if len(tables) == 1 or name in (own[0], own[1].split(".")[0])
        ]
        if len(names) != 1:
            raise InputError(
                f"sdv_metadata: {path} describes the tables {', '.join(tables) or '(none)'}. "
                "Set `table` on the source to the one that is meant."
            )
        metadata = tables[names[0]]
    columns = metadata.get("columns") if isinstance(metadata, dict) else None
    if not isinstance(columns, dict):
        raise InputError(f"sdv_metadata: {path} has no `columns`, as SDV 1.0 and later write them.")
    for name, column in columns.items():
        if not (isinstance(column, dict) and isinstance(column.get("sdtype"), str)):
            raise InputError(f"sdv_metadata: {path} gives no `sdtype` for the column {name!r}.")
    return {key: value for key, value in metadata.items() if value is not None}


def _kind(column: dict[str, Any], is_key: bool) -> Kind:
    """Any other sdtype, such as email or ssn, is personal unless it is marked `pii: false`."""
    kind = _KINDS.get(column["sdtype"]) or ("pii" if column.get("pii", True) else "categorical")
    return "id" if is_key and kind != "pii" else kind


def _sessions(table: dict[str, Any], given: Sessions | None) -> Sessions | None:
    found = {"key": table.get("sequence_key"), "time": table.get("sequence_index")}
    if not any(found.values()):
        return given
    return Sessions.parse(found | (given.model_dump(exclude_none=True) if given else {}))
