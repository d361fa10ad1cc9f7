"""Cast every table to the source's columns, and shelve them as shared codes."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.comparison.column import Column
from synth_pipeline.comparison.identifiers import encode_identifiers
from synth_pipeline.comparison.layout import ColumnFacts, Layout, Shelf
from synth_pipeline.comparison.precision import (
    Steps,
    choose_precision,
    encode_quantities,
    session_steps,
)
from synth_pipeline.errors import InputError
from synth_pipeline.memory import column_threads, is_large
from synth_pipeline.parallel import thread_map
from synth_pipeline.settings import Role, Settings
from synth_pipeline.tables.cast import Cast, cast_column, match_columns
from synth_pipeline.tables.convert import LONG_INTEGER, NO_ROWS
from synth_pipeline.tables.encode import encode_numbers, encode_text, stack
from synth_pipeline.tables.infer import infer_schema
from synth_pipeline.tables.kinds import are_whole
from synth_pipeline.tables.schema import ColumnSpec, Original, Schema


def cast_columns(
    originals: Mapping[Role, Original],
    role: Role,
    layout: Layout,
    wanted: list[str],
    settings: Settings,
) -> dict[str, pa.ChunkedArray]:
    """Those of the wanted source columns that one table has, as typed values."""
    table = originals[role]
    specs = tuple(ColumnSpec(facts.name, facts.kind, facts.type) for facts in layout.columns)
    names = match_columns(table.column_names, Schema(specs, layout.entity))
    return {
        spec.name: _with_exact_codes(_cast(table, names[spec.name], spec, settings, role), spec)
        for spec in specs
        if spec.name in names and spec.name in wanted
    }


def _with_exact_codes(cast: Cast, column: ColumnSpec) -> pa.ChunkedArray:
    """The values, as decimals where they are categories too long for float64."""
    if cast.exact is not None and column.kind == "categorical" and are_whole(cast.values):
        with suppress(pa.ArrowInvalid):  # infinite, or longer still
            return pc.coalesce(cast.exact, cast.values.cast(LONG_INTEGER))
    return cast.values


def _cast(table: Original, name: str, column: ColumnSpec, settings: Settings, role: Role) -> Cast:
    return cast_column(table.select([name]), name, column, settings.tables[role], role)


def prepare(originals: Mapping[Role, Original], settings: Settings, shelf: Shelf) -> Layout:
    """Infer kinds from the source, then encode and shelve each column of all tables."""
    rows = {role: table.num_rows for role, table in originals.items()}
    if not is_large(sum(rows.values()), len(originals["source"].column_names)):
        originals = {role: table.select(table.column_names) for role, table in originals.items()}
    source = originals["source"]
    schema = infer_schema(source.select(source.column_names), settings, originals.get("holdout"))
    if not any(column.modelled for column in schema.columns):
        raise InputError(
            "Every source column is an id, pii, text or ignored, so there is nothing to compare. "
            "Set the kinds under `columns`."
        )
    names = {role: match_columns(table.column_names, schema) for role, table in originals.items()}
    if "holdout" in originals:
        _require_whole_holdout(rows["holdout"], names["holdout"], schema)

    @cache
    def source_steps() -> Steps | None:
        if not (sessions := settings.sessions):
            return None
        keys = [sessions.key] if sessions.key else sessions.metadata
        values = {
            one.name: _cast(source, one.name, one, settings, "source").values
            for one in schema.columns
            if one.name in (*keys, sessions.time)
        }
        time = values[sessions.time] if sessions.time else None
        return session_steps([values[key] for key in keys], time, rows["source"])

    def shelve(place: int) -> ColumnFacts:
        spec = schema.columns[place]
        casts = {
            role: _cast(table, names[role][spec.name], spec, settings, role)
            for role, table in originals.items()
            if spec.name in names[role]
        }
        kind = casts["source"].values.type
        parts = [
            casts.get(role) or Cast(pa.chunked_array([pa.nulls(count, kind)]), NO_ROWS)
            for role, count in rows.items()
        ]
        precision = choose_precision(casts, spec.kind, source_steps)
        codes, levels = _encode(parts, spec, precision.values)
        facts = ColumnFacts(
            name=spec.name,
            kind=spec.kind,
            type=spec.type,
            size=len(levels),
            personal=spec.personal,
            single=precision.gaps,
            missing="synthetic" not in casts,
            unreadable=len(casts["synthetic"].unreadable) if "synthetic" in casts else 0,
        )
        return Column(facts, shelf, f"column-{place}").put(codes, levels).facts

    threads = column_threads(sum(rows.values()), settings.compute.threads)
    matched = set(names["synthetic"].values())
    return Layout(
        rows=rows,
        columns=thread_map(shelve, range(len(schema.columns)), threads),
        extra_columns=[name for name in originals["synthetic"].column_names if name not in matched],
        entity=schema.entity,
    )


def _require_whole_holdout(rows: int, names: dict[str, str], schema: Schema) -> None:
    if not rows:
        raise InputError("The holdout has no rows. Give it some, or leave it out.")
    for column in schema.columns:
        if column.name not in names and (column.modelled or column.name == schema.entity):
            raise InputError(
                f"The holdout lacks the source's column {column.name!r}. "
                "If it has another name there, set `rename` on the holdout."
            )


def _encode(casts: list[Cast], spec: ColumnSpec, single: bool) -> tuple[np.ndarray, pa.Table]:
    parts = [cast.values for cast in casts]
    if not spec.modelled:
        return encode_identifiers(parts)
    if spec.type == "text":
        codes, text = encode_text(stack(parts, pa.large_string()))
        return codes, pa.table({"level": text})
    if spec.type == "number":
        return encode_quantities(casts, spec.kind, single)
    codes, levels = encode_numbers(stack(parts, pa.int64() if spec.type == "time" else pa.int8()))
    return codes, pa.table({"level": levels.astype(np.float64, copy=False)})
