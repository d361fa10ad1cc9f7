"""JSON Lines, or one JSON array of records."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from synth_pipeline.nesting import TOO_DEEP, json_is_too_deep
from synth_pipeline.settings import TableSettings
from synth_pipeline.tables.cells import column_of
from synth_pipeline.tables.dialect import with_decimal_hint
from synth_pipeline.tables.files import File
from synth_pipeline.tables.problems import Problem, check_width

_BLOCK = 1 << 22


def read_json_lines(file: File, spec: TableSettings) -> pa.Table:
    """One file. A key that a record lacks is a missing value, and strings stay text."""
    text = file.utf8(spec.encoding)
    if json_is_too_deep(text):
        raise Problem(TOO_DEEP)
    table = _read_regular(text)
    if table is None:
        table = _table_of(_records(text))
    return with_decimal_hint(table)


def _read_regular(text: bytearray) -> pa.Table | None:
    """The table by Arrow's parser, or None for a file that it refuses or would round."""
    if not re.match(rb"\s*\{", text):
        return None
    check_width(len(next(_records(text))))
    with suppress(pa.ArrowException):
        table = _parse(text, None)
        if any(pa.types.is_timestamp(field.type) for field in table.schema):
            fields = [
                field.with_type(pa.string()) if pa.types.is_timestamp(field.type) else field
                for field in table.schema
            ]
            table = _parse(text, pa.schema(fields))
        floats = (values for values in table.columns if pa.types.is_floating(values.type))
        if not any(pc.any(pc.greater(pc.abs(values), 2.0**53)).as_py() for values in floats):
            return table
    return None


def _parse(text: bytearray, schema: pa.Schema | None) -> pa.Table:
    return pyarrow.json.read_json(
        pa.BufferReader(text),
        pyarrow.json.ReadOptions(block_size=_BLOCK),
        pyarrow.json.ParseOptions(explicit_schema=schema),
    )


def _records(text: bytearray) -> Iterator[dict[str, Any]]:
    if re.match(rb"\s*\[", text):
        items = (("Item", number, item) for number, item in enumerate(_load(text, 1), 1))
    else:
        lines = (match[1] for match in re.finditer(rb"([^\r\n]*)(?:\r\n?|\n|$)", text))
        items = (("Line", n, _load(line, n)) for n, line in enumerate(lines, 1) if line.strip())
    for unit, number, item in items:
        if not isinstance(item, dict):
            raise Problem(f"{unit} {number} is not a JSON object of column names and values.")
        yield item


def _load(text: bytes | bytearray, line: int) -> Any:
    try:
        return json.loads(text.decode())
    except json.JSONDecodeError as error:
        raise Problem(
            f"Line {line + error.lineno - 1} is not one whole JSON record ({error.msg}). "
            "The file may be cut short, or in another `format`."
        ) from None


def _table_of(records: Iterator[dict[str, Any]]) -> pa.Table:
    columns: dict[str, list[Any]] = {}
    for row, record in enumerate(records):
        for name in record:
            if name not in columns:
                columns[name] = [None] * row
        check_width(len(columns))
        for name, values in columns.items():
            values.append(record.get(name))
    return pa.table({name: column_of(values) for name, values in columns.items()})
