"""One column of any Arrow type as one of the four value types."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.settings import TableSettings
from synth_pipeline.tables.booleans import parse_booleans
from synth_pipeline.tables.dialect import Dialect
from synth_pipeline.tables.numbers import parse_numbers, plain_numbers, plain_spelling
from synth_pipeline.tables.problems import Problem
from synth_pipeline.tables.schema import ValueType
from synth_pipeline.tables.text import as_text, decoded, distinct, is_text, where, without_missing
from synth_pipeline.tables.times import TIME, parse_times, plain_times

NO_ROWS = np.empty(0, np.int64)
LARGEST_EXACT = 2.0**53  # beyond it, float64 skips whole numbers
LONG_INTEGER = pa.decimal128(37, 0)  # a digit short of the widest, so that two can be subtracted
PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
_PARSERS: dict[ValueType, Callable[[pa.Array, Dialect], pa.Array]] = {
    "number": parse_numbers,
    "time": parse_times,
    "boolean": lambda text, _: parse_booleans(text),
}


@dataclass(frozen=True)
class Cast:
    """A column as float64, timestamp[us] in UTC, bool or text; an identifier may be int64.

    `unreadable` lists the rows whose value is not of the type. They are null in `values`.
    `single` says that the numbers were stored in single or half precision.
    `exact` holds the whole numbers that are too long for float64, if there are any.
    """

    values: pa.ChunkedArray
    unreadable: np.ndarray
    single: bool = False
    exact: pa.ChunkedArray | None = None


def stored(table: pa.Table, name: str, spec: TableSettings) -> pa.ChunkedArray:
    """A column, null wherever it holds one of the table's `missing` values."""
    values = table.column(name)
    if pa.types.is_dictionary(values.type) and (
        spec.missing or not is_text(values.type.value_type)
    ):
        values = values.cast(values.type.value_type)
    if spec.missing and not pa.types.is_nested(values.type):
        missing = as_text(pa.chunked_array([spec.missing])).combine_chunks()
        values = where(pc.invert(pc.is_in(as_text(values), missing)), values)
    return values


def stored_type(kind: pa.DataType) -> ValueType:
    """The value type that an Arrow type stands for. Durations and times of day are seconds."""
    types = pa.types
    if types.is_timestamp(kind) or types.is_date(kind):
        return "time"
    if types.is_boolean(kind):
        return "boolean"
    numeric = (
        types.is_integer,
        types.is_floating,
        types.is_decimal,
        types.is_duration,
        types.is_time,
    )
    return "number" if any(test(kind) for test in numeric) else "text"


def refuse_nested(values: pa.ChunkedArray) -> None:
    """Lists and records cannot be compared."""
    if pa.types.is_nested(values.type):
        raise Problem(
            "It holds nested values, such as lists or records. "
            "Flatten it, or set it to `ignore` under `columns`."
        )


def convert(values: pa.ChunkedArray, type: ValueType, dialect: Dialect) -> Cast:
    """Convert directly where the stored type allows it, and else by way of text."""
    kind = values.type
    if type == "text":
        return Cast(as_text(values), NO_ROWS)
    if stored_type(kind) == type == "number" or (pa.types.is_boolean(kind) and type == "number"):
        return Cast(_numbers(values), NO_ROWS, kind in (pa.float32(), pa.float16()))
    if stored_type(kind) == type:
        return Cast(values.cast(TIME, safe=False) if type == "time" else values, NO_ROWS)
    text = raw_text(values)
    if type == "number" and (numbers := plain_numbers(text, dialect)) is not None:
        return Cast(_numbers(numbers), NO_ROWS)
    if type == "time" and (times := plain_times(text, dialect)) is not None:
        return Cast(times, NO_ROWS)
    levels, rows = distinct(text)
    levels = without_missing(levels)
    parsed = _PARSERS[type](levels, dialect)
    failed = pc.and_(levels.is_valid(), parsed.is_null())
    unreadable = NO_ROWS
    if failed.true_count:
        unreadable = np.flatnonzero(failed.take(rows).fill_null(False).to_numpy())
    return Cast(pa.chunked_array(parsed.take(rows)), unreadable)


def raw_text(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text as it was written, since `as_text` would turn the thousand 1.000 into 1."""
    values = decoded(values)
    return values if is_text(values.type) else as_text(values)


def written_digits(values: pa.ChunkedArray, dialect: Dialect) -> pa.ChunkedArray:
    """Numbers as plain text with every digit that they were given, and null for anything else."""
    values = decoded(values)
    if pa.types.is_integer(values.type) or pa.types.is_decimal(values.type):
        return values.cast(pa.string())
    levels, rows = distinct(raw_text(values))
    return pa.chunked_array(plain_spelling(without_missing(levels), dialect).take(rows))


def long_integers(
    values: pa.ChunkedArray, numbers: pa.ChunkedArray, dialect: Dialect
) -> pa.ChunkedArray | None:
    """The whole values, exactly, wherever their float64 form `numbers` may be rounded."""
    least, most = pc.min_max(numbers).as_py().values()
    if pa.types.is_floating(values.type) or least is None or max(-least, most) < LARGEST_EXACT:
        return None
    if pa.types.is_integer(values.type):
        return values.cast(LONG_INTEGER)
    digits = written_digits(values, dialect)
    long = pc.match_substring_regex(digits, r"^[-+]?\d{16,36}(\.0*)?$")
    return where(long, digits).cast(LONG_INTEGER)


def _numbers(values: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = values.type
    if pa.types.is_decimal(kind):  # the direct cast is not correctly rounded
        return values.cast(pa.string()).cast(pa.float64())
    if pa.types.is_duration(kind) or pa.types.is_time(kind):
        ticks = values.cast(pa.int32() if kind.bit_width == 32 else pa.int64())
        return pc.divide(ticks.cast(pa.float64(), safe=False), PER_SECOND[kind.unit])
    numbers = values.cast(pa.float64(), safe=False)
    if pa.types.is_floating(kind) and pc.any(nan := pc.is_nan(numbers)).as_py():
        return where(pc.invert(nan), numbers)
    return numbers
