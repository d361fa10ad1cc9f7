"""Bring a table's columns to the names and types of the source."""

from contextlib import suppress
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.settings import TableSettings
from synth_pipeline.tables.convert import (
    NO_ROWS,
    Cast,
    convert,
    long_integers,
    refuse_nested,
    stored,
)
from synth_pipeline.tables.dialect import Dialect, dialect_of
from synth_pipeline.tables.names import match_names
from synth_pipeline.tables.problems import Ambiguous, Problem, data_row, located
from synth_pipeline.tables.schema import ColumnSpec, Schema, ValueType
from synth_pipeline.tables.text import as_text, probe

__all__ = ["Cast", "cast_column", "match_columns"]

_SETTINGS = {"number": "`missing` or `decimal`", "time": "`missing` or `date_format`"}


def match_columns(names: list[str], schema: Schema) -> dict[str, str]:
    """The name that each source column has among `names`, if it is there."""
    return match_names((column.name for column in schema.columns), names)


def cast_column(
    table: pa.Table, name: str, column: ColumnSpec, spec: TableSettings, role: str
) -> Cast:
    """The column `name` as the source's type. Only the candidate may hold unreadable values."""
    with located(role, spec.path, name):
        values, dialect = stored(table, name, spec), dialect_of(table, name, spec)
        if not column.modelled:
            return Cast(identifiers(values, column.type, dialect), NO_ROWS)
        refuse_nested(values)
        cast = convert(values, column.type, dialect)
        if role != "synthetic":
            refuse_unreadable(cast, column.type, spec)
        if column.type == "number":
            return replace(cast, exact=long_integers(values, cast.values, dialect))
        return cast


def refuse_unreadable(cast: Cast, type: ValueType, spec: TableSettings) -> None:
    """In a real table, a value of the wrong type is a fault of the input."""
    if count := len(cast.unreadable):
        others = f", nor are {count - 1:,} more" if count > 1 else ""
        raise Problem(
            f"The value in {data_row(cast.unreadable[0], spec)} is not a {type}{others}. "
            f"Correct it, set {_SETTINGS.get(type, '`missing`')} on this table, "
            "or give the column another kind under `columns`."
        )


def identifiers(values: pa.ChunkedArray, type: ValueType, dialect: Dialect) -> pa.ChunkedArray:
    """Values that are only compared for equality: int64 if all are plain whole numbers, or text."""
    if pa.types.is_integer(values.type):
        with suppress(pa.ArrowInvalid):
            return values.cast(pa.int64())
    text = as_text(values)
    if (integers := _integers(text)) is not None:
        return integers
    if type != "text" and not pa.types.is_nested(values.type):
        with suppress(Ambiguous):
            text = _respelled(text, convert(values, type, dialect))
            if (integers := _integers(text)) is not None:
                return integers
    return text


def _integers(text: pa.ChunkedArray) -> pa.ChunkedArray | None:
    with suppress(pa.ArrowInvalid):
        probe(text).cast(pa.int64())
        integers = text.cast(pa.int64())
        if integers.cast(text.type).equals(text):
            return integers
    return None


def _respelled(text: pa.ChunkedArray, cast: Cast) -> pa.ChunkedArray:
    """One spelling for each number or time. Digits stay as written, and so does other text."""
    kept = pc.match_substring_regex(text, r"^-?\d+$").fill_null(False).to_numpy().copy()
    if pa.types.is_timestamp(cast.values.type):
        kept[:] = False
    kept[cast.unreadable] = True
    return pc.if_else(pa.array(kept), text, as_text(cast.values).cast(text.type))
