"""What every table goes through once it is read, whatever its format."""

from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.errors import unknown
from synth_pipeline.tables.cells import column_of
from synth_pipeline.tables.dialect import hints
from synth_pipeline.tables.names import match_names
from synth_pipeline.tables.problems import Problem, check_width
from synth_pipeline.tables.saved_index import is_saved_index


def tidy(table: pa.Table) -> pa.Table:
    """Named, distinct columns of types that Parquet stores, without a saved pandas index."""
    check_width(table.num_columns)
    columns: list[tuple[str, pa.ChunkedArray]] = []
    for place, (name, values) in enumerate(zip(table.column_names, table.columns, strict=True)):
        values = _storable(values)
        leading = not columns and table.num_columns > place + 1
        if not is_saved_index(name, values, leading):
            columns.append((name or f"column {place + 1}", values))
    if not columns:
        raise Problem("It has no columns.")
    names = _distinct([name for name, _ in columns], "Check `header_row`, or rename one of them.")
    return pa.Table.from_arrays([values for _, values in columns], names, metadata=hints(table))


def renamed(table: pa.Table, rename: dict[str, str]) -> pa.Table:
    """The table under the source's names."""
    present = match_names(rename, table.column_names)
    for old, new in rename.items():
        if old not in present and new not in table.column_names:
            raise Problem(f"`rename`: {unknown('column', old, table.column_names)}")
    new_names = {name: rename[old] for old, name in present.items()}
    names = _distinct([new_names.get(name, name) for name in table.column_names], "Check `rename`.")
    return pa.Table.from_arrays(table.columns, names, metadata=hints(table))


def _distinct(names: list[str], advice: str) -> list[str]:
    for name, count in Counter(names).items():
        if count > 1:
            raise Problem(f"{count} columns are named {name!r}. {advice}")
    return names


def _storable(values: pa.ChunkedArray) -> pa.ChunkedArray:
    kind, types = values.type, pa.types
    if types.is_dictionary(kind) and types.is_string_view(kind.value_type):
        return values.cast(pa.dictionary(pa.int32(), pa.large_string()))
    if types.is_string_view(kind):
        return values.cast(pa.large_string())
    if types.is_binary_view(kind):
        return values.cast(pa.large_binary())
    if types.is_run_end_encoded(kind):
        return _storable(pc.run_end_decode(values))
    if types.is_interval(kind):  # a month is 30 days, as DuckDB compares intervals
        spans = [
            span and (span.months * 30 + span.days) * 86_400_000_000 + span.nanoseconds // 1_000
            for span in values.to_pylist()
        ]
        return pa.chunked_array([pa.array(spans, pa.duration("us"))])
    if isinstance(kind, pa.BaseExtensionType) or types.is_union(kind):
        return pa.chunked_array([column_of(values.to_pylist())])
    if _has_empty_struct(kind):
        texts = [None if value is None else [str(value)] for value in values.to_pylist()]
        return pa.chunked_array([pa.array(texts, pa.list_(pa.string()))])
    return values


def _has_empty_struct(kind: pa.DataType) -> bool:
    inner = [kind.field(place).type for place in range(kind.num_fields)]
    return any(map(_has_empty_struct, inner)) if inner else pa.types.is_struct(kind)
