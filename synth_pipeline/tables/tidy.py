"""What every table goes through once it is read, whatever its format."""

from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.errors import unknown
from synth_pipeline.nesting import MOST_LEVELS, TOO_DEEP
from synth_pipeline.tables.cells import column_of
from synth_pipeline.tables.dialect import hints
from synth_pipeline.tables.flavours import flavoured_field, periods_as_times, saved_flavours
from synth_pipeline.tables.names import match_names
from synth_pipeline.tables.problems import Problem, check_width
from synth_pipeline.tables.saved_index import is_saved_index


def tidy(table: pa.Table) -> pa.Table:
    """Named, distinct columns of types that Parquet stores, without a saved pandas index."""
    check_width(table.num_columns)
    columns: list[pa.ChunkedArray] = []
    fields, names, flavours = [], table.column_names, saved_flavours(table.schema)
    for place, (name, values, flavour) in enumerate(
        zip(names, table.columns, flavours, strict=True)
    ):
        values = periods_as_times(_storable(values), flavour)
        leading = not columns and table.num_columns > place + 1
        if not is_saved_index(name, values, leading):
            columns.append(values)
            fields.append(flavoured_field(name or f"column {place + 1}", values.type, flavour))
    if not columns:
        raise Problem("It has no columns.")
    _distinct([field.name for field in fields], "Check `header_row`, or rename one of them.")
    return pa.Table.from_arrays(columns, schema=pa.schema(fields, hints(table)))


def renamed(table: pa.Table, rename: dict[str, str]) -> pa.Table:
    """The table under the source's names."""
    present = match_names(rename, table.column_names)
    for old, new in rename.items():
        if old not in present and new not in table.column_names:
            raise Problem(f"`rename`: {unknown('column', old, table.column_names)}")
    new_names = {name: rename[old] for old, name in present.items()}
    names = _distinct([new_names.get(name, name) for name in table.column_names], "Check `rename`.")
    fields = [field.with_name(name) for field, name in zip(table.schema, names, strict=True)]
    return pa.Table.from_arrays(table.columns, schema=pa.schema(fields, hints(table)))


def _distinct(names: list[str], advice: str) -> list[str]:
    for name, count in Counter(names).items():
        if count > 1:
            raise Problem(f"{count} columns are named {name!r}. {advice}")
    return names


def _storable(values: pa.ChunkedArray) -> pa.ChunkedArray:
    kind, types = values.type, pa.types
    if types.is_dictionary(kind) and types.is_string_view(kind.value_type):
        return values.cast(pa.dictionary(pa.int32(), pa.large_string(), kind.ordered))
    if types.is_dictionary(kind):  # the dictionaries of all parts together may need wider codes
        return values.cast(pa.dictionary(pa.int32(), kind.value_type, kind.ordered))
    if types.is_string_view(kind) or types.is_binary_view(kind):
        return values.cast(_plain_type(kind))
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
    plain = _plain_type(kind)
    if _has_empty_struct(kind):
        texts = [None if value is None else [str(value)] for value in values.to_pylist()]
        return pa.chunked_array([pa.array(texts, pa.list_(pa.string()))])
    if not plain.equals(kind, check_metadata=True):
        # By way of Python, as Arrow's cast of a list view loses values.
        return pa.chunked_array([pa.array(values.to_pylist(), plain)])
    return values


def _plain_type(kind: pa.DataType, level: int = 1) -> pa.DataType:
    """The type without views, which Arrow cannot filter, or dictionaries and metadata, which may
    hold values that no cell has."""
    types = pa.types
    if level > MOST_LEVELS:
        raise Problem(TOO_DEEP)

    def plain(field: pa.Field) -> pa.Field:
        return pa.field(field.name, _plain_type(field.type, level + 1), field.nullable)

    if types.is_dictionary(kind):
        return _plain_type(kind.value_type, level)
    if types.is_struct(kind):
        return pa.struct(map(plain, kind))
    if types.is_map(kind):
        return pa.map_(plain(kind.key_field), plain(kind.item_field))
    if types.is_fixed_size_list(kind):
        return pa.list_(plain(kind.value_field), kind.list_size)
    if types.is_list(kind) or types.is_list_view(kind):
        return pa.list_(plain(kind.value_field))
    if types.is_large_list(kind) or types.is_large_list_view(kind):
        return pa.large_list(plain(kind.value_field))
    return {"string_view": pa.large_string(), "binary_view": pa.large_binary()}.get(str(kind), kind)


def _has_empty_struct(kind: pa.DataType) -> bool:
    inner = [kind.field(place).type for place in range(kind.num_fields)]
    return any(map(_has_empty_struct, inner)) if inner else pa.types.is_struct(kind)
